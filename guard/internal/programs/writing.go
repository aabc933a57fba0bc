package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// written follows the programs that replace the content of a file which they are given.
func written(command *plan.Command) []plan.Action {
	var parsed argv.Parsed
	var files plan.Files
	switch command.Name {
	case "tee", "sponge":
		parsed = argv.Syntax{Options: "a,append"}.Parse(command.Args)
		files.Paths = parsed.Operands
		files.Appends = parsed.Has("append")
	case "truncate":
		parsed = argv.Syntax{Options: "s,size= r,reference="}.Parse(command.Args)
		size, _ := parsed.Value("size")
		files.Paths = parsed.Operands
		files.Appends = strings.HasPrefix(size.Text, "+") || strings.HasPrefix(size.Text, ">")
		files.Empties = true
	case "dd":
		for _, word := range command.Args {
			if name, found := strings.CutPrefix(word.Text, "of="); found {
				files.Paths = []argv.Word{{Text: name}}
			}
			files.Empties = files.Empties || strings.HasPrefix(word.Text, "if=/dev/")
		}
	case "sort", "curl":
		parsed = argv.Syntax{Options: "o,output= k= t= H= d= X= u= A= e= F= T= w="}.Parse(command.Args)
		files.Paths = parsed.Values("output")
	case "wget":
		parsed = argv.Syntax{Options: "O,output-document="}.Parse(command.Args)
		files.Paths = parsed.Values("output-document")
	}
	files.Paths = slices.DeleteFunc(slices.Clone(files.Paths), func(word argv.Word) bool {
		return word.Text == "-" || strings.HasPrefix(word.Text, "/dev/")
	})
	return change(plan.Write, command, parsed, files)
}

// editedInPlace follows `sed -i` and `perl -i`, which put a new file in the place of each one that they are given.
func editedInPlace(command *plan.Command) []plan.Action {
	syntax := argv.Syntax{Options: "i,I,in-place? e,expression,script= f,file,script= l,line-length= follow-symlinks"}
	if command.Name == "perl" {
		syntax = argv.Syntax{Options: "i,in-place? e,E,script= I= M? m? F? x? C? D?", Leading: true}
	}
	// BSD's sed takes the suffix of the backup as a word of its own: -i ''.
	args := slices.DeleteFunc(slices.Clone(command.Args), func(word argv.Word) bool { return word.Text == "" })
	parsed := syntax.Parse(args)
	if !parsed.Has("in-place") {
		return nil
	}
	files := plan.Files{Paths: parsed.Operands, ReplacesLinks: !parsed.Has("follow-symlinks")}
	if !parsed.Has("script") && len(files.Paths) > 0 {
		files.Paths = files.Paths[1:]
	}
	return change(plan.Write, command, parsed, files)
}
