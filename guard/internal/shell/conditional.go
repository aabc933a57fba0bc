package shell

import "mvdan.cc/sh/v3/syntax"

// conditional follows an `if`. Its first condition always runs, so what that sets is known in and after every branch.
func (w *walker) conditional(first *syntax.IfClause, io streams) {
	afterFailure := w.dir()
	w.list(first.Cond, io)
	last := lastOf(first.Cond)
	// A plain cd that fails leaves the shell where it was. A longer condition may fail before or after its cd.
	if _, plain := last.Cmd.(*syntax.CallExpr); w.dir() != afterFailure && (!plain || len(first.Cond) > 1) {
		afterFailure = ""
	}
	branch := func(failed bool, condition, body []*syntax.Stmt) func() {
		run := func() {
			if failed {
				w.setPath("PWD", afterFailure)
			}
			w.list(condition, io)
			w.list(body, io)
		}
		if literalName(lastOf(body)) == "exit" {
			return func() { w.isolated(run) }
		}
		return run
	}
	branches := []func(){branch(last.Negated, nil, first.Then)}
	clause := first
	for clause.Else != nil {
		clause = clause.Else
		branches = append(branches, branch(!last.Negated, clause.Cond, clause.Then))
	}
	if noElse := len(clause.Cond) > 0; noElse {
		branches = append(branches, branch(!last.Negated, nil, nil))
	}
	w.maybe(branches...)
}

func lastOf(statements []*syntax.Stmt) *syntax.Stmt {
	if len(statements) == 0 {
		return &syntax.Stmt{}
	}
	return statements[len(statements)-1]
}
