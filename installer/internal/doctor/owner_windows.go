package doctor

// onlyRootWrites is left to the access lists of ProgramData.
func onlyRootWrites(string) bool { return true }
