package powershell

import (
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/planner"
)

// chain reads `a && b || c …`, from left to right.
func (r *reader) chain(links *chain, at planner.State) planner.Result {
	result := r.statement(links.pipelines[0], at)
	for i, operator := range links.operators {
		if operator == "&&" {
			result = both(result, r.statement(links.pipelines[i+1], result.OK))
		} else {
			result = either(result, r.statement(links.pipelines[i+1], result.Failed))
		}
	}
	return result
}

// both joins the results of a left side, and of a right side that starts after its success.
func both(left, right planner.Result) planner.Result {
	return planner.Result{OK: right.OK, Failed: planner.Either(right.Failed, left.Failed), Output: argv.Unknown}
}

// either is both for a right side that starts after a failure.
func either(left, right planner.Result) planner.Result {
	return planner.Result{OK: planner.Expected(left.OK, right.OK), Failed: right.Failed, Output: argv.Unknown}
}

func (r *reader) ifStatement(statement *ifStatement, at planner.State) planner.Result {
	result := planner.Succeeds(planner.Succeeds(at).Failed)
	for _, branch := range statement.branches {
		if branch.condition == nil {
			return result.Or(r.list(branch.body.statements, at))
		}
		condition := r.condition(branch.condition, at).AsCondition()
		if !condition.IsDecided() {
			condition.OK = condition.OK.Unsure()
			condition.Failed = condition.Failed.Unsure()
		}
		result = r.list(branch.body.statements, condition.OK).Or(result)
		at = condition.Failed
	}
	return planner.Succeeds(at).Or(result)
}

// switchStatement runs every case that matches, and the default if none does.
func (r *reader) switchStatement(statement *switchStatement, at planner.State) planner.Result {
	evaluating := r.evaluation(at)
	subject := evaluating.of(statement.subject)
	at = r.choose(evaluating.at)
	at.Variables = at.Variables.Set(currentItem, subject...)
	return r.planner.Catch(planner.Break, func() planner.Result {
		noneMatched := yes
		for _, branch := range statement.cases {
			matches := noneMatched
			if branch.condition != nil {
				matches = undecided
				pattern := r.evaluation(at).of(branch.condition)
				if statement.isExact {
					matches = equals(subject, pattern)
				}
				noneMatched = min(noneMatched, matches.negated())
			}
			tried := matches.result(at)
			ran := r.planner.Catch(planner.Continue, func() planner.Result {
				return r.list(branch.body.statements, tried.OK)
			})
			at = planner.Succeeds(tried.Failed).Or(ran).Next(at)
		}
		return planner.Succeeds(at)
	})
}

func (r *reader) loop(statement *loop, at planner.State) planner.Result {
	at = r.statement(statement.start, at).Next(at)
	condition := func(from planner.State) planner.Result {
		_, tested := r.capture(true, func() planner.Result { return r.list(statement.conditions, from) })
		return planner.Asks(tested.Next(from))
	}
	body := func(from planner.State) planner.Result { return r.list(statement.body.statements, from) }
	return r.planner.While(at, condition, body)
}

func (r *reader) forEach(name string, items values, body *block, at planner.State) planner.Result {
	key := keyOf(name)
	return r.eachItem(key, items, at, func(from planner.State) planner.Result {
		return r.list(body.statements, from)
	})
}

func (r *reader) tryStatement(statement *tryStatement, at planner.State) planner.Result {
	body := func() planner.Result { return r.list(statement.body.statements, at) }
	var result planner.Result
	if len(statement.catches) == 0 {
		result = body()
	} else {
		// An error that would end the script ends only the body.
		result = r.planner.Catch(planner.Exit, body)
		failed := planner.Either(result.Failed, planner.MayFail(at, at).Failed)
		failed.Variables = failed.Variables.Forget(currentItem)
		result = planner.Succeeds(result.OK)
		for _, handler := range statement.catches {
			result = result.Or(r.vaguely(func() planner.Result { return r.list(handler.statements, failed) }))
		}
	}
	if statement.finally == nil {
		return result
	}
	last := result.Next(at)
	// The block runs even after an exit.
	last.Point.Unreachable = at.Point.Unreachable
	return r.list(statement.finally.statements, last)
}

func (r *reader) jump(statement *jump, at planner.State) planner.Result {
	given, evaluated := r.capture(false, func() planner.Result { return r.statement(statement.value, at) })
	ends := planner.Succeeds(evaluated.Next(at))
	switch statement.keyword {
	case "break":
		return r.planner.Jump(planner.Break, ends)
	case "continue":
		return r.planner.Jump(planner.Continue, ends)
	case "return":
		r.emit(given...)
		return r.planner.Jump(planner.Return, ends)
	}
	if statement.keyword == "throw" || len(given) > 0 && strings.Trim(given[0].Text, "0") != "" {
		ends = ends.Negated()
	}
	return r.planner.Jump(planner.Exit, ends)
}
