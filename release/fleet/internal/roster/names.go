package roster

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"guard/release/fleet/internal/api"
)

// ParseName reads a host, a login, login@host or a mail address. The result's Name is the same text.
func ParseName(name string) api.Identity {
	if isAddress(name) {
		return api.Identity{User: name}
	}
	return api.ParseName(name)
}

// isAddress tells ann@example.com from a login on a host, such as ann@laptop, ann@laptop.local or ann@10.0.0.1.
func isAddress(name string) bool {
	login, domain, _ := strings.Cut(canonical(name), "@")
	dot := strings.LastIndex(domain, ".")
	suffix := domain[dot+1:]
	private := []string{"local", "localdomain", "lan", "home", "internal", "corp", "intranet", "arpa"}
	return isName(name) && login != "" && dot > 0 && !strings.Contains(domain, "@") &&
		strings.ContainsFunc(suffix, unicode.IsLetter) && !slices.Contains(private, suffix)
}

func isName(cell string) bool {
	return cell != "" && len(cell) <= 255 && !strings.ContainsAny(cell, ",;\"|`<>") &&
		!strings.ContainsFunc(cell, isGap) && !strings.HasPrefix(cell, "@") && !strings.HasSuffix(cell, "@")
}

// isPlaceholder is true for what people write into a cell that has no value.
func isPlaceholder(cell string) bool {
	return slices.Contains([]string{"", "na", "none", "null", "tbd", "unknown", "unassigned"}, letters(cell))
}

// bareName takes the address out of "Ann Lee <ann@example.com>" and out of a link.
func bareName(cell string) string {
	person, address, found := strings.Cut(cell, "<")
	if found && strings.HasSuffix(address, ">") && !strings.Contains(person, "@") {
		cell = strings.TrimSuffix(address, ">")
	}
	return strings.TrimPrefix(cell, "mailto:")
}

// canonical is the same for all spellings of a login or a host. A machine reports without the domain of CORP\ann.
func canonical(name string) string {
	name = strings.TrimSuffix(name[strings.LastIndex(name, `\`)+1:], ".")
	// A status asks this for every machine, and folding is slow even where it changes nothing.
	if strings.ContainsFunc(name, func(char rune) bool { return char > unicode.MaxASCII }) {
		name = width.Fold.String(name)
	}
	return strings.ToLower(name)
}

func canonicalName(identity api.Identity) string { return canonicalIdentity(identity).Name() }

func canonicalIdentity(identity api.Identity) api.Identity {
	return api.Identity{Machine: canonical(identity.Machine), User: canonical(identity.User)}
}

// loginOf returns what stands before the @ of a mail address, and any other name as it is.
func loginOf(person string) string {
	login, _, _ := strings.Cut(person, "@")
	return login
}

// letters returns the letters and digits of a text, in lower case.
func letters(text string) string {
	isOther := func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, isOther), ""))
}

func isGap(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }

func oneLine(text string) string { return strings.Join(strings.FieldsFunc(text, isGap), " ") }
