// Package authoring serves the people who write rules: it describes the policy in force (`guard rules`), tests it
// against its examples and the project's documents (`guard test`), and drafts a first one (`guard init`).
package authoring

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard/internal/judge"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/world"
)

// Policy describes what is in force in a folder.
type Policy struct {
	Override      string `json:"override"`
	StrictCommits bool   `json:"strict_commits"`
	// AskOnOverride is set when each override is put to the person.
	AskOnOverride bool `json:"ask_on_override"`
	// Protect holds the patterns that add to the database files.
	Protect []string   `json:"protect"`
	Keep    KeepLimits `json:"keep"`
	// Rebuildable holds the patterns of folders of which no copy is kept.
	Rebuildable []string `json:"rebuildable"`
	// NeverKeep holds the patterns of files that must not be copied.
	NeverKeep []string `json:"never_keep"`
	Layers    []Layer  `json:"layers"`
	// Rules are in force, the strictest tier first. Disabled and Ended ones are not.
	Rules    []Rule `json:"rules"`
	Disabled []Rule `json:"disabled"`
	Ended    []Rule `json:"ended,omitempty"`
	// Exceptions say for whom and for how long some of those hold.
	Exceptions []Exception `json:"exceptions,omitempty"`
	// Lifted lists what the user's and the project's layers lift of the rules before them.
	Lifted []Lift `json:"lifted"`
	// Problems are why a layer is skipped, and Notices the mistakes that skip none. Each starts with file:line.
	Problems []string `json:"problems"`
	Notices  []string `json:"notices"`
	// Diagnostics are those of the files, in parts.
	Diagnostics []Diagnostic `json:"-"`
	// TeamHash is the SHA-256 of the team layer's file, or "" without one.
	TeamHash string `json:"team_hash,omitempty"`
	// ReportCommands says that the team's policy has masked commands sent to the fleet.
	ReportCommands bool `json:"report_commands,omitempty"`
}

// KeepLimits says whether guard keeps copies for undo, and how much for one call and in all.
type KeepLimits struct {
	Off        bool  `json:"off"`
	CallBytes  int64 `json:"call_bytes"`
	CallFiles  int   `json:"call_files"`
	StoreBytes int64 `json:"store_bytes"`
	Days       int   `json:"days"`
}

func (k KeepLimits) String() string {
	if k.Off {
		return "off"
	}
	return fmt.Sprintf("%s and %d files for a call; %s and %d days in all",
		policy.SizeText(k.CallBytes), k.CallFiles, policy.SizeText(k.StoreBytes), k.Days)
}

// Diagnostic is something wrong in a policy file.
type Diagnostic = policy.Diagnostic

// Layer is one source of rules. Those that come with guard have no File.
type Layer struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

// Rule describes one rule.
type Rule struct {
	ID         string `json:"id"`
	Tier       string `json:"tier"`
	Layer      string `json:"layer"`
	Reason     string `json:"reason"`
	Required   bool   `json:"required,omitempty"`
	DisabledBy string `json:"disabled_by,omitempty"`
	// File is "" for a rule that comes with guard.
	File    string   `json:"file,omitempty"`
	Instead string   `json:"instead,omitempty"`
	Stops   []string `json:"stops,omitempty"`
	Passes  []string `json:"passes,omitempty"`
	// About is empty for a rule that is written in Go.
	About Subjects `json:"about,omitempty"`
}

// Subjects are those of the keys command, writes, reads and tool that a declared rule uses.
type Subjects []string

// MarshalText gives the form that `guard rules --json` prints: "command,writes".
func (s Subjects) MarshalText() ([]byte, error) { return []byte(strings.Join(s, ",")), nil }

// Describe returns what is in force in dir. With an empty dir, no project counts.
func Describe(sources judge.Sources, dir string) Policy {
	found := judge.Load(sources)
	applies := found.In(filepath.ToSlash(dir))
	described := Policy{
		Override: applies.Override, StrictCommits: applies.StrictCommits, Protect: []string{}, Disabled: []Rule{},
		Problems:    applies.Diagnostics.AtLeast(policy.FileError).Texts(),
		Notices:     applies.Diagnostics.Below(policy.FileError).Texts(),
		Diagnostics: applies.Diagnostics,
	}
	root := cmp.Or(paths.Resolve("", dir), "/project")
	tables := tableTest{policies: found, root: root, home: paths.Resolve("", sources.Home)}
	lifted, diagnostics := tables.lifts(applies)
	described.Lifted = append([]Lift{}, lifted...)
	described.Notices = append(described.Notices, diagnostics.Texts()...)
	described.Exceptions, diagnostics = exceptions(applies, sources)
	described.Notices = append(described.Notices, diagnostics.Texts()...)
	described.Diagnostics = slices.Concat(described.Diagnostics, diagnostics)
	described.AskOnOverride = applies.AskOnOverride
	described.ReportCommands = applies.ReportCommands
	keep := applies.Keep
	described.Keep = KeepLimits{
		Off: keep.Off, CallBytes: keep.CallBytes, CallFiles: keep.CallFiles,
		StoreBytes: keep.StoreBytes, Days: keep.Days(),
	}
	described.Rebuildable = append([]string{}, applies.Rebuildable...)
	described.NeverKeep = append([]string{}, applies.NeverKeep...)
	for _, layer := range applies.Layers {
		if described.Layers = append(described.Layers, Layer{Name: layer.Name}); !layer.IsShipped() {
			described.Layers[len(described.Layers)-1].File = layer.File
		}
		for _, entry := range layer.Protect {
			described.Protect = append(described.Protect, entry.Text)
		}
	}
	strictestFirst := func(a, b policy.InForce) int { return cmp.Compare(b.Tier, a.Tier) }
	for _, rule := range slices.SortedStableFunc(slices.Values(applies.Rules), strictestFirst) {
		entry := Rule{
			ID:       rule.Rule.ID,
			Tier:     rule.Tier.String(),
			Layer:    rule.Layer.Name,
			Reason:   rule.Rule.Reason,
			Required: rule.Required || rule.RequiredByUser,
			About:    rule.Rule.Subjects(),
			Instead:  rule.Rule.Instead,
		}
		if !rule.Layer.IsShipped() {
			entry.File = rule.Layer.File
		}
		for _, example := range rule.Rule.Examples {
			if example.MustStop {
				entry.Stops = append(entry.Stops, example.String())
			} else {
				entry.Passes = append(entry.Passes, example.String())
			}
		}
		switch {
		case rule.DisabledBy != nil:
			entry.DisabledBy = rule.DisabledBy.Name
			described.Disabled = append(described.Disabled, entry)
		case rule.Rule.HasEnded(world.Today()):
			described.Ended = append(described.Ended, entry)
		default:
			described.Rules = append(described.Rules, entry)
		}
	}
	if team, err := os.ReadFile(sources.Team); err == nil {
		described.TeamHash = fmt.Sprintf("%x", sha256.Sum256(team))
	}
	return described
}
