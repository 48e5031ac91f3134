package model

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A SecretHolder is a Stage that knows of secrets which the built objects do not show.
type SecretHolder interface {
	Stage
	Secrets() secret.Known
}

// Gate returns a new gate for the unit's secrets. It reads every object, so ask for
// it only when there is something to print.
func (u *Unit) Gate() *secret.Gate {
	var known []secret.Known
	for _, part := range append([]*Unit{u}, u.Charts...) {
		for _, holder := range StagesOf[SecretHolder](part) {
			known = append(known, holder.Secrets())
		}
	}
	if u.Deployment != nil {
		known = append(known, secret.Known{Spans: u.SecretLines})
	}
	return secret.NewGate(secretObjects(u), known...)
}

// GateOfObjects returns a gate for what the objects of many units show.
func GateOfObjects(units []*Unit) *secret.Gate { return secret.NewGate(secretObjects(units...)) }

func secretObjects(units ...*Unit) (objects []secret.Object) {
	for _, unit := range units {
		for _, object := range unit.Objects {
			// A definition is large, and only describes passwords.
			if object.Kind() != CRDKind {
				objects = append(objects, secret.Object{Data: object.Data, Origin: object.Origin})
			}
		}
	}
	return objects
}

// Hides reports whether any line of a span must not be shown with the finding.
func (f Finding) Hides(span source.Span) bool {
	first, last := span.File.LineAt(span.Start), span.File.LineAt(span.End)
	for line := first; line <= last; line++ {
		if secret.InLine(span.File, line) {
			return true
		}
	}
	return slices.ContainsFunc(f.Hidden, func(hidden source.Span) bool {
		return hidden.File.Path == span.File.Path && hidden.File.LineAt(hidden.Start) <= last && hidden.File.LineAt(hidden.End) >= first
	})
}

// HidesLine reports whether the line on which the finding starts must not be shown.
func (f Finding) HidesLine() bool {
	return f.Hides(source.Span{File: f.Span.File, Start: f.Span.Start, End: f.Span.Start})
}

// Through returns the finding without the secrets that a gate knows.
func (f Finding) Through(gate *secret.Gate) Finding {
	if f.Hidden = slices.Clip(f.Hidden); gate.Hides(f.Span) {
		f.Hidden = append(f.Hidden, f.Span.File.LineSpan(f.Span.File.LineAt(f.Span.Start)))
	}
	f.Message, f.Help, f.Notes = gate.Scrub(f.Message, f.Span), gate.Scrub(f.Help, f.Span), slices.Clone(f.Notes)
	for i, note := range f.Notes {
		if f.Notes[i].Message = gate.Scrub(note.Message, f.Span); !note.Span.IsZero() {
			f.Notes[i].Message = gate.Scrub(f.Notes[i].Message, note.Span)
		}
	}
	var edited *source.File
	for _, edit := range f.Edits {
		if edit.Span.IsZero() {
			continue
		}
		if gate.Scrub(edit.Text, edit.Span) != edit.Text {
			f.Hidden = append(f.Hidden, edit.Span)
		}
		if edit.Span.File != edited {
			edited = edit.Span.File
			f.Hidden = append(f.Hidden, gate.Hidden(edited)...)
		}
	}
	return f
}
