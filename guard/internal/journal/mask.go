package journal

import "regexp"

// Mask replaces the obvious secrets in a command with asterisks.
func Mask(text string) string {
	const (
		value  = `(?:"[^"]*"?|'[^']*'?|[^\s'"]+)`
		secret = `(?:token|secret|passw(?:or)?d|pwd|pass\b|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|_key\b|credential|_auth\b|otp\b)`
	)
	if text == "" {
		return ""
	}
	for _, pattern := range []string{
		`(?i)(authorization:\s*(?:\w+\s+)?|bearer\s+|x-[\w-]*(?:key|token):\s*)[^\s'"]+()`,
		`(?i)(` + secret + `[\w-]*(?:=|"\s*:\s*))` + value + `()`,
		`(?i)(--[\w-]*` + secret + `[\w-]*\s+)` + value + `()`,
		`(?i)(cookie:\s*)[^'"\n]+()`,
		`(?i)(\bset\s+[\w.-]*` + secret + `[\w-]*\s+)` + value + `()`,
		`(://[^\s/:@]*:)[^\s/]+(@)`,
		`(https?://)[^\s/:@]{16,}(@)`,
		`(\b(?:mysql\w*|mariadb\S*)\s(?:.*\s)?-p|\bredis-cli\s(?:.*\s)?-a\s+|\bsshpass\s+-p\s*|` +
			`\b(?:twine|login|publish)\s(?:.*\s)?-p\s*|\bvercel\s(?:.*\s)?-t\s+|\bnuget\s(?:.*\s)?-k\s+|\s(?:-u|--user)\s+[^\s:]+:)` + value + `()`,
		`()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abprs]-|npm_|pypi-|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}()`,
		`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*()`,
	} {
		text = regexp.MustCompile(pattern).ReplaceAllString(text, "${1}***${2}")
	}
	return text
}
