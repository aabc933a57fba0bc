package programs

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

// remoteRunners are the programs that run a command on another machine or in a container.
var remoteRunners = []program{
	{names: "ssh", options: sshOptions, leading: true, starts: sshLaunches},
	{
		names: "docker podman", options: dockerOptions, starts: containerLaunches,
		pointsAt: target.Func(target.Volumes),
		does: []operation{
			{does: DropsVolumes, forms: "volume delete|prune, compose down --volumes, " +
				"system prune --volumes, system reset"},
			{does: Publishes, forms: "push, image push, build|buildx --push", at: target.Func(target.Images)},
			{does: Publishes, forms: "compose push", at: anyService},
		},
	},
	{
		names: "docker-compose podman-compose sail", options: dockerOptions, starts: containerLaunches,
		does: []operation{
			{does: DropsVolumes, forms: "down --volumes", at: target.Func(target.Volumes)},
			{does: Publishes, forms: "push"},
		},
	},
}

const dockerOptions = "H,host= c,context= config= profile= env-file= t,tag= v,volumes " +
	"filter= platform= creds= authfile="

const sshOptions = "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w="

// sshLaunches follows a command to another host. ssh joins its words, and the shell there reads them again.
func sshLaunches(command *plan.Command, _ world.World) []Launch {
	syntax := argv.Syntax{Options: sshOptions, Leading: true}
	before := command.Parsed
	// An unknown word with a host behind it holds options, as in `ssh $OPTIONS deploy@web1`.
	for len(before.Operands) > 1 && before.Operands[0].Opaque() {
		later := syntax.Parse(before.Operands[1:])
		if len(later.Operands) == 0 || !looksLikeHost(later.Operands[0]) {
			break
		}
		before.Operands = later.Operands
	}
	if len(before.Operands) == 0 {
		return nil
	}
	// Options may follow the host too.
	parsed := syntax.Parse(before.Operands[1:])
	parsed.Options = append(parsed.Options, before.Options...)
	if parsed.Has("N", "G", "V", "O", "Q", "W", "s") {
		return nil
	}
	source := strings.Join(argv.Texts(parsed.Operands), " ")
	if source == "" && !parsed.Has("n") {
		source = command.Streams.Stdin
	}
	started := startsShell(source, nil, "")
	started[0].Host = cmp.Or(before.Operands[0].Text, argv.Unknown)
	return started
}

// looksLikeHost reports whether a word is more likely a host than the start of a command.
func looksLikeHost(word argv.Word) bool {
	isOneWord := !strings.ContainsAny(word.Text, " \t\n/")
	return isOneWord && strings.ContainsAny(word.Text, "@."+argv.Unknown)
}

// containerLaunches follows a command into a container that is already part of the project.
func containerLaunches(command *plan.Command, _ world.World) []Launch {
	words, env := wordsInContainer(command)
	started := starts(command, words, "")
	if started != nil {
		started[0].InContainer = true
		started[0].Env = env
	}
	return started
}

func wordsInContainer(command *plan.Command) (words, env []argv.Word) {
	const options = "f,file= p,project-name= profile= project-directory= env-file= H,host= c,context,container= " +
		"n,namespace= kubeconfig= cluster= s,server= e,env= u,user= w,workdir= v,volume= index= name= entrypoint="
	syntax := argv.Syntax{Options: options, Leading: true}
	words = syntax.Parse(command.Args).Operands
	isCompose := command.Name == "docker-compose" || command.Name == "podman-compose"
	if len(words) > 0 && (words[0].Text == "compose" || words[0].Text == "container") {
		isCompose = words[0].Text == "compose"
		words = syntax.Parse(words[1:]).Operands
	}
	if len(words) == 0 || command.Name == "sail" {
		return words, nil
	}
	if verb := words[0].Text; verb != "exec" && verb != "rsh" && (verb != "run" || !isCompose) {
		return nil, nil
	}
	if separator := slices.Index(words, argv.Word{Text: "--"}); words[0].Text == "exec" && target.IsKubectl(command) {
		_, inner := syntax.Parse(words[max(1, separator):]).Split()
		return inner, nil
	}
	// The first operand names the container or service.
	own := syntax.Parse(words[1:])
	env = slices.DeleteFunc(own.Values("env"), func(word argv.Word) bool { return !strings.Contains(word.Text, "=") })
	return own.Operands[min(1, len(own.Operands)):], env
}
