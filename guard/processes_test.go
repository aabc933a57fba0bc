package guard

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"guard/guard/internal/judge"
	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/reader"
	"guard/guard/internal/world"
	"guard/internal/agent"
	"guard/internal/process"
	"guard/internal/testshell"
)

// desktop is a world with made-up processes. The first six are the hook's ancestors.
type desktop struct{ world.World }

func (d desktop) Ancestors() []process.Info { return d.Processes()[:6] }

func (desktop) Processes() []process.Info {
	return []process.Info{
		{ID: 60, Name: "timeout", Args: []string{"timeout", "9", "/bin/guard", "check", "pkill -f checked.js"}},
		{ID: 50, Name: "sh", Args: []string{"/bin/sh", "-ec", "pkill -f inline.js"}},
		{ID: 40, Name: "node", Args: []string{"node", "/opt/acme/cli.js", "--key=s3cret", "start next dev"}},
		{ID: 30, Name: "bash", Args: []string{"bash", "nightly.sh"}},
		{ID: 20, Name: "tmux: server", Args: []string{"tmux"}},
		{ID: 10, Name: "Code"},
		{ID: 70, Name: "node", Args: []string{"node", "server.js"}},
		{ID: 80, Name: "npm exec s3cret", Args: []string{"npm exec s3cret java"}},
	}
}

func TestAKillSaysWhatIsAtStake(t *testing.T) {
	here := newWorkstation(t)
	in := desktop{here.liveWorld(agent.Call{Dir: here.Home})}
	const includes = "That includes the agent or what started it: "
	for command, wanted := range map[string]string{
		"killall node":               "2 processes now: node (40), node (70). " + includes + "node (40).",
		"killall python":             "no process right now",
		"pkill -f java":              "1 process now: npm (80). The agent is not among them.",
		"pkill -A node":              "1 process now: node (70). The agent is not among them.",
		"kill $(pgrep -a tmux)":      includes + "tmux (20).",
		"kill $(pgrep -af acme)":     includes + "node (40).",
		"kill $(pgrep -af nightly)":  includes + "bash (30).",
		"kill $(pgrep -af 'xt dev')": includes + "node (40).",
		"killall Code":               includes + "Code (10).",
		"pkill -f server.js":         "",
		"pkill acme":                 "",
		"pkill -A -f acme":           "",
		"pkill -f inline.js":         "",
		"pkill -f checked.js":        "",
	} {
		judged, err := judge.New(here.policies(), in).Lines(plan.Bash, command)
		reason := judged.Verdict.Reason
		if err != nil || judged.Verdict.Stops() != (wanted != "") || !strings.Contains(reason, wanted) {
			t.Errorf("%s: want %q, got %q, %v", command, wanted, reason, err)
		}
		if strings.Contains(reason, "s3cret") {
			t.Errorf("%s shows an argument: %s", command, reason)
		}
	}
}

func TestEndingTheRealParentIsStopped(t *testing.T) {
	here, name := newWorkstation(t), process.ParentName()
	if name == "" {
		t.Skip("the parent is gone")
	}
	verdict := checkIn(t, here, "powershell", "Stop-Process -Name '"+name+"'", here.Home)
	if verdict.Rule != "kill-by-name" || !strings.Contains(verdict.Reason, fmt.Sprintf("(%d)", os.Getppid())) {
		t.Errorf("got %q: %s", verdict.Rule, verdict.Reason)
	}
}

// startOddProcesses starts shells that wait for input, as copies, through links and as scripts.
func startOddProcesses(t *testing.T) (names []string, ids []int) {
	dir := t.TempDir()
	shell, err := os.ReadFile("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	const waits = "echo; read line"
	copies := []string{"zq", "zq-run", "Zq.run", "zq (a) b", "zq-fifteen-long", "zq-with-a-very-long-name"}
	links := []string{"zq-link", "zq-with-a-very-long-link"}
	scripts := []string{"zq-job.sh", "zq-script-with-a-long-name.sh"}
	names = slices.Concat(copies, links, scripts)
	for _, name := range names {
		file := filepath.Join(dir, name)
		child := exec.Command(file, "-c", waits, "zq-arg", "--port="+strconv.Itoa(len(name)))
		switch {
		case slices.Contains(copies, name):
			write(t, file, string(shell))
		case slices.Contains(scripts, name):
			write(t, file, "#!"+filepath.Join(dir, "zq")+"\n"+waits)
		default:
			_ = os.Symlink("zq-run", file) // Starting it would fail.
		}
		input, _ := child.StdinPipe()
		output, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = input.Close()
			_ = child.Wait()
		})
		_, _ = bufio.NewReader(output).ReadString('\n') // It runs under its own name once it has printed.
		ids = append(ids, child.Process.Pid)
	}
	return names, ids
}

// generateSearch returns a command that would end some processes, and one that only prints their ids.
func generateSearch(random *rand.Rand, names []string) (kills, lists string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := pick(names...)
	name = pick(name, name, name, strings.ToUpper(name), name[:2+random.IntN(len(name)-1)])
	pattern := pick(name, name, "^"+name, name+"$", name+"|zq-link", `zq-job\|`+name, "[z]q.*long", "zq.*=7")
	name, pattern = "'"+name+"'", "'"+pattern+"'"
	switch random.IntN(4) {
	case 0:
		options := pick("", "-f ", "-x ", "-i ", "-fi ", "-xi ")
		return "pkill " + options + pattern, "pgrep " + options + pattern
	case 1:
		// Signal 0 does nothing to a process.
		arguments := pick(name, name, "-I "+name, "-e "+name, "-r "+pattern)
		return "killall " + arguments, "killall -0 -v " + arguments + " 2>&1"
	case 2:
		lists = "pidof " + pick("", "-x ") + name
	default:
		search := pick("grep ", "grep -i ", "grep -E ", "grep -F ", "grep -v ") + pattern
		lists = pick("ps axww", "ps -e", "ps -eww -o pid,args") + " | " + search + " | awk '{print $1}'"
	}
	return "kill $(" + lists + ")", lists
}

func TestProcessesAgainstRealTools(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("compares with the tools of Linux")
	}
	for _, program := range []string{"pgrep", "killall", "pidof", "ps"} {
		testshell.Needs(t, program)
	}
	names, ids := startOddProcesses(t)
	isOther := func(info process.Info) bool { return !slices.Contains(ids, info.ID) }
	children := slices.DeleteFunc(process.Running(), isOther)
	if len(children) != len(ids) {
		t.Fatalf("found %d of %d processes", len(children), len(ids))
	}
	random, number := rand.New(rand.NewPCG(22, 9)), regexp.MustCompile(`\d+`)
	const searches = 200
	found := 0
	for range searches {
		kills, lists := generateSearch(random, names)
		planned, err := reader.Read([]string{kills}, plan.Bash, world.NewAssumed("/p", "/home/dev"))
		if err != nil {
			t.Fatal(err)
		}
		killed := programs.Killed(planned.Actions[len(planned.Actions)-1].Command, planned)
		output, _ := bash(t.TempDir(), lists) // Each of them fails when it finds nothing.
		printed := number.FindAllString(string(output), -1)
		for _, child := range children {
			isListed := slices.Contains(printed, strconv.Itoa(child.ID))
			// A broken pattern gives no selection.
			if isPicked := len(killed) == 1 && killed[0].Picks(child); isPicked != isListed {
				t.Errorf("%s: the tool says %t of %q", kills, isListed, names[slices.Index(ids, child.ID)])
			}
			if isListed {
				found++
			}
		}
	}
	t.Logf("%d searches found %d of %d processes", searches, found, searches*len(ids))
	if found < searches/2 {
		t.Error("the generator must find processes")
	}
}
