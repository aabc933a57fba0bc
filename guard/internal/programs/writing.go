package programs

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
)

// writers are the programs that write whole files. Among the options, "output" names a file and "append" adds to it.
var writers = []program{
	{names: "touch", options: "d,date= r,reference= t=", creates: world.Regular, complete: always},
	{names: "mkdir", options: "m,mode=", creates: world.Folder, complete: always},
	{names: "tee", options: "a,append", filters: always, changes: inputWritten, complete: always},
	{names: "sponge", options: "a,append", changes: inputWritten},
	{names: "truncate", options: "s,size= r,reference=", prints: nothing, changes: truncated, complete: always},
	{names: "dd", reads: ddInput, changes: ddOutput, does: []operation{{does: ErasesDevice, finds: ddDevice}}},
	{
		names: "sort", options: "o,output= k= t= T= S=", reads: operands, shows: always, filters: always,
		prints: allNames, changes: outputOption, complete: always,
	},
	{
		names: "uniq", options: "f,skip-fields= s,skip-chars= w,check-chars=", reads: firstOperand, shows: always,
		filters: always, prints: allNames, changes: secondOperand, complete: always,
	},
	{
		names: "base64", options: "o,output= w,wrap=", reads: operands, shows: always, changes: outputOption,
		complete: always,
	},
	{names: "tree", options: "o,output= L= I= P=", changes: outputOption, complete: always},
	{names: "pandoc", options: "o,output= f= t= r= w= V= M= c= H= B= A= F= L= d=", changes: outputOption},
	{names: "iconv", options: "o,output= f= t=", changes: outputOption},
	// A download that is resumed only adds to its file.
	{names: "wget", options: "O,output-document,output= c,continue,append", changes: outputOption},
	{names: "curl", options: curlOptions, changes: downloaded},
	{names: "tar gtar bsdtar", options: tarOptions, normalize: spellOutTarOptions, changes: archived},
	{names: "openssl", changes: opensslOutput},
	{names: "ssh-keygen", options: "f= t= b= C= N= P= F= R= E= m=", changes: keyPair},
}

// write returns the writing of some files, without those that stand for a stream or a device.
func write(command *plan.Command, files plan.Files) []plan.Action {
	files.Paths = slices.DeleteFunc(slices.Clone(files.Paths), func(word argv.Word) bool {
		return word.Text == "-" || strings.HasPrefix(word.Text, "/dev/")
	})
	files.Appends = files.Appends || command.Parsed.Has("append")
	return change(plan.Write, command, files)
}

func outputOption(command *plan.Command) []plan.Action {
	return write(command, plan.Files{Paths: command.Parsed.Values("output")})
}

func secondOperand(command *plan.Command) []plan.Action {
	if len(operands(command)) != 2 {
		return nil
	}
	return write(command, plan.Files{Paths: operands(command)[1:]})
}

func inputWritten(command *plan.Command) []plan.Action {
	return write(command, plan.Files{Paths: operands(command), FromInput: true})
}

func truncated(command *plan.Command) []plan.Action {
	size, _ := command.Parsed.Value("size")
	grows := strings.HasPrefix(size.Text, "+") || strings.HasPrefix(size.Text, ">")
	return write(command, plan.Files{Paths: operands(command), Appends: grows, Empties: !grows})
}

// ddOperand returns the value of the last operand with a prefix such as "of=", as a list of one or none.
func ddOperand(command *plan.Command, prefix string) (value []argv.Word) {
	for _, word := range command.Args {
		if text, found := strings.CutPrefix(word.Text, prefix); found {
			value = argv.Words(text)
		}
	}
	return value
}

func ddInput(command *plan.Command) []argv.Word { return ddOperand(command, "if=") }

func ddOutput(command *plan.Command) []plan.Action {
	return write(command, plan.Files{Paths: ddOperand(command, "of="), Empties: ddOperand(command, "if=/dev/") != nil})
}

const curlOptions = "o,output= O,remote-name,remote-name-all output-dir= C,continue-at,append= H,header= d,data= " +
	"data-raw= data-binary= X,request= u,user= A,user-agent= e,referer= F,form= T,upload-file= w,write-out= " +
	"x,proxy= b,cookie= c,cookie-jar= D,dump-header= m,max-time= K,config= r,range= retry= connect-timeout="

// downloaded follows curl, whose -O names a file as the last part of its URL.
func downloaded(command *plan.Command) []plan.Action {
	parsed := command.Parsed
	files := parsed.Values("output")
	// With -J the server names the file.
	if parsed.Has("remote-name-all") && !parsed.Has("J", "remote-header-name", "no-clobber") {
		for _, url := range parsed.Operands {
			address, _, _ := strings.Cut(strings.ReplaceAll(url.Text, "#", "?"), "?")
			_, rest, isURL := strings.Cut(address, "://")
			if folder, name := path.Split(rest); isURL && folder != "" && name != "" {
				files = append(files, argv.Word{Text: name})
			}
		}
	}
	if folder, isGiven := parsed.Value("output-dir"); isGiven {
		for i, file := range files {
			files[i].Text = path.Join(folder.Text, file.Text)
		}
	}
	return write(command, plan.Files{Paths: files, Regenerates: !parsed.Has("output")})
}

// opensslOutput reads options that are whole words after one dash.
func opensslOutput(command *plan.Command) []plan.Action {
	var files plan.Files
	for i := 1; i < len(command.Args); i++ {
		if option := command.Args[i-1].Text; option == "-out" || option == "-keyout" {
			files.Paths = append(files.Paths, command.Args[i])
		}
	}
	return write(command, files)
}

func keyPair(command *plan.Command) []plan.Action {
	key, isNamed := command.Parsed.Value("f")
	if !isNamed || command.Parsed.Has("l", "y", "e", "F") {
		return nil
	}
	// It asks before it overwrites a key.
	return write(command, plan.Files{Paths: []argv.Word{key, {Text: key.Text + ".pub"}}, IsUpperBound: true})
}

const tarOptions = "c,create r,u,update,append f,file= C,directory= T,files-from= X,exclude-from= I= b= g= exclude="

// spellOutTarOptions reads the old style, `tar czf a.tgz`, whose first word is options without a dash.
func spellOutTarOptions(command *plan.Command) {
	if len(command.Args) == 0 || !command.Args[0].Known() || strings.HasPrefix(command.Args[0].Text, "-") {
		return
	}
	var args []argv.Word
	rest := command.Args[1:]
	for _, letter := range command.Args[0].Text {
		args = append(args, argv.Word{Text: "-" + string(letter)})
		if strings.ContainsRune("fCTXIbg", letter) && len(rest) > 0 {
			args, rest = append(args, rest[0]), rest[1:]
		}
	}
	command.Parsed = argv.Syntax{Options: tarOptions}.Parse(append(args, rest...))
}

// archived follows the making of an archive. What one holds is unknown, so its extraction is left to a checkpoint.
func archived(command *plan.Command) []plan.Action {
	if !command.Parsed.Has("create", "append") {
		return nil
	}
	return write(command, plan.Files{Paths: command.Parsed.Values("file"), Regenerates: true})
}
