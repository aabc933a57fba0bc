package policy

// IsPlanted is false on Windows, where each user has a temporary folder of their own.
func IsPlanted(_, _ string) bool { return false }
