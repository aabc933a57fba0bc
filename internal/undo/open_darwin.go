package undo

import (
	"context"
	"time"

	"guard/internal/process"
)

// isAnyListed asks lsof, which is part of macOS. Without an answer, the files count as open.
func isAnyListed(files []string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	result, err := process.Run(ctx, "/", nil, nil, append([]string{"/usr/sbin/lsof", "-t", "--"}, files...)...)
	return err != nil || result.Stdout != ""
}
