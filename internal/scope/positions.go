package scope

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// positions converts between go/analysis' positions and source locations. A
// token.Pos holds only a place, so the rest of each location is kept here.
type positions struct {
	fset    *token.FileSet
	tokens  map[*source.File]*token.File
	files   map[*token.File]*source.File
	located map[posRange]source.Location
}

type posRange struct{ pos, end token.Pos }

func (r posRange) Pos() token.Pos { return r.pos }
func (r posRange) End() token.Pos { return r.end }

// Range returns the range of a location. A diagnostic on it gets the location's
// trust and notes.
func (s *Scope) Range(location source.Location) analysis.Range {
	span := location.Span
	if span.IsZero() {
		return posRange{}
	}
	if s.tokens == nil {
		s.tokens, s.files, s.located = map[*source.File]*token.File{}, map[*token.File]*source.File{}, map[posRange]source.Location{}
	}
	file := s.tokens[span.File]
	if file == nil {
		file = s.FileSet().AddFile(span.File.Path, -1, len(span.File.Text))
		file.SetLinesForContent([]byte(span.File.Text))
		s.tokens[span.File], s.files[file] = file, span.File
	}
	at := posRange{file.Pos(span.Start), file.Pos(span.End)}
	s.located[at] = location
	return at
}

// Location is the inverse of Range.
func (s *Scope) Location(pos, end token.Pos) source.Location {
	if location, known := s.located[posRange{pos, end}]; known {
		return location
	}
	file := s.FileSet().File(pos)
	if s.files[file] == nil {
		return source.Location{}
	}
	return source.Location{Span: s.files[file].Span(file.Offset(pos), file.Offset(max(pos, end)))}
}

// Diagnose reports a diagnostic. Its Category chooses among the analyzer's rules,
// and the first is the default. Only the first suggested fix is kept.
func (s *Scope) Diagnose(analyzer *analysis.Analyzer, diagnostic analysis.Diagnostic) {
	rules := RulesOf(analyzer)
	rule := rules[max(slices.IndexFunc(rules, func(r *model.Rule) bool { return r.ID == diagnostic.Category }), 0)]
	location := s.Location(diagnostic.Pos, diagnostic.End)
	finding := model.At(location, rule, diagnostic.Message)
	for _, related := range diagnostic.Related {
		finding.Notes = append(finding.Notes, source.Related{Span: s.Location(related.Pos, related.End).Span, Message: related.Message})
	}
	if len(diagnostic.SuggestedFixes) > 0 {
		fix := diagnostic.SuggestedFixes[0]
		finding.Help, finding.Edits = fix.Message, s.edits(fix.TextEdits)
	}
	s.Findings = append(s.Findings, finding)
}

// edits returns none if one would change text that a field is only computed from.
func (s *Scope) edits(changes []analysis.TextEdit) (edits []model.Edit) {
	for _, change := range changes {
		location := s.Location(change.Pos, change.End)
		if location.Trust != source.Exact {
			return nil
		}
		edits = append(edits, model.Edit{Span: location.Span, Text: string(change.NewText)})
	}
	return edits
}
