package doctor

import "context"

// Avoids reports whether a path must not be touched. To the checks, such a path does not exist.
func (s Subject) Avoids(path string) bool { return s.Avoid != nil && s.Avoid(path) }

// NeedsAvoidedFile reports whether the verdict on a subject depends on a file that it must not read.
func NeedsAvoidedFile(ctx context.Context, subject Subject) bool {
	subject = subject.WithEmptyCache()
	subject.Quick = true
	Inspect(ctx, subject)
	return subject.cache.missedAFile
}
