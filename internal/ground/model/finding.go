package model

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Finding is one fault at one place. Findings with the same rule, span and
// message are merged across units, so the message leaves out what differs
// between overlays or value sets, such as the object's name; Notes carry that.
type Finding struct {
	Rule *Rule
	// Message is one line that stands alone, in the user's terms.
	Message string
	Span    source.Span
	Notes   []source.Related
	// Help is the way out, where the message does not already give it.
	Help string
	// Edits repair the fault. They are an offer until package prove has tried them.
	Edits []Edit
	// Hidden are lines that hold a secret, though their file's text does not show it.
	// The engine lists those of Span and, for a diff's context, of the edited files.
	Hidden []source.Span
	// Lowered is how far below Error the ceiling is. AtMost sets it.
	Lowered int
	// Excuse, if set, completes "it is not an error, because ...".
	Excuse string
	// About is the object that the finding is on, if it is on one. The engine clears it.
	About *Object
	// Explained is the location's: the finding only follows from another, and is dropped.
	Explained bool
}

// AtMost returns the finding with a ceiling on its level, whatever the settings
// give its rule.
func (f Finding) AtMost(level Level) Finding {
	f.Lowered = max(f.Lowered, int(Error-level))
	return f
}

// Ceiling returns the highest level at which the finding may be reported.
func (f Finding) Ceiling() Level { return Error - Level(f.Lowered) }

// Crash reports a recovered panic.
func Crash(at source.Span, cause any) Finding {
	return Finding{Rule: RuleCrash, Span: at, Message: fmt.Sprintf("could not be checked because of an internal error: %v", cause)}
}

// At returns a finding at a traced location. It adds the trace's own notes,
// says when the place is only approximate, and turns a fault in an unknown
// value into a note.
func At(location source.Location, rule *Rule, message string) Finding {
	if location.Cause != "" && rule == RuleMissingField {
		message += ": " + location.Cause
	}
	finding := Finding{Rule: rule, Message: message, Span: location.Span, Notes: slices.Clone(location.Via), Explained: location.Explained}
	if location.Secret && !location.Span.IsZero() {
		finding.Hidden = []source.Span{location.Span}
	}
	switch location.Trust {
	case source.Enclosing:
		finding.Notes = append(finding.Notes, source.Related{Message: "the exact line could not be traced; this is the nearest enclosing place"})
	case source.Unknown:
		finding.Rule, finding.Message = RuleUnknownValue, "depends on a value that is not known offline: "+message
	case source.Exact, source.Derived:
	}
	return finding
}

// SyntaxFinding reports a document that did not parse.
func SyntaxFinding(err *source.SyntaxError) Finding {
	if err.OverLimit {
		return Finding{Rule: RuleLimit, Message: err.Message, Span: err.Span}
	}
	return Finding{Rule: RuleSyntax, Message: err.Message, Span: err.Span}
}
