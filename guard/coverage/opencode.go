package coverage

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"guard/internal/clock"
	"guard/internal/files"
	"guard/internal/process"
	"guard/internal/transcript"
)

const queryTimeout = time.Minute

var (
	errNoProgram = errors.New("only `opencode db` reads its conversations, and opencode is not on the PATH")
	errQuery     = errors.New("`opencode db` did not list its calls")
)

// readDatabase asks OpenCode for its calls. That takes a second, so it does so only when the database has changed.
func (l *Ledger) readDatabase(ctx context.Context, counting *counter) error {
	here := l.profile.Workstation
	dataHome := cmp.Or(here.Getenv("XDG_DATA_HOME"), filepath.Join(here.Home, ".local", "share"))
	database := filepath.Join(dataHome, "opencode", "opencode.db")
	before := l.Transcripts[database]
	if !lastWrite(database).After(clock.Later(before.Modified, counting.since)) {
		return nil
	}
	if l.profile.Program == "" {
		return errNoProgram
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	env := append(process.MinimalEnv(here.Home), "PATH="+here.Getenv("PATH"), "XDG_DATA_HOME="+dataHome,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	query := func(sql string) (string, error) {
		result, err := process.Run(ctx, here.Home, env, nil, l.profile.Program, "db", "--pure", "--format", "json", sql)
		return result.Stdout, err
	}
	until, err := transcript.ReadOpenCode(clock.Later(before.Bookmark.Previous, counting.since), query, counting.count)
	if err != nil || counting.failure != nil {
		return cmp.Or(counting.failure, errQuery)
	}
	// The query itself touches the database. What was written meanwhile is read after the next change.
	l.Transcripts[database] = progress{Modified: lastWrite(database), Bookmark: transcript.Bookmark{Previous: until}}
	return nil
}

// lastWrite is the zero time without a database.
func lastWrite(database string) time.Time {
	return clock.Later(files.StampOf(database).Modified, files.StampOf(database+"-wal").Modified)
}
