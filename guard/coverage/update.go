package coverage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"guard/internal/agent"
	"guard/internal/clock"
	"guard/internal/files"
	"guard/internal/transcript"
)

// The reasons why coverage is unknown. They name no file, so they may leave the machine.
var (
	errNoFormat   = errors.New("guard does not read this agent's transcripts")
	errNoStart    = errors.New("no install has recorded when the hook began to note calls; run `guard install`")
	errUnreadable = errors.New("a transcript can't be read")
	errDamaged    = errors.New("a transcript has a line that is broken, or longer than 8 MiB")
	errUnknown    = errors.New("a transcript is in a format that guard does not know")
)

// FileError is such a reason, with the transcript that it is about. Its text leaves the file out.
type FileError struct {
	error
	File string
}

// IsKnownFor reports whether guard can read an agent's calls.
func IsKnownFor(agentID string) bool {
	return agentID == transcript.OpenCode || transcript.HasFormat(agentID)
}

// Update counts the calls that have ended since the last time, and looks at the cause of each gap.
func (l *Ledger) Update(ctx context.Context) {
	oldest := time.Now().AddDate(0, 0, -Days)
	l.forget(oldest)
	counting := newCounter(l, clock.Later(oldest, l.profile.Since))
	switch {
	case !IsKnownFor(l.profile.Agent.ID):
		l.trouble = errNoFormat
	case l.profile.Since.IsZero():
		l.trouble = errNoStart
	case l.profile.Agent.ID == transcript.OpenCode:
		l.trouble = l.readDatabase(ctx, counting)
	default:
		l.trouble = l.readTranscripts(ctx, counting)
	}
	l.explainGaps(counting.grown)
}

func (l *Ledger) readTranscripts(ctx context.Context, counting *counter) (trouble error) {
	folders := transcript.Folders(map[string][]string{l.profile.Agent.ID: {l.profile.Dir}})
	fail := func(err error) {
		// The agent removes old transcripts at any time.
		if !errors.Is(err, fs.ErrNotExist) {
			unread := FileError{error: fmt.Errorf("%w (%w)", errUnreadable, files.Cause(err))}
			if named, isNamed := errors.AsType[*fs.PathError](err); isNamed {
				unread.File = named.Path
			}
			trouble = cmp.Or(trouble, error(unread))
		}
	}
	// Some file systems store a time in whole seconds.
	found, err := transcript.Find(ctx, folders, counting.since.Add(-time.Minute), fail)
	if err != nil {
		fail(err)
		return trouble
	}
	var reader transcript.Reader
	current := map[string]progress{}
	for _, file := range found {
		current[file.Name], err = l.readTranscript(ctx, &reader, file, counting)
		if err != nil {
			fail(err)
		}
		if current[file.Name].IsUnreadable {
			trouble = cmp.Or(trouble, error(FileError{errUnknown, file.Name}))
		}
		if current[file.Name].Bookmark.IsDamaged {
			trouble = cmp.Or(trouble, error(FileError{errDamaged, file.Name}))
		}
	}
	l.Transcripts = current
	return trouble
}

// readTranscript returns the earlier progress with an error, so that the next update tries again.
func (l *Ledger) readTranscript(
	ctx context.Context, reader *transcript.Reader, file transcript.File, counting *counter,
) (progress, error) {
	before := l.Transcripts[file.Name]
	if before.Size == file.Size && before.Modified.Equal(file.Modified) {
		return before, nil
	}
	from := before.Bookmark
	// A file that changed without growing was written anew.
	if file.Size <= before.Size {
		from = transcript.Bookmark{}
	}
	now := progress{Size: file.Size, Modified: file.Modified}
	var err error
	now.Bookmark, err = reader.ReadFinished(ctx, file.Name, from, counting.count)
	if errors.Is(err, transcript.ErrUnknownFormat) {
		// Agents keep other files of records beside their transcripts.
		now.IsUnreadable = transcript.MustBeOne(l.profile.Agent.ID, l.profile.Dir, file.Name)
		return now, nil
	}
	if err = cmp.Or(err, counting.failure); err != nil {
		return before, err
	}
	return now, nil
}

// explainGaps gives a cause to the gaps that have grown, and notes which faults have been repaired since.
func (l *Ledger) explainGaps(grown map[*conversation]bool) {
	type fault struct {
		cause, fix string
		found      bool
	}
	faults := map[string]fault{}
	for _, held := range l.Conversations {
		if !grown[held] && !held.HasFault {
			continue
		}
		dir := held.Dir
		if l.profile.Avoids(dir) {
			// The profile's own settings count in every folder.
			dir = filepath.VolumeName(dir) + string(filepath.Separator)
		}
		now, isKnown := faults[dir]
		if !isKnown {
			now.cause, now.fix, now.found = l.profile.Fault(dir)
			faults[dir] = now
		}
		switch {
		case now.found:
			held.Gap.Cause, held.Gap.Fix = now.cause, now.fix
		case grown[held]:
			held.Gap.Cause, held.Gap.Fix = startedWithoutHooks(l.profile.Agent.Skipping)
		default:
			held.Repaired = time.Now()
		}
		held.HasFault = now.found
	}
}

// startedWithoutHooks is the cause of a gap that the settings don't explain.
func startedWithoutHooks(skipping agent.Skipping) (cause, fix string) {
	cause = "the session was started before guard's entry was there"
	fix = "restart it, then run `guard doctor --live` and `guard sync`"
	if skipping.Flags != "" {
		cause = "the session was started without hooks, as with " + skipping.Flags + ", or before guard's entry was there"
		fix = "restart it without that flag or variable, then run `guard doctor --live` and `guard sync`"
	}
	if skipping.SparesSystemHooks {
		fix += "; to guard such sessions from now on, run `sudo guard install --system`"
	}
	return cause, fix
}
