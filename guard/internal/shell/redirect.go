package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

func (w *walker) redirect(redirections []*syntax.Redirect, io streams) streams {
	io.reads, io.overwrites = slices.Clip(io.reads), slices.Clip(io.overwrites)
	for _, redirection := range redirections {
		w.spend(wordCost)
		descriptor := ""
		if redirection.N != nil {
			descriptor = redirection.N.Value
		}
		if redirection.Op == syntax.Hdoc || redirection.Op == syntax.DashHdoc {
			if body := w.hereDocument(redirection); descriptor == "" || descriptor == "0" {
				io.stdin = body
			}
			continue
		}
		target := w.join(redirection.Word).Text
		file := cmp.Or(argv.Resolve(w.dir(), target), target)
		switch redirection.Op {
		case syntax.WordHdoc:
			io.stdin = target + "\n"
		case syntax.RdrIn:
			io.stdin, io.reads = argv.Unknown, append(io.reads, file)
		case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll:
			if descriptor == "" || descriptor == "1" {
				io.overwrites, io.captured = append(io.overwrites, file), true
			}
		case syntax.AppOut, syntax.AppAll:
			io.captured = io.captured || descriptor == "" || descriptor == "1"
		default:
		}
	}
	return io
}

func (w *walker) hereDocument(redirection *syntax.Redirect) string {
	if redirection.Hdoc == nil {
		return ""
	}
	if delimiter := redirection.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return redirection.Hdoc.Lit()
	}
	body := fieldBuilder{joined: true}
	w.parts(&body, redirection.Hdoc.Parts, inHereDocument)
	return body.single().Text
}

// onlyShows recognises a stage of a pipeline that prints whole lines of its input.
func onlyShows(stage *syntax.Stmt) bool {
	call, isCall := stage.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || len(stage.Redirs) > 0 {
		return false
	}
	switch call.Args[0].Lit() {
	case "cat", "head", "tail", "less", "more", "nl", "sort", "uniq", "tee":
		return true
	case "grep":
		return !slices.ContainsFunc(call.Args, func(word *syntax.Word) bool {
			return strings.HasPrefix(word.Lit(), "-") && strings.ContainsAny(word.Lit(), "cloq")
		})
	}
	return false
}
