package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
)

// wrappers are the programs that run a command which is among their arguments.
var wrappers = []program{
	{
		names: "env", options: "u,unset= C,chdir= S,split-string,script= a,argv0= P=",
		wraps: &wrapper{assigns: true}, complete: always,
	},
	{names: "sudo", options: sudoOptions, wraps: &wrapper{assigns: true}, complete: onlyWraps},
	{names: "doas", options: "u= C,inert", wraps: &wrapper{}},
	{names: "su", options: "c,command,script= s,shell= g,group=", wraps: &wrapper{onlyScript: true}},
	{names: "builtin", wraps: &wrapper{sameShell: true}, complete: onlyWraps},
	{
		names: "command", options: "v,V,inert",
		wraps: &wrapper{sameShell: true}, prints: commandPath, asks: always, complete: always,
	},
	{names: "exec", options: "a=", wraps: &wrapper{}, complete: always},
	{
		names: "timeout gtimeout", options: "k,kill-after= s,signal=",
		wraps: &wrapper{skip: 1, limitsTime: true}, complete: onlyWraps,
	},
	{names: "nice", options: "n,adjustment=", wraps: &wrapper{}, complete: onlyWraps},
	{names: "ionice", options: "c,class= n,classdata= p,pid,inert", wraps: &wrapper{}},
	{names: "chrt taskset", options: "p,pid,inert", wraps: &wrapper{skip: 1}},
	{names: "stdbuf", options: "i,input= o,output= e,error=", wraps: &wrapper{}, complete: onlyWraps},
	{
		names: "time gtime", options: "f,format= o,output= a,append",
		wraps: &wrapper{}, changes: outputOption, complete: always,
	},
	{names: "caffeinate", options: "t= w=", wraps: &wrapper{}},
	{names: "xcrun", options: "sdk= toolchain= f,find,inert", wraps: &wrapper{}},
	{names: "flock", options: "w,wait,timeout= E,conflict-exit-code= c,command,script=", wraps: &wrapper{skip: 1}},
	{names: "watch", options: "n,interval= d,differences? q,equexit=", wraps: &wrapper{joins: true}},
	{names: "xvfb-run", options: "n,server-num= s,server-args= e,error-file= f,auth-file=", wraps: &wrapper{}},
	{names: "sshpass", options: "p= f= d= P=", wraps: &wrapper{}},
	{names: "strace", options: "o= e= s= p= u= E= P=", wraps: &wrapper{}},
	{names: "setsid", options: "f,fork", wraps: &wrapper{}},
	{names: "nohup unbuffer noglob nocorrect chronic busybox winpty corepack arch", wraps: &wrapper{}},
	{names: "rtk", wraps: &wrapper{optionalVerb: "proxy"}, complete: onlyWraps},
	{names: "runuser", options: "u,user= g,group= c,command,script=", wraps: &wrapper{}},
	{names: "script", options: "c,command,script=", wraps: &wrapper{skip: 1}},
	{names: "nix-shell", options: "run,command,script=", wraps: &wrapper{onlyScript: true}},
	{names: "nix", wraps: &wrapper{verbs: []string{"develop", "shell"}, after: []string{"-c", "--command"}}},
	{names: "nvm", wraps: &wrapper{verbs: []string{"exec"}, skip: 1}},
	{
		names: "fnm volta devbox", options: "using= node= npm= yarn= c,config=",
		wraps: &wrapper{verbs: []string{"exec", "run"}},
	},
	{names: "repeat gosu", wraps: &wrapper{skip: 1}},
	{names: "cross-env", wraps: &wrapper{assigns: true}},
	{
		names: "dotenv env-cmd", options: "e= c= v= f,file=", wraps: &wrapper{optionalVerb: "run"},
		supplies: &supplier{files: "e,f,file=", usualFile: ".env", stage: "c="},
	},
	{names: "direnv", wraps: &wrapper{verbs: []string{"exec"}, skip: 1}},
	{
		names: "mise", wraps: &wrapper{verbs: []string{"exec", "x"}, after: []string{"--"}}, runsRecipe: hasRunVerb,
		does: []operation{{does: Deploys, forms: "run deploy"}},
	},
	{names: "aws-vault", wraps: &wrapper{verbs: []string{"exec", "x"}, after: []string{"--"}}},
	{names: "dotenvx", wraps: runAfterDashes, supplies: &supplier{files: "f,env-file=", usualFile: ".env"}},
	{names: "op doppler infisical", wraps: runAfterDashes, supplies: &supplier{name: "c,config,e,env,env-file="}},
	{names: "asdf pyenv rbenv", wraps: &wrapper{verbs: []string{"exec"}}},
	{names: "xargs", options: xargsOptions, leading: true, abbreviated: true, starts: xargsLaunches, complete: always},
}

var runAfterDashes = &wrapper{verbs: []string{"run"}, after: []string{"--"}}

const sudoOptions = "u,user= g,group= h,host= p,prompt= C,close-from= D,chdir= R,chroot= r,role= " +
	"t,type= T,command-timeout= U,other-user= l,list,v,validate,e,edit,V,K,inert"

func onlyWraps(command *plan.Command) bool { return command.OnlyWraps }

func commandPath(command *plan.Command, disk world.World) string {
	if !hasSubcommand(command, "-v") {
		return argv.Unknown
	}
	return programPath(command, disk)
}

// wrapper describes a program that runs the rest of its arguments as a command.
// Among its entry's options, five names have a meaning: "chdir" moves the command, "script" takes shell source,
// "unset" takes a variable away, "fork" puts the command in the background, and "inert" means that none is run.
type wrapper struct {
	// verbs are the subcommands that wrap, when the program has others.
	verbs        []string
	optionalVerb string
	// skip is the number of operands before the command.
	skip int
	// after holds the words of which one must precede the command.
	after []string
	// onlyScript is set when the operands are no command.
	onlyScript bool
	// assigns is set when NAME=value words may precede the command.
	assigns bool
	// joins is set when the operands are joined and given to a shell.
	joins bool
	// sameShell is set when the command may be a builtin of the calling shell.
	sameShell bool
	// limitsTime is set when it ends the command after a while.
	limitsTime bool
}

func (w wrapper) syntax(options string) argv.Syntax {
	return argv.Syntax{Options: options, Leading: !w.onlyScript, Abbreviated: true}
}

func (w wrapper) launches(command *plan.Command, options string) []Launch {
	args, wraps := w.ownArguments(command.Args)
	if !wraps {
		return nil
	}
	syntax := w.syntax(options)
	parsed := syntax.Parse(args)
	operands := parsed.Operands
	if w.skip > 0 {
		// flock takes -c after its file.
		later := syntax.Parse(operands[min(w.skip, len(operands)):])
		parsed.Options = append(parsed.Options, later.Options...)
		operands = later.Operands
	}
	if parsed.Has("inert", "help", "version") {
		return nil
	}
	var env []argv.Word
	if w.assigns {
		env, operands = leadingAssignments(operands)
	}

	dir := movedBy(parsed, "chdir", command.Dir)
	script, hasScript := parsed.Value("script")
	var started []Launch
	switch {
	case hasScript && command.Name == "env":
		started = startsShell(script.Text+` "$@"`, operands, dir)
	case hasScript:
		started = startsShell(script.Text, operands, dir)
	case w.joins:
		started = startsShell(strings.Join(argv.Texts(operands), " "), nil, dir)
	case !w.onlyScript:
		started = starts(command, operands, dir)
	}
	if started != nil {
		started[0].Env, started[0].Unset = env, parsed.Values("unset")
		started[0].OnlyWraps = true
		started[0].SameShell = w.sameShell
		started[0].HasTimeLimit = w.limitsTime
		started[0].InBackground = parsed.Has("fork")
	}
	return started
}

// ownArguments returns the arguments after the wrapper's verb or marker. Without those, it wraps nothing.
func (w wrapper) ownArguments(args []argv.Word) (rest []argv.Word, wraps bool) {
	if w.verbs != nil {
		if len(args) == 0 || !slices.Contains(w.verbs, args[0].Text) {
			return nil, false
		}
		args = args[1:]
	}
	if len(args) > 0 && w.optionalVerb != "" && args[0].Text == w.optionalVerb {
		args = args[1:]
	}
	if w.after == nil {
		return args, true
	}
	marker := slices.IndexFunc(args, func(word argv.Word) bool { return slices.Contains(w.after, word.Text) })
	return args[marker+1:], marker >= 0
}

func leadingAssignments(words []argv.Word) (assignments, rest []argv.Word) {
	for ; len(words) > 0; words = words[1:] {
		_, _, isAssignment := words[0].Assignment()
		if _, isEnvFile := plan.EnvFileIn(words[0].Text); isAssignment || isEnvFile {
			assignments = append(assignments, words[0])
		} else if words[0].Text != "-" {
			break
		}
	}
	return assignments, words
}
