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
	"github.com/kval-lint/kval-lint/internal/prove"
)

// The kinds of code action.
const (
	kindQuickFix = "quickfix"
	kindFixAll   = "source.fixAll." + toolName
	kindRender   = "source.render." + toolName
)

func (s *server) codeActions(ctx context.Context, params documentParams) ([]codeAction, error) {
	actions, d := []codeAction{}, s.document(params.TextDocument.URI)
	if d == nil || !s.ready(d.repository) {
		return actions, nil
	}
	isAsked := func(kind string) bool {
		return slices.ContainsFunc(params.Context.Only, func(only string) bool { return strings.HasPrefix(kind+".", only+".") })
	}
	if len(params.Context.Only) == 0 || isAsked(kindQuickFix) {
		fixes, err := s.quickFixes(ctx, d, params.Range)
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
	canShow := s.client.Window.ShowDocument.Support && s.ready(d.repository)
	if canShow && (len(params.Context.Only) == 0 || isAsked(kindRender)) && len(d.repository.engine.Readers(d.name)) > 0 {
		const title = "Show the rendered output"
		actions = append(actions, codeAction{Title: title, Kind: kindRender, Command: &command{title, commandShowRendered, []string{d.uri}}})
	}
	return actions, nil
}

// quickFixes returns the repairs of the findings on some lines, then the ways to ignore them.
func (s *server) quickFixes(ctx context.Context, d *document, lines textRange) ([]codeAction, error) {
	isAway := func(f report.Finding) bool {
		return f.Span.From().Line-1 > lines.End.Line || f.Span.To().Line-1 < lines.Start.Line
	}
	if d.needs == glance {
		if err := s.glance(ctx, d); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(d.own, func(f report.Finding) bool { return !isAway(f) }) {
		return nil, nil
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

// settle brings a document's findings up to date with the disk, and completes them.
func (s *server) settle(ctx context.Context, d *document) error {
	if s.scan(); d.needs == nothing && s.ready(d.repository) {
		return nil
	}
	return s.check(ctx, d)
}

// proved returns a finding's edits if they are safe.
func (s *server) proved(ctx context.Context, d *document, finding report.Finding) ([]model.Edit, error) {
	edits, isTried := d.proofs[faultOf(finding)]
	if isTried || len(finding.Edits) == 0 {
		return edits, nil
	}
	// The engine forgets what is not asked for over some updates, and a proof makes several.
	if d.needs != nothing {
		if err := s.check(ctx, d); err != nil {
			return nil, err
		}
	}
	defer s.rewarm(d.repository)
	tried, err := prove.One(ctx, d.repository.engine, d.repository.files, finding.Finding)
	if err != nil {
		return nil, err
	}
	if d.proofs == nil {
		d.proofs = map[fault][]model.Edit{}
	}
	d.proofs[faultOf(finding)] = tried.Edits
	return tried.Edits, nil
}

// allFixes returns the safe edits of a document, which can be made together.
func (s *server) allFixes(ctx context.Context, d *document) (edits []model.Edit, err error) {
	if err := s.settle(ctx, d); err != nil {
		return nil, err
	}
	var repairable []model.Finding
	for _, finding := range d.own {
		if len(finding.Edits) > 0 && finding.Edits[0].Span.File == finding.Span.File {
			repairable = append(repairable, finding.Finding)
		}
	}
	if len(repairable) == 0 {
		return nil, nil
	}
	defer s.rewarm(d.repository)
	if _, err := prove.All(ctx, d.repository.engine, d.repository.files, repairable); err != nil {
		return nil, err
	}
	for _, finding := range repairable {
		for _, edit := range finding.Edits {
			// Several findings may offer one repair.
			if !slices.ContainsFunc(edits, func(other model.Edit) bool { return other.Span == edit.Span }) {
				edits = append(edits, edit)
			}
		}
	}
	return edits, nil
}

// rewarm has the units built again that a proof has made the engine drop.
func (s *server) rewarm(r *repository) {
	for _, d := range s.documentsOf(r) {
		d.needs = max(d.needs, fullCheck)
	}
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
