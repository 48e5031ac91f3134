package model

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Finding is one fault at one place. Findings with the same rule, span and
// message are merged across units, so the message leaves out what differs
// between overlays or value sets, such as the object's name; Notes carry that.
type Finding struct {
	// Rule names a page in rulesdocs, which sets the default level.
	Rule string
	// Message is one line that stands alone, in the user's terms.
	Message string
	Span    source.Span
	Notes   []source.Related
	// Help is the way out, where the message does not already give it.
	Help string
	// Edits repair the fault. They are given only when they surely do.
	Edits []Edit
}

// An Edit replaces a span's text.
type Edit struct {
	Span source.Span
	Text string
}

// Rules that any builder or analyzer may report.
const (
	// RuleSyntax is for text that does not parse.
	RuleSyntax = "syntax"
	// RuleUnreadable is for a file that cannot be read.
	RuleUnreadable = "unreadable-file"
	// RuleLimit is for input past one of the bounds in package limits.
	RuleLimit = "limit-exceeded"
	// RuleCrash is for a panic inside a library or an analyzer.
	RuleCrash = "internal-error"
	// RuleUnknownValue is for a fault that hangs on a value not known offline.
	RuleUnknownValue = "unknown-value"
	// RuleMissingSchema is for a kind that nothing at hand defines.
	RuleMissingSchema = "missing-schema"
	// RuleMissingInput is for a remote chart, base or file that is not cached.
	RuleMissingInput = "missing-input"
	// RuleNotChecked is for what is never run or read: plugins, links that leave
	// the repository, templates of other tools.
	RuleNotChecked = "not-checked"
)

// At returns a finding at a traced location. It adds the trace's own notes,
// says when the place is only approximate, and turns a fault in an unknown
// value into a note.
func At(location source.Location, rule, message string) Finding {
	finding := Finding{Rule: rule, Message: message, Span: location.Span, Notes: slices.Clone(location.Via)}
	switch location.Trust {
	case source.Enclosing:
		finding.Notes = append(finding.Notes, source.Related{Message: "the exact line could not be traced; this is the nearest enclosing place"})
	case source.Unknown:
		// The stand-in for the value is nothing that the user wrote.
		if demand, found, _ := strings.Cut(message, ", but "); Placeholder(found) != "" {
			message = demand
		}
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
