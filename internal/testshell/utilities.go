package testshell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
)

// call is one use of a utility.
type call struct {
	shell interp.HandlerContext
	// flags are the letters of the options, and operands all the other words.
	flags    string
	operands []string
}

// utility is a program as far as the tests use it. Any other option is an error.
type utility struct {
	flags       string
	minOperands int
	run         func(call) error
}

var utilities = map[string]utility{
	"cat":   {"", 0, cat},
	"chmod": {"", 2, chmod},
	"cp":    {"", 2, cp},
	"dd":    {"", 1, dd},
	"grep":  {"rl", 2, grep},
	"ln":    {"s", 2, ln},
	"ls":    {"A", 0, ls},
	"mkdir": {"p", 1, mkdir},
	"mv":    {"", 2, mv},
	"rm":    {"rf", 1, rm},
	"seq":   {"", 1, seq},
	"tail":  {"c", 2, tail},
	"tee":   {"", 0, tee},
	"touch": {"rt", 1, touch},
	"tr":    {"", 2, tr},
}

func withUtilities(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		program, isBuiltIn := utilities[args[0]]
		if !isBuiltIn {
			return next(ctx, args)
		}
		shell := interp.HandlerCtx(ctx)
		err := program.start(shell, args[1:])
		if err != nil {
			fmt.Fprintf(shell.Stderr, "%s: %v\n", args[0], err)
			return interp.ExitStatus(1)
		}
		return nil
	}
}

func (u utility) start(shell interp.HandlerContext, args []string) error {
	c := call{shell: shell}
	for _, arg := range args {
		if len(arg) > 1 && arg[0] == '-' {
			c.flags += arg[1:]
		} else {
			c.operands = append(c.operands, arg)
		}
	}
	if strings.Trim(c.flags, u.flags) != "" || len(c.operands) < u.minOperands {
		return fmt.Errorf("the tests' shell does not know the form %q", args)
	}
	return u.run(c)
}

func (c call) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.shell.Dir, name)
}

func (c call) each(names []string, do func(path string) error) (err error) {
	for _, name := range names {
		err = errors.Join(err, do(c.path(name)))
	}
	return err
}

// eachInto gives every source its place at the last operand, which is a file or a folder.
func (c call) eachInto(do func(from, to string) error) error {
	last := len(c.operands) - 1
	target := c.path(c.operands[last])
	return c.each(c.operands[:last], func(from string) error {
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			return do(from, filepath.Join(target, filepath.Base(from)))
		}
		return do(from, target)
	})
}

func cat(c call) error {
	names := c.operands
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		read := func() ([]byte, error) { return os.ReadFile(c.path(name)) }
		if name == "-" {
			read = func() ([]byte, error) { return io.ReadAll(c.shell.Stdin) }
		}
		content, err := read()
		if err != nil {
			return err
		}
		_, err = c.shell.Stdout.Write(content)
		if err != nil {
			return err
		}
	}
	return nil
}

func chmod(c call) error {
	mode, err := strconv.ParseUint(strings.Replace(c.operands[0], "+x", "755", 1), 8, 32)
	if err != nil {
		return err
	}
	return c.each(c.operands[1:], func(path string) error { return os.Chmod(path, os.FileMode(mode)) })
}

func cp(c call) error {
	return c.eachInto(func(from, to string) error {
		content, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(to, content, 0o644)
	})
}

// dd only makes an empty file of a given size: `dd if=/dev/null of=FILE bs=BYTES seek=BLOCKS`.
func dd(c call) error {
	var name string
	var blockSize, blocks int64
	_, err := fmt.Sscanf(strings.Join(c.operands, " "), "if=/dev/null of=%s bs=%d seek=%d", &name, &blockSize, &blocks)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(c.path(name), nil, 0o644), os.Truncate(c.path(name), blockSize*blocks))
}

func ln(c call) error {
	if c.flags == "" {
		return os.Link(c.path(c.operands[0]), c.path(c.operands[1]))
	}
	return os.Symlink(c.operands[0], c.path(c.operands[1]))
}

func mkdir(c call) error {
	return c.each(c.operands, func(path string) error { return os.MkdirAll(path, 0o755) })
}

func mv(c call) error { return c.eachInto(os.Rename) }

func rm(c call) error {
	if c.flags == "" {
		return c.each(c.operands, os.Remove)
	}
	return c.each(c.operands, os.RemoveAll)
}

func seq(c call) error {
	last, err := strconv.Atoi(c.operands[0])
	for n := range last {
		fmt.Fprintln(c.shell.Stdout, n+1)
	}
	return err
}

func tee(c call) error {
	content, err := io.ReadAll(io.TeeReader(c.shell.Stdin, c.shell.Stdout))
	if err != nil {
		return err
	}
	return c.each(c.operands, func(path string) error { return os.WriteFile(path, content, 0o644) })
}

func touch(c call) error {
	when, names := time.Now(), c.operands
	switch c.flags {
	case "r":
		reference, err := os.Stat(c.path(names[0]))
		if err != nil {
			return err
		}
		when, names = reference.ModTime(), names[1:]
	case "t":
		stamp, err := time.ParseInLocation("200601021504", names[0], time.Local)
		if err != nil {
			return err
		}
		when, names = stamp, names[1:]
	}
	return c.each(names, func(path string) error {
		file, err := os.OpenFile(path, os.O_CREATE, 0o644)
		if err != nil {
			return err
		}
		return errors.Join(file.Close(), os.Chtimes(path, when, when))
	})
}

// tr only changes case.
func tr(c call) error {
	content, err := io.ReadAll(c.shell.Stdin)
	switch {
	case err != nil:
	case slices.Equal(c.operands, []string{"a-z", "A-Z"}):
		_, err = io.WriteString(c.shell.Stdout, strings.ToUpper(string(content)))
	case slices.Equal(c.operands, []string{"A-Z", "a-z"}):
		_, err = io.WriteString(c.shell.Stdout, strings.ToLower(string(content)))
	default:
		err = errors.New("the tests' shell only changes case")
	}
	return err
}
