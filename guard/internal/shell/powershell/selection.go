package powershell

import (
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

// This file reads the ways in which a line picks some of the files that a cmdlet lists.

// search is the find command behind a listing, which prints what passes its tests.
type search struct {
	starts values
	tests  []string
}

// maxTests leaves a search room for one more condition within what package find reads.
const maxTests = 200

// unknownTest is one that find does not know, and so answers with "maybe".
func unknownTest() []string { return []string{"-unknown", "value"} }

// someOf returns what is left of values after a choice that can't be worked out.
func (e *evaluation) someOf(given values) (left values) {
	left, e.at = e.reader.planner.SomeOf(given, e.at)
	return left
}

// passSome is a cmdlet that gives some of its input.
func passSome(c *cmdletCall) shell.Result {
	evaluating := c.reader.evaluation(c.reader.blocksIn(c.call.arguments, c.at))
	left := evaluating.someOf(c.call.input)
	c.at = evaluating.at
	return c.gives(left)
}

// whereObject adds its condition to the search that gives its input.
func whereObject(c *cmdletCall) shell.Result {
	var condition node
	if len(c.call.arguments) > 0 {
		code := c.reader.objectOf(c.call.arguments[len(c.call.arguments)-1].value).code
		if code != nil && len(code.statements) == 1 {
			condition = &group{statements: code.statements}
		}
	}
	if isCurrentItem(variableBehind(pathTestedBy(condition))) {
		return passAll(c)
	}
	if listing, isByName := c.processesWhere(condition); isByName {
		return c.gives(listing)
	}
	searched, isSearched := c.reader.searches[joined(c.call.input)]
	if !isSearched || len(searched.tests) > maxTests {
		return passSome(c)
	}
	c.at = c.reader.blocksIn(c.call.arguments, c.at)
	tests := testsOfComparison(c.comparisonOfArguments())
	if condition != nil {
		tests = c.testsOf(condition)
	}
	if len(tests) > maxTests {
		tests = unknownTest()
	}
	return c.gives(c.search(searched.starts, slices.Concat(searched.tests, tests)))
}

// comparisonOfArguments reads the form without a block, as in `Where-Object Name -like *.log`.
func (c *cmdletCall) comparisonOfArguments() (property, operator string, wanted values) {
	arguments := c.call.arguments
	if len(arguments) > 0 && strings.EqualFold(arguments[0].parameter, "Property") {
		arguments = arguments[1:]
	}
	if len(arguments) != 3 {
		return "", "", nil
	}
	property = strings.ToLower(joined(arguments[0].value))
	return property, "-" + strings.ToLower(arguments[1].parameter), arguments[2].value
}

// testsOf returns find's tests for a condition on $_.
func (c *cmdletCall) testsOf(condition node) []string {
	defer c.reader.planner.Leave()
	if !c.reader.planner.Enter() {
		return unknownTest()
	}
	switch condition := unwrapped(condition).(type) {
	case *access:
		if propertyOfCurrentItem(condition) == "psiscontainer" {
			return []string{"-type", "d"}
		}
	case *prefixed:
		if condition.operator == "!" || condition.operator == "-not" {
			return append([]string{"!"}, c.testsOf(condition.operand)...)
		}
	case *operation:
		return c.testsOfOperation(condition)
	}
	return unknownTest()
}

func (c *cmdletCall) testsOfOperation(condition *operation) []string {
	operator := condition.operators[0]
	if slices.ContainsFunc(condition.operators, func(other string) bool { return other != operator }) {
		return unknownTest()
	}
	if operator == "-and" || operator == "-or" {
		tests := []string{"("}
		for _, operand := range condition.operands {
			tests = append(append(tests, c.testsOf(operand)...), operator)
		}
		return append(tests[:len(tests)-1], ")")
	}
	if len(condition.operands) != 2 {
		return unknownTest()
	}
	item, wanted := condition.operands[0], condition.operands[1]
	if negation, isReversed := strings.CutSuffix(operator, "contains"); isReversed {
		item, wanted, operator = wanted, item, negation+"in"
	}
	evaluating := c.reader.evaluation(c.at)
	evaluating.at.Variables = c.at.Variables.Forget(currentItem)
	return testsOfComparison(propertyOfCurrentItem(item), operator, evaluating.of(wanted))
}

// testsOfComparison returns find's tests for a comparison of a file's name or extension.
func testsOfComparison(property, operator string, wanted values) []string {
	prefix, isAboutName := map[string]string{"name": "", "extension": "*"}[property]
	if !isAboutName {
		return unknownTest()
	}
	var tests []string
	switch operator {
	case "-ne", "-notin", "-notlike":
		tests = []string{"!"}
	case "-eq", "-in", "-like":
	default:
		return unknownTest()
	}
	patterns := make(values, len(wanted))
	for i, name := range wanted {
		isPlain := strings.HasSuffix(operator, "like") || !argv.HasGlob(name.Text)
		if !isPlain || property == "extension" && strings.LastIndexByte(name.Text, '.') != 0 {
			return unknownTest()
		}
		patterns[i].Text = prefix + name.Text
	}
	return append(tests, anyName(patterns)...)
}

// anyName returns the test that one of some wildcards matches a file's name.
func anyName(patterns values) []string {
	tests := []string{"(", "-false"}
	for _, pattern := range patterns {
		tests = append(tests, "-o", "-iname", pattern.Text)
	}
	return append(tests, ")")
}

func isCurrentItem(expression node) bool {
	named, is := expression.(*variable)
	return is && keyOf(named.name) == currentItem
}

// variableBehind returns $file for $file and for $file.FullName, and nil for anything else.
func variableBehind(expression node) node {
	accessed, isAccess := expression.(*access)
	if isAccess && len(accessed.members) == 1 && accessed.members[0].name == "fullname" {
		expression = accessed.subject
	}
	if _, isVariable := expression.(*variable); !isVariable {
		return nil
	}
	return expression
}

// propertyOfCurrentItem returns "name" for $_.Name, and "" for anything else.
func propertyOfCurrentItem(expression node) string {
	accessed, is := unwrapped(expression).(*access)
	if !is || !isCurrentItem(accessed.subject) || len(accessed.members) != 1 {
		return ""
	}
	return accessed.members[0].name
}

// testPathIn returns the call of Test-Path that is all of a condition, or nil.
func testPathIn(condition node) *stage {
	enclosed, isGroup := unwrapped(condition).(*group)
	if !isGroup || len(enclosed.statements) != 1 {
		return nil
	}
	line, isPipeline := enclosed.statements[0].(*pipeline)
	if !isPipeline || len(line.stages) != 1 {
		return nil
	}
	name, _, _ := strings.Cut(line.stages[0].source, " ")
	if !strings.EqualFold(name, "Test-Path") {
		return nil
	}
	return line.stages[0]
}

// pathTestedBy returns PATH for the condition `Test-Path PATH`, and nil for any other.
func pathTestedBy(condition node) node {
	call := testPathIn(condition)
	if call == nil {
		return nil
	}
	given := slices.DeleteFunc(slices.Clone(call.arguments), func(one argument) bool { return one.value == nil })
	if len(given) != 1 {
		return nil
	}
	return given[0].value
}

type loopBody = func(shell.State) shell.Result

// eachItem reads a loop over values, of which one may stand for many files.
func (r *reader) eachItem(key string, items values, at shell.State, body loopBody) shell.Result {
	outer := r.itemVariables
	r.itemVariables = append(slices.Clip(outer), key)
	defer func() { r.itemVariables = outer }()
	return r.planner.ForEach(key, items, at, body)
}

// choose returns the state after a condition that may hold for only some of a loop's files.
func (r *reader) choose(at shell.State) shell.State {
	return r.planner.Choose(r.itemVariables, at)
}
