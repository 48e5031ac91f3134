package model

import (
	"errors"
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Root is the prerequisite of every analyzer. The engine supplies its result,
// a *Scope, in place of running it.
var Root = &analysis.Analyzer{
	Name:       "unit",
	Doc:        "hands the unit under analysis to other analyzers",
	ResultType: reflect.TypeFor[*Scope](),
	Run: func(*analysis.Pass) (any, error) {
		return nil, errors.New("kval-lint's analyzers run only under its own driver")
	},
}

// A Scope is one unit under analysis, with what the run knows around it.
type Scope struct {
	*Unit
	Cluster *Cluster

	fset   *token.FileSet
	tokens map[*source.File]*token.File
	files  map[*token.File]*source.File
}

// NewScope prepares a unit for analysis. A Scope serves one goroutine.
func NewScope(unit *Unit, cluster *Cluster) *Scope {
	return &Scope{Unit: unit, Cluster: cluster, fset: token.NewFileSet()}
}

// ScopeOf returns the scope of a pass whose analyzer requires Root.
func ScopeOf(pass *analysis.Pass) *Scope { return pass.ResultOf[Root].(*Scope) }

// Report reports a finding as a go/analysis diagnostic.
func Report(pass *analysis.Pass, finding Finding) { pass.Report(ScopeOf(pass).Diagnostic(finding)) }

// FileSet holds the files that diagnostics have pointed into so far.
func (s *Scope) FileSet() *token.FileSet { return s.fset }

// Diagnostic converts a finding. Help and edits travel as a suggested fix.
func (s *Scope) Diagnostic(finding Finding) analysis.Diagnostic {
	diagnostic := analysis.Diagnostic{Category: finding.Rule, Message: finding.Message}
	diagnostic.Pos, diagnostic.End = s.positions(finding.Span)
	for _, note := range finding.Notes {
		pos, end := s.positions(note.Span)
		diagnostic.Related = append(diagnostic.Related, analysis.RelatedInformation{Pos: pos, End: end, Message: note.Message})
	}
	if finding.Help != "" || len(finding.Edits) > 0 {
		fix := analysis.SuggestedFix{Message: finding.Help}
		for _, edit := range finding.Edits {
			pos, end := s.positions(edit.Span)
			fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: pos, End: end, NewText: []byte(edit.Text)})
		}
		diagnostic.SuggestedFixes = []analysis.SuggestedFix{fix}
	}
	return diagnostic
}

// Finding is the inverse of Diagnostic. Only the first suggested fix is kept.
func (s *Scope) Finding(diagnostic analysis.Diagnostic) Finding {
	finding := Finding{Rule: diagnostic.Category, Message: diagnostic.Message, Span: s.span(diagnostic.Pos, diagnostic.End)}
	for _, related := range diagnostic.Related {
		finding.Notes = append(finding.Notes, source.Related{Span: s.span(related.Pos, related.End), Message: related.Message})
	}
	if len(diagnostic.SuggestedFixes) > 0 {
		fix := diagnostic.SuggestedFixes[0]
		finding.Help = fix.Message
		for _, edit := range fix.TextEdits {
			finding.Edits = append(finding.Edits, Edit{Span: s.span(edit.Pos, edit.End), Text: string(edit.NewText)})
		}
	}
	return finding
}

func (s *Scope) positions(span source.Span) (pos, end token.Pos) {
	if span.IsZero() {
		return token.NoPos, token.NoPos
	}
	file := s.tokens[span.File]
	if file == nil {
		if s.tokens == nil {
			s.tokens, s.files = map[*source.File]*token.File{}, map[*token.File]*source.File{}
		}
		file = s.fset.AddFile(span.File.Path, -1, len(span.File.Text))
		file.SetLinesForContent([]byte(span.File.Text))
		s.tokens[span.File], s.files[file] = file, span.File
	}
	return file.Pos(span.Start), file.Pos(span.End)
}

func (s *Scope) span(pos, end token.Pos) source.Span {
	file := s.fset.File(pos)
	if s.files[file] == nil {
		return source.Span{}
	}
	return s.files[file].Span(file.Offset(pos), file.Offset(max(pos, end)))
}
