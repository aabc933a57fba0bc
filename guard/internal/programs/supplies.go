package programs

import (
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
)

// supplier says which variables a program gives to the command that it starts. Options are as in argv.Syntax.
type supplier struct {
	// files is the option that names .env files, and usualFile the one that is loaded without it.
	files, usualFile string
	// stage is the option that adds each file's variants, such as .env.test and .env.local.
	stage string
	// name is the option that picks a set of variables from a service.
	name string
	// platform is as in plan.Supply.
	platform string
}

// to returns what a command supplies to something that it starts, or nil.
func (s *supplier) to(started Launch, command *plan.Command) *plan.Supply {
	// The wrapper's own arguments are those before the command that it starts.
	own := command.Args
	if started.Command != nil && !started.InContainer {
		own = own[:max(0, len(own)-len(started.Command.Args)-1)]
	}
	values := func(option string) []string {
		// An option goes by the last of its spellings.
		name := strings.TrimSuffix(option[strings.LastIndexByte(option, ',')+1:], "=")
		return argv.Texts(argv.Syntax{Options: option}.Parse(own).Values(name))
	}
	if s.name != "" {
		return &plan.Supply{IsFetched: true, Name: strings.Join(values(s.name), " "), Platform: s.platform}
	}
	files := values(s.files)
	if len(files) == 0 {
		files = strings.Fields(s.usualFile)
	}
	if len(files) == 0 || !command.Origin.IsLocal() {
		return nil
	}
	for _, stage := range values(s.stage) {
		files = withVariants(files, stage)
	}
	for i, name := range files {
		files[i] = paths.Resolve(command.Dir, name)
	}
	return &plan.Supply{Files: files}
}

func withVariants(files []string, stage string) (all []string) {
	for _, file := range files {
		all = append(all, file+"."+stage+".local", file+".local", file+"."+stage, file)
	}
	return all
}

// envFileOption is for the interpreters and runners that load a file only when they are told to.
var envFileOption = &supplier{files: "env-file-if-exists,env-file="}
