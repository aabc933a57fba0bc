package world

import (
	"cmp"
	"strings"
	"time"

	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world/kubeconfig"
	"guard/internal/git"
)

// This file looks up what the conditions of rules ask for. Each answer is nil when it is unknown.

// Context is what an example or a transcript states about its surroundings. An empty field is unknown.
type Context struct {
	Branch      string
	Remote      string
	KubeContext string
	// Date is today if it is empty.
	Date string
	// FilesAreNew says that the files which a call writes do not exist yet.
	FilesAreNew bool
}

func stated(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func (w *Assumed) Branch(string) []string  { return stated(w.session.Assumed.Branch) }
func (w *Assumed) Remotes(string) []string { return stated(ShortAddress(w.session.Assumed.Remote)) }
func (w *Assumed) Getenv(string) string    { return "" }

func (w *Assumed) Kubeconfig([]string) kubeconfig.Config {
	return kubeconfig.Config{CurrentContext: w.session.Assumed.KubeContext}
}

func (w *Assumed) Account() []string { return w.session.account() }
func (w *Assumed) Today() string     { return cmp.Or(w.session.Assumed.Date, Today()) }

// Today is the day in UTC, since a variable could move the local one.
func Today() string { return time.Now().UTC().Format(time.DateOnly) }

func (w *Live) Today() string { return Today() }

func (w *Live) Account() []string { return w.session.account() }

func (s *Session) account() []string {
	if s.Account == nil {
		return nil
	}
	return stated(s.Account())
}

func (w *Live) Getenv(name string) string {
	if w.session.Getenv == nil {
		return ""
	}
	return w.session.Getenv(name)
}

func (w *Live) Branch(gitDir string) []string {
	head, isRead := w.ReadFile(paths.Join(gitDir, "HEAD"), maxGitFile)
	name, isOnBranch := strings.CutPrefix(strings.TrimSpace(head), "ref: refs/heads/")
	switch {
	case !isRead:
		return nil
	case !isOnBranch:
		return []string{}
	case name == ".invalid":
		// A repository in the reftable format keeps the name elsewhere.
		return stated(w.git.In(git.Invocation{Dir: gitDir, Root: gitDir}).CurrentBranch())
	}
	return []string{name}
}

func (w *Live) Remotes(gitDir string) []string {
	if !w.Stat(paths.Join(gitDir, "HEAD")).Exists() {
		return nil
	}
	repository := w.git.In(git.Invocation{Dir: gitDir, Root: gitDir, Options: []string{"--git-dir=" + gitDir}})
	urls, err := repository.RemoteURLs()
	if err != nil {
		return nil
	}
	addresses := []string{}
	for _, url := range urls {
		addresses = append(addresses, ShortAddress(url))
	}
	return addresses
}

// ShortAddress gives the spellings of a repository's address one form: host/owner/name, in lower case.
func ShortAddress(address string) string {
	_, afterScheme, hasScheme := strings.Cut(address, "://")
	if hasScheme {
		address = afterScheme
	}
	host, rest, _ := strings.Cut(address, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	// After the colon comes a port in a URL, and the owner in git@host:owner/name.
	host, afterColon, hasColon := strings.Cut(host, ":")
	if hasColon && !hasScheme {
		rest = strings.TrimPrefix(afterColon+"/"+rest, "/")
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(host+"/"+rest, "/"), ".git"))
}

func (w *Live) Kubeconfig(files []string) kubeconfig.Config {
	const maxKubeconfig = 8 << 20
	list := strings.Join(files, "\n")
	config, known := w.kubeconfigs[list]
	if !known {
		for _, file := range files {
			text, _ := w.ReadFile(file, maxKubeconfig)
			config.Add(text)
		}
		w.kubeconfigs[list] = config
	}
	return config
}
