package shell

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

const (
	// maxValue is the longest value that is remembered; `a=$a$a` doubles quickly.
	maxValue = 64 << 10
	// maxVariables bounds the copy that each assignment makes. Further names stay unknown.
	maxVariables     = 200
	maxExportedFiles = 8
)

// Shell state that is kept as variables, under names that no script can assign.
const (
	// Arguments holds $1 and onward.
	Arguments = "@"
	dirStack  = "-dirs"
	// scriptPath is $0.
	scriptPath = "0"
	// targetOfCd holds the target of the last cd, while a variable in it leaves the folder unknown.
	targetOfCd = "-cd"
	// existsPrefix and a path name a variable that is set where a test has found that path.
	existsPrefix = "-exists "
	// anyMayBeSet is set once no variable can be taken for empty: after `source`, or under `set -u`.
	anyMayBeSet = "-any"
	// exportsAll is "on" under `set -a`.
	exportsAll = "-allexport"
	// exportedFiles holds the text of each plan.EnvFile that the line has exported, the latest first.
	exportedFiles = "-envfiles"
)

// sourcePath is the variable in which bash names the file that it is reading.
const sourcePath = "BASH_SOURCE"

// Variables are those that the line sets. One that is absent comes from the agent's environment, and is unknown.
// The list is sorted by name and never changed in place, so that states can share it.
type Variables []*variable

type variable struct {
	name string
	// value has one element for a plain variable, and none for one that is unset.
	value    []argv.Word
	exported bool
	// isSourced is set for one that a .env file has assigned.
	isSourced bool
}

func (v Variables) search(name string) (position int, found bool) {
	return slices.BinarySearchFunc(v, name, func(entry *variable, name string) int {
		return strings.Compare(entry.name, name)
	})
}

func (v Variables) find(name string) *variable {
	position, found := v.search(name)
	if !found {
		return nil
	}
	return v[position]
}

func (v Variables) put(entry *variable) Variables {
	position, found := v.search(entry.name)
	if found {
		changed := slices.Clone(v)
		changed[position] = entry
		return changed
	}
	if len(v) >= maxVariables {
		return v
	}
	return slices.Concat(v[:position], Variables{entry}, v[position:])
}

// Elements returns the elements of an array, or the one value of a plain variable.
func (v Variables) Elements(name string) []argv.Word {
	entry := v.find(name)
	if entry == nil {
		return argv.UnknownWords()
	}
	return entry.value
}

// IsInherited reports whether the line has done nothing that could give a variable a value.
func (v Variables) IsInherited(name string) bool {
	return v.find(name) == nil && v.find(anyMayBeSet) == nil && len(v) < maxVariables
}

// MayBeLoaded reports whether the line has not set a variable by name, and yet it is not taken for empty.
func (v Variables) MayBeLoaded(name string) bool {
	return v.find(name) == nil && v.find(anyMayBeSet) != nil && len(v) < maxVariables
}

// Lacks reports whether the line has not set a variable.
func (v Variables) Lacks(name string) bool { return v.find(name) == nil }

// TrustAll returns the variables for a shell in which none is taken for empty any more.
func (v Variables) TrustAll() Variables { return v.Forget(anyMayBeSet) }

// Text returns a variable's value, or argv.Unknown.
func (v Variables) Text(name string) string {
	value := v.Elements(name)
	if len(value) == 0 {
		return ""
	}
	return value[0].Text
}

// Set returns the variables with a new value for one. Without a value it is unset.
func (v Variables) Set(name string, value ...argv.Word) Variables {
	old := v.find(name)
	return v.put(&variable{name: name, value: value, exported: old != nil && old.exported && len(value) > 0})
}

// Forget returns the variables with one set to an unknown value.
func (v Variables) Forget(name string) Variables { return v.Set(name, argv.UnknownWords()...) }

// Export returns the variables with one passed on to the programs that the shell starts.
func (v Variables) Export(name string) Variables {
	old := v.find(name)
	if old == nil || old.exported {
		return v
	}
	exported := *old
	exported.exported = true
	return v.put(&exported)
}

// ExportFile returns the variables after `export $(cat .env)`, which can set any. Another word changes nothing.
func (v Variables) ExportFile(word argv.Word) Variables {
	if _, isEnvFile := plan.EnvFileIn(word.Text); !isEnvFile {
		return v
	}
	words := []argv.Word{word}
	if earlier := v.find(exportedFiles); earlier != nil {
		words = append(words, earlier.value[:min(len(earlier.value), maxExportedFiles)]...)
	}
	return v.Set(exportedFiles, words...).TrustAll()
}

// ExportAll returns the variables for a shell that exports each one that it assigns from now on, or no longer does.
func (v Variables) ExportAll(isOn bool) Variables {
	if !isOn {
		return v.Restore(exportsAll, nil)
	}
	return v.Set(exportsAll, argv.Word{Text: "on"})
}

// Restore returns the variables with one as it was in an earlier state.
func (v Variables) Restore(name string, earlier Variables) Variables {
	if old := earlier.find(name); old != nil {
		return v.put(old)
	}
	return slices.DeleteFunc(slices.Clone(v), func(entry *variable) bool { return entry.name == name })
}

// inherited returns what a new shell starts with. It needs HOME for `~`, and has it from the agent's environment.
func (v Variables) inherited() Variables {
	return slices.DeleteFunc(slices.Clone(v), func(entry *variable) bool {
		isState := entry.name == anyMayBeSet || entry.name == exportedFiles
		return !entry.exported && !entry.isUnset() && entry.name != "HOME" && !isState
	})
}

func (e *variable) isUnset() bool { return len(e.value) == 0 && argv.IsVariableName(e.name) }

// passTo gives a command its environment.
func (v Variables) passTo(command *plan.Command) {
	command.Env, command.Unset, command.EnvFiles = nil, nil, nil
	for _, entry := range v {
		switch {
		case entry.exported && len(entry.value) == 1:
			command.Env = append(command.Env, entry.name+"="+entry.value[0].Text)
		case entry.isUnset():
			// It must not be taken from the agent's environment.
			command.Env = append(command.Env, entry.name+"=")
			command.Unset = append(command.Unset, entry.name)
		case entry.name == exportedFiles:
			for _, word := range entry.value {
				if file, isEnvFile := plan.EnvFileIn(word.Text); isEnvFile {
					command.EnvFiles = append(command.EnvFiles, file)
				}
			}
		}
	}
}

// merge joins the variables of two ways. One on which they disagree is unknown.
func (v Variables) merge(other Variables) Variables {
	if slices.Equal(v, other) {
		return v
	}
	merged := make(Variables, 0, len(v))
	for _, entry := range v {
		merged = append(merged, entry.merge(other.find(entry.name), v))
	}
	for _, entry := range other {
		if v.find(entry.name) == nil {
			merged = merged.put(entry.merge(nil, other))
		}
	}
	return merged
}

// merge joins a variable with its like on another way, if there is one. own are the variables on its own way.
func (e *variable) merge(other *variable, own Variables) *variable {
	// In `cd $folder; ls`, the way on which the cd fails meets the one on which it succeeds, and the target
	// still counts. So does a file that is exported if it exists.
	if other != nil && e.equal(other) || other == nil && (e.name == targetOfCd || e.name == exportedFiles) {
		return e
	}
	exported := e.exported || other != nil && other.exported
	merged := &variable{name: e.name, value: argv.UnknownWords(), exported: exported}
	if other == nil && e.isSourced && own.Lacks(exportedFiles) {
		// After `[ -f .env ] && source .env`, that is the only file with a say, and the name tells where to look.
		merged.value, merged.isSourced = argv.Words(argv.Loaded(e.name)), true
	}
	return merged
}

func (e *variable) equal(other *variable) bool {
	return e == other || e.name == other.name && e.exported == other.exported && slices.Equal(e.value, other.value)
}

// Assign returns the state after an assignment. Only one that is written on the line can be the override.
func (s State) Assign(name, value string) State {
	if value == "1" && !s.Origin.InFile() {
		s.Origin.Line.SetToOne[name] = true
	}
	if len(value) > maxValue {
		value = argv.Unknown
	}
	s.Variables = s.Variables.Set(name, argv.Word{Text: value})
	if s.Origin.InFile() {
		s.Origin.Line.NoteUnseen(value)
		// The entry is new, so no other state has it yet. There is none past maxVariables.
		if entry := s.Variables.find(name); entry != nil {
			entry.isSourced = plan.IsEnvFile(s.Origin.Script.File)
		}
	}
	if s.Variables.Text(exportsAll) == "on" {
		s.Variables = s.Variables.Export(name)
	}
	return s
}
