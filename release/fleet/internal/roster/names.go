package roster

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var (
	// placeholders are what people write into a cell that has no value, in lower case and without punctuation.
	placeholders = []string{
		"", "na", "none", "null", "tbd", "tba", "unknown", "unassigned", "notassigned", "notyet",
		"pending", "ordered", "nolaptop", "yes", "no",
	}
	// localSuffixes end the names of hosts in a private network, and no mail domain.
	localSuffixes = []string{"local", "localdomain", "lan", "home", "internal", "corp", "intranet", "arpa"}
	// secondLevels stand between an organisation and its country, as in example.co.jp.
	secondLevels = []string{"ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"}
)

// letters returns the letters and digits of a text, in lower case.
func letters(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, text)
}

func isPlaceholder(cell string) bool { return slices.Contains(placeholders, letters(cell)) }

func isNoName(cell string) bool {
	return len(cell) > 255 || strings.ContainsAny(cell, ",;\"|`<>") || strings.ContainsFunc(cell, isGap)
}

func isName(cell string) bool { return !isPlaceholder(cell) && !isNoName(cell) }

// holdsNoName is true for a cell such as "Ann Lee", and false for "Ann Lee <ann@example.com>".
func holdsNoName(cell string) bool { return isNoName(bareName(cell)) }

func isGap(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }

func oneLine(text string) string { return strings.Join(strings.FieldsFunc(text, isGap), " ") }

// bareName takes a name out of Markdown's lists and backticks, and an address out of a link or
// "Ann Lee <ann@example.com>". It also narrows the full-width letters that a Japanese keyboard types.
func bareName(cell string) string {
	cell = withoutBullet(width.Fold.String(cell))
	_, address, found := strings.Cut(cell, "<")
	if found && strings.HasSuffix(address, ">") {
		cell = strings.TrimSuffix(address, ">")
	}
	_, address, found = strings.Cut(cell, "mailto:")
	if found {
		// Slack puts the link's text after a bar.
		address, _, _ = strings.Cut(address, "|")
		cell = strings.TrimSuffix(address, ")")
	}
	return strings.Trim(cell, "`")
}

// withoutBullet drops the "- " or "1. " before an item of a list.
func withoutBullet(cell string) string {
	bullet, item, found := strings.Cut(cell, " ")
	afterNumber := strings.TrimLeft(bullet, "0123456789")
	if found && slices.Contains([]string{"-", "*", "•", ".", ")"}, afterNumber) {
		return strings.TrimSpace(item)
	}
	return cell
}

// withoutDomain drops what Windows puts first in CORP\ann, since a machine reports without it.
func withoutDomain(name string) string { return name[strings.LastIndex(name, `\`)+1:] }

// loginOf returns what stands before the @ of a mail address, and any other name as it is.
func loginOf(person string) string {
	login, _, _ := strings.Cut(person, "@")
	return login
}

// mailDomain returns the domain of a name that may be a mail address, or else "".
func mailDomain(name string) string {
	login, domain, _ := strings.Cut(strings.ToLower(name), "@")
	dot := strings.LastIndex(domain, ".")
	suffix := domain[dot+1:]
	if login == "" || dot < 1 || isNoName(name) || strings.Contains(domain, "@") ||
		!strings.ContainsFunc(suffix, unicode.IsLetter) || slices.Contains(localSuffixes, suffix) {
		return ""
	}
	return domain
}

// isOrganisation is true for example.com and example.co.jp, and false for a host such as web.example.com.
func isOrganisation(domain string) bool {
	labels := strings.Split(domain, ".")
	return len(labels) == 2 || len(labels) == 3 && slices.Contains(secondLevels, labels[1])
}
