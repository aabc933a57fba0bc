package undo

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os/exec"

	"guard/internal/copies"
)

// copyBlob copies size bytes, and reports whether git would give them this id.
func copyBlob(destination io.Writer, source io.Reader, size int64, id string) (bool, error) {
	hash := sha1.New()
	if len(id) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	_, err := io.CopyN(io.MultiWriter(hash, destination), source, size)
	return hex.EncodeToString(hash.Sum(nil)) == id, err
}

func isBlob(file, id string) bool {
	opened, info, err := copies.OpenRegular(file)
	if err != nil {
		return false
	}
	defer opened.Close()
	isSame, err := copyBlob(io.Discard, opened, info.Size(), id)
	return err == nil && isSame
}

// blobs reads files' contents from git. It keeps one git running, since a call can name thousands.
type blobs struct {
	root    string
	git     *exec.Cmd
	ids     io.WriteCloser
	answers *bufio.Reader
}

// read writes a blob to destination. After an error, what it has written must be thrown away.
func (b *blobs) read(root, id string, destination io.Writer) error {
	if b.git == nil || b.root != root {
		b.close()
		if b.start(root) != nil {
			return errNotInGit
		}
	}
	err := b.ask(id, destination)
	if err != nil {
		b.close() // It may be in the middle of an answer.
	}
	return err
}

func (b *blobs) ask(id string, destination io.Writer) error {
	fmt.Fprintln(b.ids, id) // If git has ended, no header comes.
	header, _ := b.answers.ReadString('\n')
	var size int64
	if _, err := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil {
		return errNotInGit
	}
	isSame, err := copyBlob(destination, b.answers, size, id)
	if err != nil {
		return err
	}
	if !isSame {
		return copies.ErrDamaged
	}
	_, err = b.answers.Discard(len("\n"))
	return err
}

func (b *blobs) start(root string) error {
	git := copies.Git(context.Background(), root, "cat-file", "--batch")
	ids, err := git.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := git.StdoutPipe()
	if err != nil {
		return err
	}
	if err := git.Start(); err != nil {
		return err
	}
	*b = blobs{root: root, git: git, ids: ids, answers: bufio.NewReader(answers)}
	return nil
}

func (b *blobs) close() {
	if b.git == nil {
		return
	}
	_ = b.ids.Close()
	_, _ = io.Copy(io.Discard, b.answers)
	_ = b.git.Wait()
	b.git = nil
}
