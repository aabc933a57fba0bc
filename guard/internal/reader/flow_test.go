package reader

import (
	"slices"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/world"
)

// In each line, `first` and `last` are the two programs that the test is about.
func TestThePlanKnowsItsControlFlow(t *testing.T) {
	for _, row := range []struct {
		line    string
		when    plan.When
		follows bool
	}{
		{"first; last", plan.Certainly, true},
		{"first && last", plan.AfterSuccess, true},
		{"first || last", plan.AfterFailure, false},
		{"first || true; last", plan.Certainly, true},
		{"first || exit 1; last", plan.AfterSuccess, true},
		{"first && exit; last", plan.Maybe, false},
		{"first && echo done || last", plan.AfterFailure, false},
		{"first | tail -1 || last", plan.AfterFailure, false},
		{"first & last", plan.Certainly, false},
		{"! first && last", plan.AfterFailure, false},
		{"(first) && last", plan.AfterSuccess, true},
		{"sh -c 'first' || last", plan.AfterFailure, false},
		{"x=$(first) || last", plan.AfterFailure, false},
		{"set -e; first; last", plan.AfterSuccess, true},
		{"make && first; last", plan.Certainly, true},
		{"make || first; last", plan.Certainly, false},
		{"test -f x && first; last", plan.Certainly, false},
		{"first; test -f x && last", plan.Maybe, true},
		{"first; test -f x || exit 1; last", plan.AfterSuccess, true},
		{"first; test -f x || exit 0; last", plan.Maybe, true},
		{"if first; then last; fi", plan.Maybe, true},
		{"if first; then :; else last; fi", plan.Maybe, false},
		{"if ! first; then last; fi", plan.Maybe, false},
		{"if make; then first; fi; last", plan.Certainly, false},
		{"first; if [ $? -ne 0 ]; then last; fi", plan.Maybe, false},
		{"first; [[ $? == 0 ]] && last", plan.AfterSuccess, true},
		{"case $x in a) first ;; esac; last", plan.Certainly, false},
		{"for n in 1 2; do first; done; last", plan.Certainly, true},
		{"while make; do first; done; last", plan.Certainly, false},
		{"until first; do last; done", plan.Maybe, false},
		{"f() { test -f x && return; first; }; f; last", plan.Certainly, false},
	} {
		planned, err := Read([]string{row.line}, plan.Bash, world.NewAssumed("/site", "/home/dev"))
		if err != nil {
			t.Fatal(err)
		}
		named := func(name string) *plan.Action {
			return planned.Actions[slices.IndexFunc(planned.Actions, func(a *plan.Action) bool { return a.Command.Name == name })]
		}
		last := named("last")
		if follows := last.Follows(named("first")); last.When != row.when || follows != row.follows {
			t.Errorf("%s: want when %d and follows %v, got %d and %v", row.line, row.when, row.follows, last.When, follows)
		}
	}
}
