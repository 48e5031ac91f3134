package kube

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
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
		isNew := func(fault Fault) bool { return fault.Class != Warning && !known[fault.Message] }
		if verdict.crash == nil && !slices.ContainsFunc(verdict.Faults, isNew) {
			trials = append(trials, trial{Change: change, remaining: messages(verdict.Faults)})
		}
	}
	return trials
}

func messages(faults []Fault) map[string]bool {
	set := make(map[string]bool, len(faults))
	for _, fault := range faults {
		set[fault.Message] = true
	}
	return set
}

// cause returns the change, made after a field was written, without which its
// fault is gone. If there is none, it returns the field's own location.
func (j Judged) cause(fault Fault, own source.Location) source.Location {
	mayDepend := fault.Class == Missing || fault.Class == Invalid || fault.Class == Warning && j.Rejected()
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

// leftDirective rewords the fault of a merge directive that is misspelt or is still
// there after the patches, which elsewhere may be a placeholder or part of a patch.
func (j Judged) leftDirective(fault Fault) Fault {
	if fault.Class != Unknowable || fault.Part != source.Key {
		return fault
	}
	// The value tells a misspelt directive from a variable such as $path.
	var meant []string
	switch value, _ := fault.Path.Lookup(j.Data); {
	case source.Get[[]any](value) != nil:
		meant = []string{retainKeys}
	case value == "delete" || value == "replace" || value == "merge":
		meant = []string{model.PatchDirective}
	}
	key := fault.Path.Key()
	if match, _ := suggest.Nearest(key, meant); match.Clear {
		fault.Class, fault.Message = UnknownField, fmt.Sprintf("%s; did you mean %q?", unknownField(j.Object, fault.Path), match.Name)
	} else if j.history != nil && (key == model.PatchDirective || key == retainKeys) {
		fault.Class, fault.Message = UnknownField, unknownField(j.Object, fault.Path)
		fault.Help = fmt.Sprintf("kustomize does not act on %s here, and leaves it in the output", key)
	}
	return fault
}

// withLeftDirectives returns the verdict with leftDirective applied, which equal
// objects with other histories do not share.
func (j Judged) withLeftDirectives() *Verdict {
	if !slices.ContainsFunc(j.Faults, func(f Fault) bool { return f.Class == Unknowable && f.Part == source.Key }) {
		return j.Verdict
	}
	own := *j.Verdict
	own.Faults = slices.Clone(own.Faults)
	for i, fault := range own.Faults {
		own.Faults[i] = j.leftDirective(fault)
	}
	return &own
}

const retainKeys = "$retainKeys"
