package shell

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// wrapper describes a program that runs the rest of its arguments as a command.
// In options, three names have a meaning: "chdir" moves the command, "script"
// takes shell source, and "inert" means that no command is run.
type wrapper struct {
	options string
	// verbs are the subcommands that wrap, when the program has others.
	verbs        string
	optionalVerb string
	// skip is the number of operands before the command.
	skip int
	// after holds the words of which one must precede the command.
	after string
	// onlyScript is set when the operands are no command.
	onlyScript bool
	// assigns is set when NAME=value words may precede the command.
	assigns bool
	// joins is set when the operands are joined and given to a shell.
	joins     bool
	sameShell bool
}

func wrapperFor(name string) (wrapper, bool) {
	switch name {
	case "env":
		return wrapper{options: "u,unset= C,chdir= S,split-string,script= a,argv0= P=", assigns: true}, true
	case "sudo":
		return wrapper{assigns: true, options: "u,user= g,group= h,host= p,prompt= C,close-from= D,chdir= R,chroot= r,role= " +
			"t,type= T,command-timeout= U,other-user= l,list,v,validate,e,edit,V,K,inert"}, true
	case "doas":
		return wrapper{options: "u= C,inert"}, true
	case "su":
		return wrapper{options: "c,command,script= s,shell= g,group=", onlyScript: true}, true
	case "command", "builtin":
		return wrapper{options: "v,V,inert", sameShell: true}, true
	case "exec":
		return wrapper{options: "a="}, true
	case "timeout", "gtimeout":
		return wrapper{options: "k,kill-after= s,signal=", skip: 1}, true
	case "nice":
		return wrapper{options: "n,adjustment="}, true
	case "ionice":
		return wrapper{options: "c,class= n,classdata= p,pid,inert"}, true
	case "chrt", "taskset":
		return wrapper{options: "p,pid,inert", skip: 1}, true
	case "stdbuf":
		return wrapper{options: "i,input= o,output= e,error="}, true
	case "time", "gtime":
		return wrapper{options: "f,format= o,output="}, true
	case "caffeinate":
		return wrapper{options: "t= w="}, true
	case "flock":
		return wrapper{options: "w,wait,timeout= E,conflict-exit-code= c,command,script=", skip: 1}, true
	case "watch":
		return wrapper{options: "n,interval= d,differences? q,equexit=", joins: true}, true
	case "xvfb-run":
		return wrapper{options: "n,server-num= s,server-args= e,error-file= f,auth-file="}, true
	case "strace":
		return wrapper{options: "o= e= s= p= u= E= P="}, true
	case "nohup", "setsid", "unbuffer", "noglob", "nocorrect", "chronic", "busybox", "winpty", "corepack", "arch":
		return wrapper{}, true
	case "rtk":
		return wrapper{optionalVerb: "proxy"}, true
	case "runuser":
		return wrapper{options: "u,user= g,group= c,command,script="}, true
	case "script":
		return wrapper{options: "c,command,script=", skip: 1}, true
	case "nix-shell":
		return wrapper{options: "run,command,script=", onlyScript: true}, true
	case "nix":
		return wrapper{verbs: "develop shell", after: "-c --command"}, true
	case "nvm":
		return wrapper{verbs: "exec", skip: 1}, true
	case "fnm", "volta", "devbox":
		return wrapper{verbs: "exec run", options: "using= node= npm= yarn= c,config="}, true
	case "repeat", "gosu":
		return wrapper{skip: 1}, true
	case "cross-env":
		return wrapper{assigns: true}, true
	case "dotenv":
		return wrapper{options: "e= c= v= f="}, true
	case "direnv":
		return wrapper{verbs: "exec", skip: 1}, true
	case "mise", "aws-vault":
		return wrapper{verbs: "exec x", after: "--"}, true
	case "op", "doppler", "infisical", "dotenvx":
		return wrapper{verbs: "run", after: "--"}, true
	case "asdf", "pyenv", "rbenv":
		return wrapper{verbs: "exec"}, true
	}
	return wrapper{}, false
}

func (w wrapper) launches(command *Command) []launch {
	args := command.Args
	if w.verbs != "" {
		if len(args) == 0 || !slices.Contains(strings.Fields(w.verbs), args[0].Text) {
			return nil
		}
		args = args[1:]
	}
	if len(args) > 0 && w.optionalVerb != "" && args[0].Text == w.optionalVerb {
		args = args[1:]
	}
	if w.after != "" {
		markers := strings.Fields(w.after)
		at := slices.IndexFunc(args, func(word argv.Word) bool { return slices.Contains(markers, word.Text) })
		if at < 0 {
			return nil
		}
		args = args[at+1:]
	}
	syntax := argv.Syntax{Options: w.options, Leading: !w.onlyScript, Abbreviated: true}
	parsed := syntax.Parse(args)
	operands := parsed.Operands
	if w.skip > 0 {
		// flock takes -c after its file.
		later := syntax.Parse(operands[min(w.skip, len(operands)):])
		parsed.Options, operands = append(parsed.Options, later.Options...), later.Operands
	}
	if parsed.Has("inert", "help", "version") {
		return nil
	}
	var env []argv.Word
	for w.assigns && len(operands) > 0 {
		if _, _, ok := assignmentIn(operands[0]); ok {
			env = append(env, operands[0])
		} else if operands[0].Text != "-" {
			break
		}
		operands = operands[1:]
	}
	dir := command.dirFrom(parsed, "chdir")
	if script, found := parsed.Value("script"); found {
		if command.Name == "env" {
			script.Text += ` "$@"`
		}
		return []launch{{script: script.Text, dir: dir, args: operands, env: env}}
	}
	if w.joins {
		return []launch{{script: strings.Join(argv.Texts(operands), " "), dir: dir}}
	}
	if w.onlyScript {
		return nil
	}
	started := command.starts(operands, dir)
	if started != nil {
		started[0].env, started[0].sameShell = env, w.sameShell
	}
	return started
}
