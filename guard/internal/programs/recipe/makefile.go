package recipe

import (
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
)

// makefile is what has been read of a Makefile.
type makefile struct {
	variables   makeVariables
	targets     map[string]*target
	firstTarget string
	included    []string

	// current holds the targets whose recipe is being read.
	current []*target
	// conditions counts the open ifeq and ifdef blocks, none of which is decided.
	conditions int
}

type target struct {
	prerequisites []prerequisite
	// lines are not expanded yet.
	lines []Line
}

type prerequisite struct {
	name   string
	unsure bool
}

func (m *makefile) read(text string) {
	inDefine := false
	for _, line := range continuedLines(text) {
		if strings.HasPrefix(line, "\t") && m.current != nil {
			m.addRecipeLine(strings.ReplaceAll(line, "\\\n\t", "\\\n"))
			continue
		}
		statement, _, _ := strings.Cut(strings.ReplaceAll(line, "\\\n", " "), "#")
		words := strings.Fields(statement)
		if len(words) == 0 {
			continue
		}
		keyword, _, _ := strings.Cut(words[0], "(")
		switch {
		case inDefine:
			inDefine = keyword != "endef"
		case keyword == "define" && len(words) > 1:
			inDefine = true
			m.current = nil
			m.variables.assign(words[1], "=", argv.Unknown)
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, keyword):
			m.conditions++
		case keyword == "endif":
			m.conditions = max(0, m.conditions-1)
		case strings.TrimPrefix(keyword, "-") == "include":
			m.current = nil
			m.included = append(m.included, strings.Fields(m.variables.expand(strings.Join(words[1:], " ")))...)
		case keyword != "else":
			m.current = nil
			m.readStatement(strings.TrimSpace(statement))
		}
	}
}

func (m *makefile) addRecipeLine(source string) {
	for _, target := range m.current {
		if len(target.lines) < maxLines {
			target.lines = append(target.lines, Line{Source: source, Unsure: m.conditions > 0})
		}
	}
}

// readStatement reads an assignment, an export or the head of a rule.
func (m *makefile) readStatement(statement string) {
	sign := indexOutsideReferences(statement, ":=")
	if sign < 0 {
		if words := strings.Fields(statement); words[0] == "export" {
			m.variables.exported = append(m.variables.exported, words[1:]...)
		}
		return
	}
	rest := strings.TrimLeft(statement[sign:], ":")
	if strings.HasPrefix(rest, "=") {
		m.readAssignment(statement, m.conditions == 0)
		return
	}
	needs, recipe, hasRecipe := strings.Cut(rest, ";")
	if indexOutsideReferences(needs, "=") >= 0 {
		// The variable has this value for some targets only.
		m.readAssignment(rest, false)
		return
	}
	m.readRule(m.variables.expand(statement[:sign]), m.variables.expand(needs))
	if hasRecipe {
		m.addRecipeLine(recipe)
	}
}

func (m *makefile) readAssignment(statement string, isSure bool) {
	left, value, _ := strings.Cut(statement, "=")
	named := strings.TrimRight(left, ":?+!")
	operator := left[len(named):] + "="
	words := strings.Fields(named)
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1]
	if words[0] == "export" {
		m.variables.exported = append(m.variables.exported, name)
	}
	if !isSure || operator == "!=" {
		operator, value = "=", argv.Unknown
	}
	m.variables.assign(name, operator, strings.TrimSpace(value))
}

func (m *makefile) readRule(names, needs string) {
	var prerequisites []prerequisite
	for name := range strings.FieldsSeq(strings.ReplaceAll(needs, "|", " ")) {
		prerequisites = append(prerequisites, prerequisite{name: name, unsure: m.conditions > 0})
	}
	m.current = []*target{}
	for name := range strings.FieldsSeq(names) {
		if strings.Contains(name, "%") || len(m.current) >= maxNesting {
			continue
		}
		if m.firstTarget == "" && !strings.HasPrefix(name, ".") {
			m.firstTarget = name
		}
		if m.targets[name] == nil {
			m.targets[name] = &target{}
		}
		m.targets[name].prerequisites = append(m.targets[name].prerequisites, prerequisites...)
		m.current = append(m.current, m.targets[name])
	}
}

// indexOutsideReferences returns the first of some signs that is not inside $(…) or ${…}, or -1.
func indexOutsideReferences(text, signs string) int {
	depth := 0
	for i, char := range text {
		switch {
		case depth == 0 && strings.ContainsRune(signs, char):
			return i
		case char == '(' || char == '{':
			depth++
		case char == ')' || char == '}':
			depth--
		}
	}
	return -1
}
