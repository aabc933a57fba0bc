package journal

import (
	"slices"
	"strings"
)

// wrappers are followed by another program.
var wrappers = []string{
	"sudo", "doas", "env", "time", "timeout", "nice", "nohup", "command", "exec", "xargs", "npx", "bunx", "uvx",
}

// wellKnownPrograms are taken for the program even after a wrapper's option, as in `sudo -E git`.
var wellKnownPrograms = []string{"git", "rm", "npm", "make", "docker", "terraform", "wrangler", "prisma"}

// fileTools take files, and in git's case branches, as their operands.
var fileTools = []string{
	"git", "rm", "rmdir", "unlink", "shred", "find", "mv", "cp", "ln", "truncate", "cat", "head", "tail", "less",
	"Remove-Item", "del", "rd",
}

// actions are the subcommands that rules are usually about.
var actions = []string{
	"apply", "delete", "deploy", "destroy", "down", "drain", "drop", "flush", "flushall", "flushdb", "prune",
	"publish", "purge", "push", "rb", "remove", "reset", "rm", "rollback", "sync", "truncate", "uninstall",
	"unpublish", "up", "upload", "wipe", "migrate:fresh", "db:drop", "db:reset",
}

// knownWords are values, further subcommands and one-dash options that are nobody's secret.
var knownWords = []string{
	"0", "1", "true", "false", "yes", "no", "on", "off", "none", ".", "*",
	"prod", "production", "staging", "dev", "development", "preview", "test", "local", "latest", "public",
	"origin", "main", "master", "all",
	"run", "exec", "create", "release", "build", "compose", "volume", "system", "namespace", "pod", "pvc",
	"instances", "s3", "ec2", "db", "database", "schema", "table",
	"auto-approve", "var", "var-file", "target", "chdir", "name", "type", "path", "recurse", "force",
}

func isKnown(text string) bool {
	text = strings.ToLower(text)
	return slices.Contains(knownWords, text) || slices.Contains(actions, text)
}

// isSecretName reports whether a word announces a secret. What follows it is masked even if it is a known word.
func isSecretName(word string) bool {
	isSeparator := func(char rune) bool { return !strings.ContainsRune(lowerCase, char) }
	parts := strings.FieldsFunc(strings.ToLower(word), isSeparator)
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	for _, ending := range []string{"token", "secret", "password", "passwd", "passphrase", "credentials", "key"} {
		if strings.HasSuffix(last, ending) {
			return true
		}
	}
	return slices.Contains([]string{"pass", "pwd", "pat", "auth", "login", "otp", "pin"}, last)
}

// takesFreeText knows the options of fileTools whose value is no file: a message, a setting or a push option.
func takesFreeText(program, option string) bool {
	if program != "git" || !isOption(option) {
		return false
	}
	if strings.HasPrefix(option, "--") {
		return slices.Contains([]string{"--message", "--push-option", "--trailer", "--author", "--config"}, option)
	}
	// In a bundle such as -am, the last letter takes the value.
	return strings.ContainsAny(option[len(option)-1:], "mco")
}
