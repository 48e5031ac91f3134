package lsp

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/ignore"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// The kinds of code action.
const (
	kindQuickFix = "quickfix"
	kindFixAll   = "source.fixAll." + toolName
	kindRender   = "source.render." + toolName
)

// automatic is the trigger of a request that the user has not asked for.
const automatic = 2

func (s *server) codeActions(ctx context.Context, params documentParams) ([]codeAction, error) {
	actions, d := []codeAction{}, s.document(params.TextDocument.URI)
	if d == nil {
		return actions, nil
	}
	isAsked := func(kind string) bool {
		return slices.ContainsFunc(params.Context.Only, func(only string) bool { return strings.HasPrefix(kind+".", only+".") })
	}
	if len(params.Context.Only) == 0 || isAsked(kindQuickFix) {
		fixes, err := s.quickFixes(ctx, d, params.Range, params.Context.TriggerKind == automatic)
		if err != nil {
			return nil, err
		}
		actions = append(actions, fixes...)
	}
	// Editors ask for the rest whenever the cursor moves, and this proves every edit.
	if isAsked(kindFixAll) {
		edits, err := s.allFixes(ctx, d)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			actions = append(actions, codeAction{Title: "Fix all that kval-lint can", Kind: kindFixAll, Edit: s.workspaceEdit(d.repository, edits)})
		}
	}
	if (len(params.Context.Only) == 0 || isAsked(kindRender)) && s.client.Window.ShowDocument.Support && d.job != nil {
		const title = "Show the rendered output"
		actions = append(actions, codeAction{Title: title, Kind: kindRender, Command: &command{title, commandShowRendered, []string{d.uri}}})
	}
	return actions, nil
}

// quickFixes returns the repairs of the findings on some lines, then the ways to ignore them.
func (s *server) quickFixes(ctx context.Context, d *document, lines textRange, canWait bool) ([]codeAction, error) {
	isAway := func(f report.Finding) bool {
		return f.Span.From().Line-1 > lines.End.Line || f.Span.To().Line-1 < lines.Start.Line
	}
	if err := s.firstAnswer(ctx, d); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(d.own, func(f report.Finding) bool { return !isAway(f) }) {
		return nil, nil
	}
	// A word that is half typed has a finding too, and the next key cancels this.
	if canWait {
		sleepUntil(ctx, s.quietAt)
	}
	if err := s.settle(ctx, d); err != nil {
		return nil, err
	}
	r := d.repository
	var repairs, comments []codeAction
	for _, finding := range slices.DeleteFunc(slices.Clone(d.own), isAway) {
		action := func(title string, edits ...model.Edit) codeAction {
			return codeAction{Title: title, Kind: kindQuickFix, Diagnostics: []diagnostic{s.diagnostic(r, finding)}, Edit: s.workspaceEdit(r, edits)}
		}
		edits, err := s.proved(ctx, d, finding)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			repair := action(titleOf(finding), edits...)
			repair.IsPreferred = true
			repairs = append(repairs, repair)
		}
		writer := ignore.NewWriter(finding.Span.File, r.isTemplate(d.name))
		if edit, can := writer.ForLine(finding.Rule, finding.Span.From().Line); can {
			comments = append(comments, action(fmt.Sprintf("Ignore %s here", finding.Rule), edit))
		}
		title := fmt.Sprintf("Ignore %s in this file", finding.Rule)
		if edit, can := writer.ForFile(finding.Rule); can && !slices.ContainsFunc(comments, func(a codeAction) bool { return a.Title == title }) {
			comments = append(comments, action(title, edit))
		}
	}
	return append(repairs, comments...), nil
}

// firstAnswer makes a document's findings those of its present text, as quickly as can be.
func (s *server) firstAnswer(ctx context.Context, d *document) error {
	if d.needs == preview {
		if err := s.preview(ctx, d); err != nil {
			return err
		}
	}
	if d.needs == glance && !d.standsAlone {
		return s.glance(ctx, d)
	}
	return nil
}

// settle brings a document's findings up to date with the disk, and completes them.
func (s *server) settle(ctx context.Context, d *document) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if s.scan(); d.needs >= glance {
		if err := s.glance(ctx, d); err != nil {
			return err
		}
	}
	if d.needs == nothing && s.ready(d.repository) {
		return nil
	}
	return s.check(ctx, d)
}

func titleOf(finding report.Finding) string {
	first := finding.Edits[0]
	switch intent := first.Intent; {
	case intent.Effect == model.Retypes && first.Text == "":
		return "Remove the quotes"
	case intent.Effect == model.Retypes:
		return "Put the value in quotes"
	case intent.From != "" && intent.To != "" && !finding.Hides(first.Span):
		return safetext.Line(fmt.Sprintf("Change %q to %q", intent.From, intent.To))
	}
	return "Fix this " + finding.Rule.ID
}

// workspaceEdit converts the edits of one file.
func (s *server) workspaceEdit(r *repository, edits []model.Edit) *workspaceEdit {
	name := edits[0].Span.File.Path
	var change documentEdit
	change.TextDocument.URI = s.uriOf(r, name)
	lineEnd := "\n"
	if d := s.documentAt(r, name); d != nil {
		if change.TextDocument.Version = new(d.version); strings.Contains(d.text, "\r\n") {
			lineEnd = "\r\n"
		}
	}
	for _, edit := range edits {
		change.Edits = append(change.Edits, textEdit{s.locate(r, edit.Span).Range, strings.ReplaceAll(edit.Text, "\n", lineEnd)})
	}
	if s.client.Workspace.WorkspaceEdit.DocumentChanges {
		return &workspaceEdit{DocumentChanges: []documentEdit{change}}
	}
	return &workspaceEdit{Changes: map[string][]textEdit{change.TextDocument.URI: change.Edits}}
}

// isTemplate reports whether a file is run as a Go template before it is read.
func (r *repository) isTemplate(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && r.engine.Files().Lists(path.Join(path.Dir(dir), "Chart.yaml")) {
			return true
		}
	}
	return path.Ext(name) == ".gotmpl"
}
