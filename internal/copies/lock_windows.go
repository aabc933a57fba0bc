package copies

import "os"

// On Windows a database is copied without locks, so one that is never at rest gets a warning and no copy.

func tryReadLock(*os.File, int64, int64) bool { return false }

func releaseLock(*os.File, int64, int64) {}

func isWriteLocked(*os.File, int64, int64) bool { return false }
