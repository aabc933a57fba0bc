package shell

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
)

const (
	// maxLinks is how many of a line's symbolic links are followed.
	maxLinks  = 16
	maxUnread = 64
)

// Builtin plans a command that changes the shell itself, such as cd. It returns false for any other.
// The command has been added to the plan, and at is the state after that.
type Builtin func(command *plan.Command, at State) (Result, bool)

// Command returns the command that words stand for in a state.
func (s State) Command(words []argv.Word, source string, streams plan.Streams) *plan.Command {
	place := &plan.Command{ShellDir: s.Dir, DirAssumed: s.DirAssumed, Source: source, Streams: streams}
	command := programs.NewCommand(words, s.Dir, place)
	command.Origin = s.Origin
	return command
}

// Run plans a program: the run itself, what it does to files, and whatever it starts.
func (p *Planner) Run(command *plan.Command, at State, builtin Builtin) Result {
	defer p.Leave()
	if !p.Enter() || !p.Spend(sizeOf(command.Args)) {
		return Asks(at)
	}
	if strings.Contains(command.Name, argv.Unknown) {
		p.diskMayDiffer = true
		p.AddUnread(command, at)
		return MayFail(at, at)
	}
	if p.World.Session().Paths.CaseBlind && at.Origin.IsLocal() && at.Origin.Line.Language == plan.Bash {
		command = programs.InLowerCase(command)
	}
	command.Origin = at.Origin
	command.TargetOfCd = at.TargetOfCd()
	at.Variables.passTo(command)
	p.Spend(WordCost * len(command.Env))
	started := p.Add(plan.Action{Kind: plan.Run, Command: command}, at)
	if builtin != nil {
		result, isBuiltin := builtin(command, started)
		if isBuiltin {
			return result
		}
	}

	files := filesSoFar{World: p.World, planner: p}
	launches := programs.Launches(command, files)
	command.OnlyWraps = len(launches) > 0 && launches[0].OnlyWraps
	if at.Origin.IsLocal() && !command.OnlyWraps {
		p.noteDiskChanges(command)
	}
	mirror, isMirror := programs.MirrorOf(command)
	if isMirror && at.Origin.IsLocal() && p.Spend(FolderCost) {
		started = p.ChangeFiles(command, plan.Delete, mirror.Purged(p.World), started)
	}
	for _, change := range programs.FileChanges(command) {
		started = p.Add(change, started)
	}
	result := MayFail(at, started)
	if programs.IsQuestion(command) {
		result = Asks(started)
	}
	if file := programs.PathAskedFor(command); file != "" {
		result.OK = p.afterFinding(file, result.OK)
	}
	result.Output = programs.Output(command, p.World)

	if len(launches) == 0 {
		if steps := programs.Inside(command, files); len(steps) > 0 {
			return p.runSteps(steps, command, started)
		}
	}
	for i, inner := range launches {
		from := started
		if i > 0 {
			from = result.Next(started)
		}
		result = p.start(inner, command, from, builtin)
	}
	if len(launches) > 1 {
		// Any of them may be the one that fails.
		result.Failed = Either(result.Failed, MayFail(at, started).Failed)
	}
	return result
}

// AddUnread notes a command of which nothing is known but its words.
func (p *Planner) AddUnread(command *plan.Command, at State) {
	if at.Origin.IsLocal() && len(p.Plan.Unread) < maxUnread {
		command.Origin = at.Origin
		at.Variables.passTo(command)
		p.Plan.Unread = append(p.Plan.Unread, command)
	}
}

func sizeOf(words []argv.Word) (size int) {
	for _, word := range words {
		size += len(word.Text) + 1
	}
	return size
}

// noteDiskChanges remembers that later commands may find other folders than the disk shows now.
func (p *Planner) noteDiskChanges(command *plan.Command) {
	if programs.MayMakeFolders(command) {
		p.diskMayDiffer = true
	}
	link, target := programs.SymbolicLink(command, p.World)
	if link == "" || len(p.links) >= maxLinks {
		return
	}
	if p.links == nil {
		p.links = map[string]string{}
	}
	p.links[link] = target
}

// start plans what a wrapper, runner or shell starts.
func (p *Planner) start(inner programs.Launch, parent *plan.Command, at State, builtin Builtin) Result {
	if inner.SameShell {
		return p.Run(inner.Command, at, builtin)
	}
	return p.Subshell(at, func() Result {
		child := at.startedBy(parent, inner)
		if inner.Command != nil {
			return p.Run(inner.Command, child, nil)
		}
		streams := parent.Streams
		// The input may have been the script itself, or the inline code that starts it.
		fromInlineCode := at.Origin.Script != nil && at.Origin.Script.File == ""
		if inner.Script.Source == streams.Stdin || fromInlineCode {
			streams.Stdin = argv.Unknown
		}
		child.Variables = child.Variables.Set(Arguments, inner.Script.Args...)
		if file := (argv.Word{Text: inner.Script.Path}); file.Text != "" {
			child.Variables = child.Variables.Set(scriptPath, file).Set(sourcePath, file)
		}
		if inner.Script.ExitsOnError {
			child = p.ExitOnError(child)
		}
		if inner.Script.RefusesUnset {
			child = p.RefuseUnset(child)
		}
		return p.Read(inner.Script, child, streams)
	})
}

// startedBy returns the state of a new process.
func (s State) startedBy(parent *plan.Command, inner programs.Launch) State {
	s.Dir = inner.Dir
	s.ExitsOnError = false
	s.Variables = s.Variables.inherited()
	origin := *s.Origin
	if inner.Host != "" || inner.InContainer {
		// No variable is passed on, and the home folder there is another one.
		s.Variables, origin.Supply, origin.Container = nil, nil, nil
	}
	for _, name := range inner.Unset {
		s.Variables = s.Variables.Set(name.Text)
	}
	for _, word := range inner.Env {
		s.Variables = s.Variables.ExportFile(word)
		if name, value, isAssignment := word.Assignment(); isAssignment {
			s = s.Assign(name, value)
			s.Variables = s.Variables.Export(name)
		}
	}
	if inner.Command == nil && inner.Script.Path == "" {
		origin.WrittenBy = parent
	}
	if !inner.OnlyWraps {
		s.Point.When = max(s.Point.When, plan.AfterSuccess)
	}
	if inner.InContainer {
		origin.InContainer, origin.Container = true, parent
	}
	origin.InBackground = origin.InBackground || inner.InBackground
	origin.HasTimeLimit = origin.HasTimeLimit || inner.HasTimeLimit
	origin.Host = cmp.Or(inner.Host, origin.Host)
	// A variable that is set is never replaced from a file, so the outer wrapper's come first.
	if inner.Supply != nil && !origin.Supply.HidesVariables() {
		supply := *inner.Supply
		supply.Files = slices.Concat(origin.Supply.EnvFiles(), supply.Files)
		origin.Supply = &supply
	}
	if origin != *s.Origin {
		s.Origin = &origin
	}
	return s
}

// ExitOnError returns the state in which a failing command ends the shell.
func (p *Planner) ExitOnError(at State) State {
	p.MayJump(Exit)
	at.ExitsOnError = true
	return at
}

// RefuseUnset returns the state in which an unset variable ends the shell, so that none is taken for empty.
func (p *Planner) RefuseUnset(at State) State {
	p.MayJump(Exit)
	at.Variables = at.Variables.TrustAll()
	return at
}
