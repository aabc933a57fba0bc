package copies

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"guard/internal/process"
)

// StashRef is the Name of every stash entry.
const StashRef = "refs/stash"

// Ref is a branch ("refs/heads/x") or a stash entry (StashRef) that is about to be dropped.
type Ref struct{ Root, Name, Commit, Message string }

// KeptRef is a Ref with a pack of the objects that no other ref held.
type KeptRef struct {
	Root    Name    `json:"root"`
	Name    Name    `json:"name"`
	Commit  string  `json:"commit"`
	Message Name    `json:"message,omitempty"`
	Pack    Content `json:"pack"`
}

// Git prepares git for the repository at root, whichever one the environment names.
// It runs no hook and fetches nothing.
func Git(ctx context.Context, root string, args ...string) *exec.Cmd {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG")
	})
	env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	argv := []string{
		"git", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never",
	}
	return process.Command(ctx, root, env, append(argv, args...)...)
}

var errGit = errors.New("git could not pack it")

func (k *keeper) keepRef(ref Ref) error {
	ctx, cancel := context.WithDeadline(context.Background(), k.deadline)
	defer cancel()
	pack, err := k.putPack(ctx, ref)
	if err != nil && ctx.Err() != nil {
		return errTooSlow
	}
	if err != nil {
		return err
	}
	k.record.Refs = append(k.record.Refs, KeptRef{
		Root: Name(ref.Root), Name: Name(ref.Name), Commit: ref.Commit, Message: Name(ref.Message), Pack: pack,
	})
	return nil
}

func (k *keeper) putPack(ctx context.Context, ref Ref) (Content, error) {
	survivors, err := k.survivors(ctx, ref.Root)
	if err != nil {
		return Content{}, errGit
	}
	git := Git(ctx, ref.Root, "pack-objects", "--revs", "--stdout", "--quiet")
	git.Stdin = strings.NewReader(ref.Commit + "\n--not\n" + survivors)
	output, err := git.StdoutPipe()
	if err != nil {
		return Content{}, err
	}
	if err := git.Start(); err != nil {
		return Content{}, err
	}
	most := max(0, min(k.store.Limits.CallBytes-k.bytes, k.room-k.added))
	staged, pack, err := k.stage(io.LimitReader(output, most+1))
	_ = output.Close() // This ends a git that has more to write.
	gitErr := git.Wait()
	if err == nil {
		err = k.admit(pack.Size)
	}
	if err == nil && gitErr != nil {
		err = errGit
	}
	if err != nil {
		_ = os.Remove(staged)
		return Content{}, err
	}
	return pack, k.commit(staged, pack)
}

// survivors lists the commits of the refs that outlast the call, one a line. The stash is too short-lived to count.
func (k *keeper) survivors(ctx context.Context, root string) (string, error) {
	listing, err := Git(ctx, root, "for-each-ref", "--format=%(objectname) %(refname) %(symref)").Output()
	var commits strings.Builder
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) != 2 || fields[1] == StashRef {
			continue
		}
		isDropped := slices.ContainsFunc(k.request.Refs, func(ref Ref) bool { return ref.Name == fields[1] })
		if !isDropped {
			commits.WriteString(fields[0] + "\n")
		}
	}
	return commits.String(), err
}
