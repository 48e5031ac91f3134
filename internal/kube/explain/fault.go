// Package explain turns what the API server says into faults: it places each on
// the field that was written, sifts out those that follow from another, and words
// the rest. All matching of the server's English is in english.go.
package explain

import (
	"fmt"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Class is a sort of fault.
type Class int

// The classes. All but the last two count as refused.
const (
	UnknownField Class = iota
	WrongType
	Missing
	Invalid
	// OverLimit is too costly to judge.
	OverLimit
	// Warning is accepted by the server, with a warning.
	Warning
	// Unknowable is refused only because of a placeholder.
	Unknowable
)

// A Fault is one thing wrong with an object.
type Fault struct {
	Class Class
	// Path exists in the object. For a missing field it is the enclosing one.
	Path          source.Path
	Part          source.Part
	Message, Help string
	// Guess is the name or value that was probably meant.
	Guess string
	// Related is the other field of a conflict, and Relation says what it does.
	Related  source.Path
	Relation string
	// Edits repairs the fault at its traced location, if that can be done surely.
	Edits func(source.Location) []model.Edit
	// Rule is set where it is not that of the class.
	Rule *model.Rule
	// Authority says what judged the field, if that was not the user's own cluster or CRD.
	Authority string
	// Doubtful is set where the cluster may take the object after all.
	Doubtful bool

	// aspect tells apart the faults that share the Path of one map or list.
	aspect string
}

// String returns the message with the guess.
func (f Fault) String() string {
	if f.Guess == "" {
		return f.Message
	}
	return fmt.Sprintf("%s; did you mean %q?", f.Message, f.Guess)
}
