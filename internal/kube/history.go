package kube

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
)

// A trial is the verdict on an object without one of the changes made to it.
type trial struct {
	source.Change
	// remaining holds the messages of the faults that the object still has.
	remaining map[string]bool
}

// trials undoes each change in turn, and keeps those that the object can do
// without: a new fault may only be hiding an old one.
func (j Judged) trials(judge *Judge, history source.History) []trial {
	known := messages(j.Faults)
	var trials []trial
	for _, change := range history.Changes() {
		undone := *j.Object
		undone.Data = change.Undone
		verdict := judge.Verdict(&undone)
		isNew := func(fault explain.Fault) bool { return fault.Class != explain.Warning && !known[fault.Message] }
		if verdict.crash == nil && !slices.ContainsFunc(verdict.Faults, isNew) {
			trials = append(trials, trial{Change: change, remaining: messages(verdict.Faults)})
		}
	}
	return trials
}

func messages(faults []explain.Fault) map[string]bool {
	set := make(map[string]bool, len(faults))
	for _, fault := range faults {
		set[fault.Message] = true
	}
	return set
}

// cause returns the change, made after a field was written, without which its
// fault is gone. If there is none, it returns the field's own location.
func (j Judged) cause(fault explain.Fault, own source.Location) source.Location {
	mayDepend := fault.Class == explain.Missing || fault.Class == explain.Invalid || fault.Class == explain.Warning && j.Rejected()
	if j.history == nil || !mayDepend || own.Trust == source.Unknown {
		return own
	}
	written := j.history.Step(fault.Path, fault.Part)
	for _, t := range j.tried() {
		if t.Step > written && !t.remaining[fault.Message] {
			t.Via = append(slices.Clip(t.Via), source.Related{Span: own.Span, Message: "is valid without this change"})
			return t.Location
		}
	}
	return own
}

// withLeftDirectives returns the verdict with explain.LeftDirective applied, which equal
// objects with other histories do not share.
func (j Judged) withLeftDirectives() *Verdict {
	if !slices.ContainsFunc(j.Faults, func(f explain.Fault) bool { return f.Class == explain.Unknowable && f.Part == source.Key }) {
		return j.Verdict
	}
	own := *j.Verdict
	own.Faults = slices.Clone(own.Faults)
	for i, fault := range own.Faults {
		own.Faults[i] = explain.LeftDirective(j.Object, fault, j.history != nil)
	}
	return &own
}
