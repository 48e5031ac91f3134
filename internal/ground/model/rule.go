package model

import (
	"sync"

	"github.com/kval-lint/kval-lint/rulesdocs"
)

// A Rule is one kind of finding. It is made once, and compared by address.
type Rule struct {
	// ID is what settings and ignore comments call it.
	ID string
	// Summary is one sentence, and Help the whole page in Markdown.
	Summary, Help string
	// Level is the default level.
	Level Level

	// forAuthors is set when only whoever wrote the text can act on a finding.
	forAuthors bool
	yields     bool
	ofChange   bool
}

// String returns the rule's ID.
func (r *Rule) String() string { return r.ID }

var documented = sync.OnceValue(func() map[string]*Rule {
	rules := map[string]*Rule{}
	for _, page := range rulesdocs.All() {
		level, _ := ParseLevel(page.Level) // rulesdocs' test checks every page's level
		rules[page.ID] = &Rule{ID: page.ID, Summary: page.Summary, Help: page.Markdown, Level: level}
	}
	return rules
})

// Documented returns the rule that a page in rulesdocs defines. It is for
// package variables, and panics if there is no such page.
func Documented(id string) *Rule {
	rule, known := documented()[id]
	if !known {
		panic("rulesdocs has no page for " + id)
	}
	return rule
}

// ForAuthors is Documented for advice that is of no use to someone who only
// installs a chart or base. Its findings in fetched text are dropped, where those
// of other rules move to the line that asks for that text.
func ForAuthors(id string) *Rule {
	rule := Documented(id)
	rule.forAuthors = true
	return rule
}

// IsForAuthors reports whether the rule came from ForAuthors.
func (r *Rule) IsForAuthors() bool { return r.forAuthors }

// Yielding marks a rule that foresees what others find. Its findings are dropped on
// a line where another rule has one.
func Yielding(rule *Rule) *Rule {
	rule.yields = true
	return rule
}

// Yields reports whether the rule came from Yielding.
func (r *Rule) Yields() bool { return r.yields }

// OfChange marks a rule that judges a change against its base. Its findings end with
// the merge, so no baseline records them, and a comment that ignores them is never unused.
func OfChange(rule *Rule) *Rule {
	rule.ofChange = true
	return rule
}

// IsOfChange reports whether the rule came from OfChange.
func (r *Rule) IsOfChange() bool { return r.ofChange }

// IsGap reports whether the rule's findings say what could not be checked.
func (r *Rule) IsGap() bool {
	return r == RuleUnknownValue || r == RuleMissingSchema || r == RuleMissingInput || r == RuleNotChecked || r == RuleNotCompared
}

// The rules of gaps.
var (
	// RuleUnknownValue is for a fault that hangs on a value not known offline.
	RuleUnknownValue = ForAuthors("unknown-value")
	// RuleMissingSchema is for a kind that nothing at hand defines.
	RuleMissingSchema = ForAuthors("missing-schema")
	// RuleMissingInput is for a remote chart, base or file that is not cached.
	RuleMissingInput = Documented("missing-input")
	// RuleNotChecked is for what is never run or read: plugins, links that leave
	// the repository, templates of other tools.
	RuleNotChecked = Documented("not-checked")
	// RuleNotCompared is for a unit whose form in the base cannot be built.
	RuleNotCompared = OfChange(Documented("not-compared"))
)

// The rules that fail a build of any sort, or that more than one stage can find.
var (
	// RuleSyntax is for text that does not parse.
	RuleSyntax = Documented("syntax")
	// RuleUnreadable is for a file that cannot be read.
	RuleUnreadable = Documented("unreadable-file")
	// RuleLimit is for input past one of the bounds in package limits.
	RuleLimit = Documented("limit-exceeded")
	// RuleCrash is for a panic inside a library or an analyzer.
	RuleCrash = Documented("internal-error")
	// RuleInactive is for a patch that no build uses, and for the faults in it.
	RuleInactive = Documented("inactive-patch")
	// RuleDuplicateKey is for a key that overwrites an earlier one.
	RuleDuplicateKey = ForAuthors("duplicate-key")

	// RuleUnknownField is for a field that an object or a tool's file does not have.
	RuleUnknownField = Documented("unknown-field")
	// RuleFieldType is for a value of the wrong type.
	RuleFieldType = Documented("field-type")
	// RuleMissingField is for a required field that is absent.
	RuleMissingField = Documented("missing-field")
	// RuleInvalidValue is for a value that the server or a tool refuses.
	RuleInvalidValue = Documented("invalid-value")
)
