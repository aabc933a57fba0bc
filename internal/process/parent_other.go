//go:build !darwin

package process

import (
	"os"
	"strconv"
	"strings"
)

// ParentName returns the name of the program that started this one, or "" on a system without /proc.
func ParentName() string {
	name, _ := os.ReadFile("/proc/" + strconv.Itoa(os.Getppid()) + "/comm")
	return strings.TrimSpace(string(name))
}
