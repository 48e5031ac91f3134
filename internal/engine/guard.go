package engine

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// guard passes findings through a gate, so that no rule has to think of secrets.
func guard(findings []unitFinding, open func() *secret.Gate) {
	if len(findings) == 0 {
		return
	}
	gate := open()
	for i := range findings {
		found := &findings[i]
		if found.worded == "" {
			found.worded = found.Message
		}
		found.Finding = found.Through(gate)
	}
}

// shareSecrecy applies what one unit knows of a line to the findings that others
// have there, since a file may feed a Secret in only some of the units that read it.
func shareSecrecy(all []unitFinding) {
	type line struct {
		path   string
		number int
	}
	type fault struct {
		line
		worded string
	}
	lineOf := func(span source.Span) line { return line{span.File.Path, span.File.LineAt(span.Start)} }
	hidden, masked := map[line]bool{}, map[fault]unitFinding{}
	for _, found := range all {
		for _, span := range found.Hidden {
			hidden[lineOf(span)] = true
		}
		if found.Message != found.worded {
			masked[fault{lineOf(found.Span), found.worded}] = found
		}
	}
	if len(hidden)+len(masked) == 0 {
		return
	}
	for i := range all {
		found := &all[i]
		at := lineOf(found.Span)
		if hidden[at] {
			found.Hidden = append(slices.Clip(found.Hidden), found.Span.File.LineSpan(at.number))
		}
		if twin, has := masked[fault{at, found.worded}]; has && found.Message == found.worded {
			found.Message, found.Help, found.Notes = twin.Message, twin.Help, twin.Notes
		}
	}
}
