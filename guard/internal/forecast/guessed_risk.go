package forecast

import (
	"path"
	"slices"
	"strings"
	"time"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

const (
	// guessTimeout bounds the work on all guesses of one call.
	guessTimeout = time.Second
	// maxMentionedSize tells a file that inline code may edit from the data that it only reads.
	maxMentionedSize = 1 << 20
)

// guessed adds what an action may destroy under names, or in a folder, that are known only when it runs.
func (s *Step) guessed(risk *Risk) {
	if !s.needsGuess() {
		return
	}
	defer s.Call.onGuessClock()()
	s.guessedHere(risk)
	for _, dir := range (guesser{step: s}).texts("", s.Command.TargetOfCd) {
		if s.Call.isOutOfTime() {
			return
		}
		command := *s.Command
		command.Dir = paths.Resolve("", dir)
		command.ShellDir = command.Dir
		there := s.Call.Step(s.Action, s.Policy)
		there.Command = &command
		there.guessedHere(risk)
	}
}

func (s *Step) needsGuess() bool {
	files := s.Action.Files
	switch s.Action.Kind {
	case plan.Run:
		return s.Command.Name == "git" && !argv.AllKnown(s.Command.Args)
	case plan.Delete, plan.Write, plan.Copy, plan.Move:
		if files.Shredded || files.Appends || files.KeepsExisting {
			return false
		}
		isOpen := func(word argv.Word) bool { return !s.isForeseen(word) }
		return isOpen(files.Destination) || slices.ContainsFunc(files.Paths, isOpen)
	default:
		return false
	}
}

// onGuessClock gives the walks the time for guesses, so that these take none from what the call surely destroys.
func (c *Call) onGuessClock() (stop func()) {
	start, deadline, ranOut := time.Now(), c.walkDeadline, c.ranOutOfTime
	c.walkDeadline = start.Add(guessTimeout - c.spentOnGuesses)
	return func() {
		spent := time.Since(start)
		c.spentOnGuesses += spent
		c.walkDeadline, c.ranOutOfTime = deadline, ranOut
		if !deadline.IsZero() {
			c.walkDeadline = deadline.Add(spent)
		}
	}
}

func (s *Step) guessedHere(risk *Risk) {
	files := s.Action.Files
	switch s.Action.Kind {
	case plan.Run:
		s.guessedForGit(risk)
	case plan.Delete:
		for _, found := range s.named(s.victims(files.Paths), false) {
			s.destroy(risk, found.file, files.Recursive, false)
		}
	case plan.Write:
		for _, found := range s.named(s.victims(files.Paths), false) {
			s.replaced(risk, found.file, false)
		}
	default:
		s.guessedTransfers(risk)
	}
}

func (s *Step) guessedTransfers(risk *Risk) {
	isMissing := func(name string) bool { return !s.World.Lstat(s.pathOf(name)).Exists() }
	destinations := slices.DeleteFunc(s.candidates(s.Action.Files.Destination), isMissing)
	if len(destinations) == 0 {
		return
	}
	sources := s.victims(s.Action.Files.Paths)
	action := *s.Action
	action.Files.Paths = argv.Words(sources...)
	withNames := *s
	withNames.Action = &action
	replacesFile := false
	for _, destination := range destinations {
		file := s.RealParent(s.pathOf(destination))
		switch {
		case s.Call.isOutOfTime():
		case s.World.Stat(file).Kind == world.Folder:
			action.Files.Destination = argv.Word{Text: destination}
			withNames.overwritten(risk)
		default:
			s.replaced(risk, file, false)
			replacesFile = true
		}
	}
	// Bringing an old file back takes a moved one's place, so an undo has to bring back those too.
	if replacesFile && action.Kind == plan.Move {
		for _, source := range s.named(sources, false) {
			s.destroy(risk, source.file, false, false)
		}
	}
}

func (s *Step) guessedForGit(risk *Risk) {
	if taken, discards := s.Discard(); discards && !taken.IsStash {
		for _, found := range s.named(s.victims(taken.Paths), false) {
			s.destroy(risk, found.file, false, false)
		}
	}
	// Without force, git deletes only a branch that is merged.
	call, acts := programs.GitCall(s.Command, "branch")
	if !acts || !call.Options.Has("D", "force") {
		return
	}
	repository, canAsk := s.git(s.WorkTree())
	if !canAsk {
		return
	}
	unknown := slices.DeleteFunc(slices.Clone(call.Options.Operands), argv.Word.Known)
	names := guesser{step: s}.texts(s.Command.ShellDir, unknown...)
	branches := slices.DeleteFunc(repository.Branches(), func(name string) bool { return !slices.Contains(names, name) })
	call.Options.Operands = argv.Words(branches...)
	first := len(risk.Refs)
	s.deletedBranches(risk, repository, call)
	for _, ref := range risk.Refs[first:] {
		s.Call.noteFate(ref.Name, true)
	}
}

// candidates returns the names that a word may stand for.
func (s *Step) candidates(word argv.Word) (names []string) {
	for _, text := range (guesser{step: s}).texts(s.Command.ShellDir, word) {
		names = append(names, s.matchesOf(text)...)
		names = append(names, s.mentionedAs(text)...)
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return s.pathOf(name) == "" })
}

// victims returns the candidates for words, apart from the folder that the command runs in and those above it.
// Any text may have a "." or a "/" in it.
func (s *Step) victims(words []argv.Word) (names []string) {
	for _, word := range words {
		names = append(names, s.candidates(word)...)
	}
	holdsCommand := func(name string) bool { return paths.Within(s.pathOf(name), s.WorkTree().Dir) }
	return slices.DeleteFunc(distinct(names), holdsCommand)
}

func (s *Step) pathOf(name string) string { return paths.Resolve(s.WorkTree().Dir, name) }

// isForeseen reports whether all that a word stands for is known without a guess.
func (s *Step) isForeseen(word argv.Word) bool {
	if word.Known() {
		return s.Command.Dir != ""
	}
	_, listing, _, isListed := s.Call.Plan.CutListing(word.Text)
	if !isListed || !plan.IsListing(word.Text) || !argv.AllKnown(listing.Command.Args) {
		return false
	}
	return listing.Command.Name != "ls" && !slices.Contains(listing.Command.Args, argv.Word{Text: "-printf"})
}

// matchesOf returns the files that a deletion may mean by a text such as "run-$n.csv", or by a glob from a list.
// A write to such a name most often makes a new file.
func (s *Step) matchesOf(text string) []string {
	if s.Action.Kind != plan.Delete || s.Call.isOutOfTime() {
		return []string{text}
	}
	isTooWide := slices.ContainsFunc(strings.Split(text, "/"), func(part string) bool {
		return part != "" && strings.Trim(part, argv.Unknown) == ""
	})
	pattern := strings.ReplaceAll(text, argv.Unknown, "*")
	if isTooWide || !argv.HasGlob(pattern) || path.IsAbs(text) && argv.HasGlob(text) {
		return []string{text}
	}
	disk := guessedDisk{World: s.World, step: s}
	return append(world.Glob(disk, s.Command.ShellDir, argv.Word{Text: pattern, Glob: true}), text)
}

// mentionedAs returns the names that inline code mentions and that fit a path such as "notes/" + name.
func (s *Step) mentionedAs(text string) (names []string) {
	before, rest, isOpen := strings.Cut(text, argv.Unknown)
	if !isOpen {
		return nil
	}
	after := text[strings.LastIndex(text, argv.Unknown)+len(argv.Unknown):]
	for _, name := range (guesser{step: s}).texts(s.Command.ShellDir, s.Action.Files.Candidates...) {
		switch {
		case strings.HasPrefix(name, before) && strings.HasSuffix(name, after):
			names = append(names, name)
		case rest == after:
			names = append(names, before+name+after)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return s.Action.Kind == plan.Write && s.World.Stat(s.pathOf(name)).Size > maxMentionedSize
	})
}
