package processes

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/internal/process"
)

// Pgrep reads pgrep and pkill.
func Pgrep(command *plan.Command) *Selection {
	const options = "f,full x,exact i,ignore-case u,U,euid,uid,user= A,ignore-ancestors a,list-full l,list-name " +
		"e,echo c,count"
	_, args := cutSignal(command)
	parsed := argv.Syntax{Options: options}.Parse(args)
	isByName := hasOnly(parsed,
		"full", "exact", "ignore-case", "user", "ignore-ancestors", "list-full", "list-name", "echo", "count")
	if !isByName || len(parsed.Operands) == 0 || command.Name == "pgrep" && parsed.Has("count") {
		return nil
	}
	// macOS takes several patterns, and spares the ancestors unless it is given -a.
	isMac := runtime.GOOS == "darwin"
	if len(parsed.Operands) > 1 && !isMac {
		return nil
	}
	selection := Selection{SparesAncestors: parsed.Has("ignore-ancestors") || isMac && !parsed.Has("list-full")}
	selection.User, _ = parsed.Value("user")
	searched := name
	if parsed.Has("full") {
		searched = commandLine
	}
	switch {
	case parsed.Has("list-full"):
		selection.row = commandLine
	case parsed.Has("list-name"):
		selection.row = name
	}
	expression := strings.Join(argv.Texts(parsed.Operands), "|")
	if parsed.Has("exact") {
		expression = whole(expression)
	}
	return selection.where(matching(searched, expression, parsed.Has("ignore-case")))
}

// Killall reads killall, as Linux and macOS have it.
func Killall(command *plan.Command) *Selection {
	const options = "r,m,regexp I,ignore-case u,user= e,exact g,process-group q,quiet v,verbose w,wait"
	_, args := cutSignal(command)
	parsed := argv.Syntax{Options: options}.Parse(args)
	names := argv.Texts(parsed.Operands)
	isByName := hasOnly(parsed, "regexp", "ignore-case", "user", "exact", "process-group", "quiet", "verbose", "wait")
	if !isByName || len(names) == 0 {
		return nil
	}
	var selection Selection
	selection.User, _ = parsed.Value("user")
	if parsed.Has("regexp") {
		return selection.where(matching(longName, strings.Join(names, "|"), parsed.Has("ignore-case")))
	}
	return selection.where(func(candidate process.Info) bool {
		return slices.ContainsFunc(names, func(wanted string) bool {
			isNamed := wanted == longName(candidate) || wanted != "" && wanted == candidate.File
			return isNamed || parsed.Has("ignore-case") && strings.EqualFold(wanted, longName(candidate))
		})
	})
}

// longName restores a name that the system has cut short from the arguments, as killall does.
func longName(of process.Info) string {
	const longestKept = 15
	for _, arg := range of.Args {
		if len(of.Name) >= longestKept && strings.HasPrefix(path.Base(arg), of.Name) {
			return path.Base(arg)
		}
	}
	return of.Name
}

// Pidof reads pidof, which goes by the first word of a command line. A script's is its interpreter.
func Pidof(command *plan.Command) *Selection {
	parsed := command.Parsed
	if !hasOnly(parsed, "x") {
		return nil
	}
	return Selection{}.where(func(candidate process.Info) bool {
		program := candidate.Name
		if len(candidate.Args) > 0 {
			program = candidate.Args[0]
		}
		names := []string{program, path.Base(program), candidate.File}
		if parsed.Has("x") {
			names = append(names, longName(candidate))
		}
		return slices.ContainsFunc(parsed.Operands, func(wanted argv.Word) bool {
			return wanted.Text != "" && slices.Contains(names, wanted.Text)
		})
	})
}

// Ps reads a ps that lists the processes of every terminal.
func Ps(command *plan.Command) *Selection {
	var letters, columns string
	isBSD := false
	for _, word := range command.Args {
		switch {
		case strings.HasSuffix(letters, "o") && columns == "":
			columns = word.Text
		case !strings.HasPrefix(word.Text, "--sort=") && word.Text != "--no-headers":
			letters += strings.TrimPrefix(word.Text, "-")
			isBSD = isBSD || !strings.HasPrefix(word.Text, "-")
		}
	}
	if strings.Trim(letters, "aAeWxufFlwo") != "" || !strings.ContainsAny(letters, "aAeWx") {
		return nil
	}
	showsArguments := isBSD || strings.ContainsAny(letters, "xfF") || runtime.GOOS == "darwin"
	if columns != "" {
		showsArguments = argv.NameSays(columns, "args", "cmd", "command")
	}
	shown := name
	if showsArguments {
		shown = commandLine
	}
	return &Selection{row: shown}
}
