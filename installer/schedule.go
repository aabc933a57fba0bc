package installer

func (i Installer) unschedule(*state) []Change { return nil }
