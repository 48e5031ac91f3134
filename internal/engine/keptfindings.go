package engine

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A keptOutcome is an outcome without any text of a file.
type keptOutcome struct {
	Findings         []keptFinding
	Files            []string
	InPart, Deployed bool
	Counts           model.Counts
}

type keptFinding struct {
	Rule, Message, Help, Excuse, Unit string
	Span                              keptSpan
	Notes                             []keptNote
	Edits                             []keptEdit
	Hidden                            []keptSpan
	Lowered                           int
}

type keptNote struct {
	Span    keptSpan
	Message string
}

type keptEdit struct {
	Span   keptSpan
	Text   string
	Intent model.Intent
}

// A keptSpan has offsets in a file of the repository, and else only positions.
type keptSpan struct {
	Path       string
	Start, End int
	From, To   source.Position
	External   bool
}

// A secrecy is what the findings of all clusters show to be secret.
type secrecy struct {
	hidden map[string][]source.Span
	// masked holds the messages as they were before a gate changed them.
	masked map[string]bool
}

func secrecyOf(clusters map[string][]outcome) secrecy {
	s := secrecy{hidden: map[string][]source.Span{}, masked: map[string]bool{}}
	for _, outcomes := range clusters {
		for _, out := range outcomes {
			for _, found := range out.findings {
				for _, span := range found.Hidden {
					s.hidden[span.File.Path] = append(s.hidden[span.File.Path], span)
				}
				if found.Message != found.worded {
					s.masked[found.worded] = true
				}
			}
		}
	}
	return s
}

// A storer converts the outcomes of one cluster.
type storer struct {
	*Engine
	secrecy
	// isFaithful is cleared by whatever must not be stored, or would not come back the same.
	isFaithful bool
	// texts are the files that the outcomes point into.
	texts []string
}

func (s *storer) need(holds bool) { s.isFaithful = s.isFaithful && holds }

func (s *storer) outcomes(outcomes []outcome) (kept []keptOutcome) {
	for _, out := range outcomes {
		s.need(setsOnly(out, "findings", "files", "inPart", "deployed", "checked", "counts"))
		one := keptOutcome{InPart: out.inPart, Deployed: out.deployed, Counts: out.counts}
		for _, file := range out.files {
			one.Files = append(one.Files, file.Path)
		}
		for _, found := range out.findings {
			one.Findings = append(one.Findings, s.finding(found))
		}
		kept, s.texts = append(kept, one), append(s.texts, one.Files...)
	}
	s.texts = slices.Compact(slices.Sorted(slices.Values(s.texts)))
	return kept
}

func (s *storer) finding(found unitFinding) keptFinding {
	s.need(setsOnly(found, "Finding", "unit", "worded"))
	s.need(setsOnly(found.Finding, "Rule", "Message", "Span", "Notes", "Help", "Edits", "Hidden", "Lowered", "Excuse"))
	s.need(s.options.Cache.Rules[found.Rule.ID] == found.Rule)
	// Another run may get further.
	s.need(found.Rule != model.RuleCrash && found.Rule != model.RuleLimit)
	// Merging compares messages as they were before the gate, and those spell the secret.
	s.need(!s.masked[found.worded])
	kept := keptFinding{
		Rule: found.Rule.ID, Message: found.Message, Help: found.Help, Excuse: found.Excuse, Unit: found.unit,
		Span: s.quoted(found.Span), Lowered: found.Lowered,
	}
	for _, note := range found.Notes {
		kept.Notes = append(kept.Notes, keptNote{s.span(note.Span), note.Message})
	}
	for _, span := range found.Hidden {
		kept.Hidden = append(kept.Hidden, s.span(span))
	}
	for _, edit := range found.Edits {
		// An edit spells out the text that it changes.
		s.need(!edit.Span.IsZero() && !model.Finding{Hidden: s.hidden[edit.Span.File.Path]}.Hides(edit.Span))
		kept.Edits = append(kept.Edits, keptEdit{s.quoted(edit.Span), edit.Text, edit.Intent})
	}
	return kept
}

// quoted is span for one whose text a report may show.
func (s *storer) quoted(span source.Span) keptSpan {
	kept := s.span(span)
	s.need(kept.From.Line == 0 || span.File.Text == "")
	return kept
}

func (s *storer) span(span source.Span) keptSpan {
	if span.IsZero() {
		return keptSpan{}
	}
	file := span.File
	s.need(file.Path != "")
	if own := s.env.Repo.Loaded(file.Path); own != nil && !file.External && own.Path == file.Path && own.Text == file.Text {
		s.texts = append(s.texts, file.Path)
		return keptSpan{Path: file.Path, Start: span.Start, End: span.End}
	}
	return keptSpan{Path: file.Path, From: span.From(), To: span.To(), External: file.External}
}

// restore takes outcomes whose files are unchanged.
func (k *keeper) restore(kept []keptOutcome) (outcomes []outcome, isWhole bool) {
	isWhole = true
	file := func(name string) *source.File {
		file, err := k.env.Repo.File(name)
		isWhole = isWhole && err == nil
		return file
	}
	span := func(at keptSpan) source.Span {
		if at.From.Line > 0 {
			return blankSpan(at)
		} else if at.Path == "" {
			return source.Span{}
		}
		return source.Span{File: file(at.Path), Start: at.Start, End: at.End}
	}
	for _, one := range kept {
		out := outcome{inPart: one.InPart, deployed: one.Deployed, counts: one.Counts}
		for _, name := range one.Files {
			out.files = append(out.files, file(name))
		}
		for _, f := range one.Findings {
			finding := model.Finding{Rule: k.options.Cache.Rules[f.Rule], Message: f.Message, Help: f.Help, Excuse: f.Excuse, Span: span(f.Span), Lowered: f.Lowered}
			for _, note := range f.Notes {
				finding.Notes = append(finding.Notes, source.Related{Span: span(note.Span), Message: note.Message})
			}
			for _, hidden := range f.Hidden {
				finding.Hidden = append(finding.Hidden, span(hidden))
			}
			for _, edit := range f.Edits {
				finding.Edits = append(finding.Edits, model.Edit{Span: span(edit.Span), Text: edit.Text, Intent: edit.Intent})
			}
			out.findings = append(out.findings, unitFinding{Finding: finding, unit: f.Unit, worded: f.Message})
		}
		outcomes = append(outcomes, out)
	}
	return outcomes, isWhole
}

// blankSpan returns a span at the same positions in a file of white space.
func blankSpan(at keptSpan) source.Span {
	text := strings.Repeat("\n", at.From.Line-1) + strings.Repeat(" ", at.From.Column-1)
	start := len(text)
	if at.To.Line > at.From.Line {
		text += strings.Repeat("\n", at.To.Line-at.From.Line) + strings.Repeat(" ", at.To.Column-1)
	} else {
		text += strings.Repeat(" ", max(at.To.Column-at.From.Column, 0))
	}
	return source.Span{File: &source.File{Path: at.Path, Text: text, External: at.External}, Start: start, End: len(text)}
}
