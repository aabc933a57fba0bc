package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The test starts itself, and the child must find it both among its ancestors and among all processes.
func TestAChildSeesItsParent(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	parent, isChild := os.LookupEnv("TEST_PARENT")
	if !isChild {
		child := exec.Command(self, "-test.run=^"+t.Name()+"$")
		child.Env = append(MinimalEnv(t.TempDir()), "TEST_PARENT="+strconv.Itoa(os.Getpid()))
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	name := strings.TrimSuffix(filepath.Base(self), ".exe")
	isParent := func(info Info) bool { return strconv.Itoa(info.ID) == parent && info.Name == name }
	if slices.IndexFunc(Ancestors(), isParent) != 0 || ParentName() != name {
		t.Errorf("%s (%s) is not the first ancestor; the parent is called %q", name, parent, ParentName())
	}
	isSelf := func(info Info) bool { return info.ID == os.Getpid() }
	if running := Running(); !slices.ContainsFunc(running, isParent) || slices.ContainsFunc(running, isSelf) {
		t.Error("the running processes must have the parent, and not the child itself")
	}
}
