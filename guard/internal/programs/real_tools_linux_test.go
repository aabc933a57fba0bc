package programs_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/reader"
	"guard/guard/internal/world"
	"guard/guard/internal/world/staging"
	"guard/internal/testshell"
)

// agent is a home and an environment, in which a line is both judged and really run.
type agent struct {
	home string
	env  map[string]string
}

func (a agent) write(t *testing.T, name, content string) {
	t.Helper()
	testshell.WriteFile(t, filepath.Join(a.home, name), content)
}

// target returns where guard takes the line's last command to point.
func (a agent) target(t *testing.T, line string) target.Target {
	t.Helper()
	session := world.Session{Dir: a.home, Project: a.home, Home: a.home, TempDirs: []string{"/tmp"}}
	session.Getenv = func(name string) string { return a.env[name] }
	disk := world.NewLive(session, staging.Store{})
	planned, err := reader.Read([]string{line}, plan.Bash, disk)
	if err != nil {
		t.Fatal(err)
	}
	found := programs.Operations(planned.Actions[len(planned.Actions)-1], planned, disk)
	if len(found) == 0 || found[0].Does != programs.Destroys {
		t.Fatalf("%s destroys nothing", line)
	}
	return found[0].Target
}

func (a agent) run(t *testing.T, line string) string {
	t.Helper()
	env := testshell.Env(a.home)
	for name, value := range a.env {
		env = append(env, name+"="+value)
	}
	output, err := testshell.Run(a.home, env, line)
	if err != nil {
		t.Fatalf("%s with %v: %v: %s", line, a.env, err, output)
	}
	return strings.TrimSpace(string(output))
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// startPostgres returns the port and the socket's folder of a server with the databases d1 to d5.
func startPostgres(t *testing.T) (port, socket string) {
	testshell.Needs(t, "initdb")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	socket = t.TempDir()
	run := func(script string) {
		command := exec.Command("sh", "-ec", script)
		command.Dir, command.Env = socket, append(testshell.Env(socket), "PGPORT="+port, "PGHOST="+socket, "PGUSER=app")
		if os.Geteuid() == 0 {
			// PostgreSQL refuses to run as root.
			asOther := []syscall.SysProcIDMap{{ContainerID: 65534, HostID: 0, Size: 1}}
			command.SysProcAttr = &syscall.SysProcAttr{
				Cloneflags: syscall.CLONE_NEWUSER, UidMappings: asOther, GidMappings: asOther,
			}
		}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	t.Cleanup(func() { run("pg_ctl -D data -m immediate stop") })
	run(`initdb -D data -U app -A trust --no-sync; echo 'host all all 127.0.0.0/8 trust' >>data/pg_hba.conf
		pg_ctl -D data -l log -o "-k $PWD -F -h 127.0.0.1,127.0.0.2,127.0.0.3,127.0.0.4,127.0.0.5,127.0.0.6" start
		for name in app d1 d2 d3 d4 d5; do createdb $name; done`)
	return port, socket
}

// Each source of an address names a host and a database of its own, so the server's answer shows which one won.
func TestTheTargetIsWhereRealPostgresIsReached(t *testing.T) {
	port, socket := startPostgres(t)
	random := rand.New(rand.NewPCG(7, 8))
	const report = `-Atc "select coalesce(host(inet_server_addr()), 'socket'), current_database()"`
	reached := map[string]bool{}
	for range 150 {
		in := agent{home: t.TempDir(), env: map[string]string{"PGPORT": port, "PGUSER": "app", "PGHOST": socket}}
		in.write(t, ".pg_service.conf", "# Ours\n[other]\nhost=127.0.0.1\n\n[shop]\n"+
			pick(random, "host=127.0.0.5\n", "")+pick(random, "dbname=d5\n", "")+"[last]\ndbname=d1\n")
		in.write(t, ".env", "# Ours\n"+pick(random, "export ", "")+"FROM_FILE='postgres://127.0.0.6/d2'\n")
		in.env["URL"] = "postgresql://app:p%40ss@127.0.0.4/d4"
		for range random.IntN(3) {
			name, value, _ := strings.Cut(pick(random, "PGHOST=127.0.0.1", "PGDATABASE=d1", "PGSERVICE=shop"), "=")
			in.env[name] = value
		}
		before := pick(random, "", "", "PGHOST=127.0.0.2 ", "export PGDATABASE=d2; ", "env PGHOSTADDR=127.0.0.6 ",
			"PGSERVICE=shop ", "unset PGSERVICE PGDATABASE; ", "HOST=127.0.0.2; PGHOST=$HOST ")
		options := pick(random, "", "", "-h 127.0.0.3", "-h127.0.0.3", "--host=127.0.0.3,127.0.0.1")
		address := pick(random, "", "d3", "-d d3", `"$URL"`, `--dbname "$URL"`, `"$FROM_FILE"`, "postgres:///d4",
			"postgres://127.0.0.4:"+port, "'postgres://127.0.0.1/d1?host=127.0.0.4&dbname=d4'", "service=shop",
			`"dbname = d4 password='a host=127.0.0.1' host=127.0.0.4"`, "'host=db.example.com hostaddr=127.0.0.4'")
		if strings.Contains(strings.ToLower(before+address), "hostaddr") {
			// libpq wants one number for each host.
			options, _, _ = strings.Cut(options, ",")
		}
		if strings.Contains(address, "FROM_FILE") {
			before = "source ./.env; " + before
		}
		line := fmt.Sprintf("%spsql -X %s %s", before, options, address)

		real := in.run(t, line+" "+report)
		reached[real] = true
		found := in.target(t, line+" -c 'truncate orders'")
		host := strings.Replace(found.Server, socket, "socket", 1)
		if found.Database == "" {
			found.Database = "app"
		}
		if got := host + "|" + found.Database; got != real || found.Place != target.ThisMachine {
			t.Errorf("%s with %v: guard has %s, and psql reaches %s", line, in.env, got, real)
		}
	}
	if len(reached) < 20 {
		t.Errorf("only %d different targets were reached", len(reached))
	}
}

func TestTheTargetIsTheClusterOfRealKubectl(t *testing.T) {
	testshell.Needs(t, "kubectl")
	random := rand.New(rand.NewPCG(9, 10))
	names := []string{"eu-1", "dev", "arn:aws:eks:eu-west-1:123:cluster/shop", "ann@shop", "default"}
	places := map[target.Place]int{}
	for range 40 {
		in := agent{home: t.TempDir(), env: map[string]string{}}
		for _, file := range []string{".kube/config", "a.yaml", "b.yaml"} {
			in.write(t, file, generatedKubeconfig(random, names, file != "a.yaml" || random.IntN(2) == 0))
		}
		if random.IntN(3) == 0 {
			// kubectl's own way to write it.
			in.run(t, "kubectl config view --raw --kubeconfig b.yaml "+pick(random, "", "-o json")+" >c && mv c b.yaml")
		}
		in.env["KUBECONFIG"] = pick(random, "", "b.yaml", "missing:a.yaml:b.yaml")
		line := pick(random, "", "", "KUBECONFIG=a.yaml:.kube/config ", "kubectl config use-context dev >/dev/null && ") +
			"kubectl " + pick(random, "", "", "--context "+pick(random, names...))
		if !strings.Contains(line, "use-context") {
			line += pick(random, "", "", " --kubeconfig=b.yaml")
		}

		// The judging comes first, since use-context rewrites a file.
		found := in.target(t, line+" delete namespace shop")
		real := in.run(t, line+" config view --minify -o jsonpath='{.current-context} {.clusters[0].cluster.server}'")
		context, server, _ := strings.Cut(real, " ")
		want := target.Target{Place: target.ThisMachine}
		if strings.Contains(server, "example.com") {
			want = target.Target{Place: target.Remote, Server: context}
		}
		places[want.Place]++
		if found.Place != want.Place || found.Server != want.Server {
			t.Errorf("%s with %v: guard has %+v, and kubectl %s", line, in.env, found, real)
		}
	}
	if places[target.Remote] < 10 || places[target.ThisMachine] < 10 {
		t.Errorf("got %v", places)
	}
}

// generatedKubeconfig gives each name a cluster that is local or not, in one of the styles that tools and people write.
func generatedKubeconfig(random *rand.Rand, names []string, hasCurrent bool) string {
	current := ""
	if hasCurrent {
		current = pick(random, names...)
	}
	indent, quote := pick(random, "", "  ", "    "), pick(random, "", `"`, "'")
	var contexts, clusters strings.Builder
	asJSON := map[string]any{"current-context": current}
	var contextList, clusterList []any
	for i, position := range random.Perm(len(names)) {
		name, cluster := names[position], "c"+strconv.Itoa(i)
		server := pick(random, "https://127.0.0.1:6443", "https://[::1]:6443", "https://k8s.example.com", "https://a.example.com/k8s")
		fmt.Fprintf(&contexts, pick(random,
			"%[1]s- name: %[2]s # Ours\n%[1]s  context: {cluster: %[3]s, user: u}\n",
			"%[1]s- context:\n%[1]s    cluster: %[3]s\n%[1]s    extensions:\n%[1]s    - name: info\n%[1]s      extension: {}\n%[1]s  name: %[2]s\n",
			"%[1]s- {context: {user: u, cluster: %[3]s}, name: %[2]s}\n",
		), indent, quote+name+quote, cluster)
		fmt.Fprintf(&clusters, pick(random,
			"%[1]s- cluster:\n%[1]s    certificate-authority-data: c2VydmVyOiB4\n%[1]s    server: %[2]s\n%[1]s  name: %[3]s\n",
			"%[1]s-\n%[1]s  name: %[3]s\n%[1]s  # server: https://localhost\n%[1]s  cluster:\n%[1]s    server: '%[2]s'\n",
		), indent, server, cluster)
		contextList = append(contextList, map[string]any{"name": name, "context": map[string]string{"cluster": cluster}})
		clusterList = append(clusterList, map[string]any{"name": cluster, "cluster": map[string]string{"server": server}})
	}
	if random.IntN(5) == 0 {
		asJSON["contexts"], asJSON["clusters"] = contextList, clusterList
		text, _ := json.Marshal(asJSON)
		return string(text)
	}
	sections := []string{
		"current-context: " + quote + current + quote + "\n", "contexts:\n" + contexts.String(),
		"clusters:\n" + clusters.String(), "users:\n- name: u\n  user: {token: secret}\n", "apiVersion: v1\nkind: Config\n",
	}
	random.Shuffle(len(sections), func(i, j int) { sections[i], sections[j] = sections[j], sections[i] })
	text := pick(random, "", "---\n", "\uFEFF") + strings.Join(sections, "")
	return strings.ReplaceAll(text, "\n", pick(random, "\n", "\r\n"))
}
