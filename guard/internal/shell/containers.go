package shell

import (
	"slices"

	"guard/guard/internal/argv"
)

// containerLaunches follows a command into a container that is already part of the project.
func containerLaunches(command *Command) []launch {
	syntax := argv.Syntax{Leading: true, Options: "f,file= p,project-name= profile= project-directory= env-file= H,host= " +
		"c,context,container= n,namespace= kubeconfig= e,env= u,user= w,workdir= v,volume= index= name= entrypoint="}
	words := syntax.Parse(command.Args).Operands
	composes := command.Name == "docker-compose" || command.Name == "podman-compose"
	if len(words) > 0 && (words[0].Text == "compose" || words[0].Text == "container") {
		composes, words = words[0].Text == "compose", syntax.Parse(words[1:]).Operands
	}
	switch {
	case len(words) == 0:
	case command.Name == "sail":
	case words[0].Text != "exec" && (words[0].Text != "run" || !composes):
		return nil
	case command.Name == "kubectl":
		_, words = syntax.Parse(words[max(1, slices.Index(words, argv.Word{Text: "--"})):]).Split()
	default:
		words = syntax.Parse(words[1:]).Operands
		words = words[min(1, len(words)):]
	}
	started := command.starts(words, "")
	if started != nil {
		started[0].inContainer = true
	}
	return started
}
