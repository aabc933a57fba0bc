package journal

import (
	"path"
	"strings"
)

// splitWords splits a command at the blanks outside quotes and parentheses, and keeps each word as written.
// It stops at a comment or a line break, which a here-document follows, and then reports that there is more.
//
// It is no shell parser, because the command may be cut off, or be written for another shell.
func splitWords(command string) (words []string, hasMore bool) {
	command = strings.ReplaceAll(command, "\\\r\n", " ")
	command = strings.ReplaceAll(command, "\\\n", " ")
	rest := strings.TrimSpace(command)
	for rest != "" {
		if rest[0] == '#' || rest[0] == '\n' {
			return words, true
		}
		length := wordLength(rest)
		words = append(words, rest[:length])
		rest = strings.TrimLeft(rest[length:], " \t\r")
	}
	return words, false
}

func wordLength(text string) int {
	var quote byte // The quote that is open, or 0.
	escapes := true
	depth := 0
	for i := 0; i < len(text); i++ {
		char := text[i]
		switch {
		case char == '\\' && escapes:
			i++
		case quote != 0:
			if char == quote {
				quote, escapes = 0, true
			}
		case char == '\'':
			// A backslash is an escape in $'…', but not in '…'.
			quote, escapes = char, i > 0 && text[i-1] == '$'
		case char == '"' || char == '`':
			quote = char
		case char == '(':
			depth++
		case char == ')':
			depth--
		case depth <= 0 && strings.IndexByte(" \t\r\n", char) >= 0:
			return i
		}
	}
	return len(text)
}

func unquoted(word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(word, `"`, ""), "'", "")
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

func isRedirection(word string) bool {
	return strings.ContainsAny(word, "<>") && strings.Trim(word, "<>&12") == ""
}

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

func consistsOf(text, allowed string) bool { return text != "" && strings.Trim(text, allowed) == "" }

func isLetters(text string) bool { return consistsOf(text, lowerCase+upperCase) }

// isVariable recognises $NAME, "$NAME" and ${NAME}, which name a value without showing it.
func isVariable(word string) bool {
	name, found := strings.CutPrefix(strings.Trim(word, `"`), "$")
	return found && consistsOf(strings.Trim(name, "{}"), upperCase+"_")
}

// isName recognises the name of an option or a variable.
func isName(text string) bool {
	return consistsOf(text, lowerCase+upperCase+digits+"_-.") && hasOnlyPlainWords(text)
}

// isSubcommand recognises words such as "pages" and "db:migrate".
func isSubcommand(text string) bool {
	return consistsOf(text, lowerCase+"-:") && hasOnlyPlainWords(text)
}

// isLowerCaseFile is for a program that guard does not know, where only a word like scripts/judge.py is surely a file.
func isLowerCaseFile(text string) bool {
	const longestExtension = len(".sqlite")
	extension := path.Ext(text)
	hasExtension := len(extension) <= longestExtension && consistsOf(extension, lowerCase+".")
	hasFolder := strings.HasPrefix(text, "./") || strings.HasPrefix(text, "/") || strings.HasSuffix(text, "/*")
	return (hasExtension || hasFolder) && consistsOf(text, lowerCase+digits+"./_-*") && hasOnlyPlainWords(text)
}

// isPlainPath recognises a file, a glob, a branch or a revision.
func isPlainPath(text string) bool {
	// Apart from these two uses, an @ follows a login.
	text = strings.ReplaceAll(strings.TrimPrefix(text, "git@"), "@{", "{")
	return !strings.ContainsAny(text, "@=`(\n") && hasOnlyPlainWords(text)
}

// hasOnlyPlainWords reports whether no part of a text looks generated, as a key or a token does.
func hasOnlyPlainWords(text string) bool {
	isSeparator := func(char rune) bool { return !strings.ContainsRune(lowerCase+upperCase+digits, char) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if !isPlainWord(word) {
			return false
		}
	}
	return true
}

// isPlainWord accepts "news", "UserList", "sqlite3", "20240131" and a short commit id.
func isPlainWord(word string) bool {
	const longestWord, longestID, longestSuffix = 16, 8, 3
	if len(word) <= longestID && consistsOf(word, digits+"abcdef") {
		return true
	}
	letters := strings.TrimRight(word, digits)
	return len(word)-len(letters) <= longestSuffix && len(letters) <= longestWord && isLetters(letters)
}
