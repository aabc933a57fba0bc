package reader

import (
	"regexp"
	"strings"
)

// fromPowerShell respells the PowerShell that has a direct equivalent in bash,
// which covers plain calls of programs. The rest fails to parse, and passes.
func fromPowerShell(source string) string {
	source = strings.NewReplacer(`\`, "/", "`", `\`, "$env:USERPROFILE", "$HOME").Replace(source)
	if strings.Contains(source, "$") {
		source = regexp.MustCompile(`(?im)(^|;)\s*\$(?:env:)?(\w+)\s*=\s*`).ReplaceAllString(source, "$1$2=")
		source = regexp.MustCompile(`(?i)\$env:`).ReplaceAllString(source, "$$")
	}
	if strings.Contains(source, "& ") {
		source = regexp.MustCompile(`(?m)(^|;|&&)\s*& `).ReplaceAllString(source, "$1")
	}
	return source
}
