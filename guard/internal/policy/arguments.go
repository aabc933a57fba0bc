package policy

import (
	"strings"

	"guard/guard/internal/argv"
)

func isOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// hasArgument finds an argument that a rule names, in any of its spellings.
func hasArgument(args []argv.Word, wanted string) bool {
	if !isOption(wanted) {
		return hasValue(args, wanted)
	}
	return hasOption(args, wanted) || hasEachLetter(args, wanted)
}

// hasValue finds "prod" as an argument of its own, and in --env=prod.
func hasValue(args []argv.Word, wanted string) bool {
	for _, arg := range args {
		name, attached, isAttached := strings.Cut(arg.Text, "=")
		if wildcard(wanted, arg.Text) || isAttached && isOption(name) && wildcard(wanted, attached) {
			return true
		}
	}
	return false
}

// hasOption finds "--env" with any value. It finds "--env=prod" and "--env prod" in either form.
func hasOption(args []argv.Word, wanted string) bool {
	wantedName, wantedValue := wanted, ""
	separator := strings.IndexAny(wanted, "= ")
	wantsValue := separator >= 0
	if wantsValue {
		wantedName, wantedValue = wanted[:separator], wanted[separator+1:]
	}
	for i, arg := range args {
		name, _, _ := strings.Cut(arg.Text, "=")
		if !wildcard(wantedName, name) && !inBundle(wantedName, arg.Text) {
			continue
		}
		value, isGiven := optionValue(args, i)
		if !wantsValue || isGiven && wildcard(wantedValue, value) {
			return true
		}
	}
	return false
}

// optionValue returns what follows an option's "=", or else the next argument.
func optionValue(args []argv.Word, position int) (value string, isGiven bool) {
	_, value, isGiven = strings.Cut(args[position].Text, "=")
	if !isGiven && position+1 < len(args) {
		return args[position+1].Text, true
	}
	return value, isGiven
}

// hasEachLetter finds "-rf" written as -fr or as -r -f. A longer word, such as -name, is one option.
func hasEachLetter(args []argv.Word, wanted string) bool {
	const longestBundle = len("xdf")
	letters := wanted[1:]
	if len(letters) < 2 || len(letters) > longestBundle {
		return false
	}
	for _, letter := range []byte(letters) {
		if !isLetter(letter) || !hasOption(args, "-"+string(letter)) {
			return false
		}
	}
	return true
}

// inBundle finds -f in -rf, and -n in -n20.
func inBundle(option, text string) bool {
	if len(option) != len("-f") || !isOption(text) {
		return false
	}
	for _, char := range []byte(text[1:]) {
		if char == option[1] {
			return true
		}
		if !isLetter(char) {
			break
		}
	}
	return false
}

func isLetter(char byte) bool { return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' }
