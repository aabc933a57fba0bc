//go:build windows

// Command launch starts a program under Wine with what it would have on Windows: real pipes,
// which Claude Code needs, and a console, without which PowerShell does nothing and reports success.
package main

import (
	"bufio"
	"io"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: launch PROGRAM ARG...")
	}
	program := exec.Command(os.Args[1], os.Args[2:]...)
	// os/exec makes a pipe for a stream that is no *os.File.
	program.Stdin = bufio.NewReader(os.Stdin)
	program.Stdout = io.MultiWriter(os.Stdout)
	program.Stderr = io.MultiWriter(os.Stderr)
	program.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	program.WaitDelay = time.Second
	err := program.Run()
	if program.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(program.ProcessState.ExitCode())
}
