package admit

import (
	"fmt"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Fault is one reason to refuse a request.
type Fault struct {
	// Path is a field of the request, which need not be written.
	Path source.Path
	// Part is Key when the field is at fault whatever it holds.
	Part source.Part
	// Lacking is set when the field is written, but something in it is not.
	Lacking       bool
	Message, Help string
	Notes         []source.Related
}

// Finding puts a fault on the line to edit. There is none for a fault in a placeholder,
// or for the lack of what a controller may add.
func (r *Request) Finding(rule *model.Rule, fault Fault) []model.Finding {
	path, part := r.template.Child(fault.Path...), fault.Part
	value, _ := path.Lookup(r.From.Data)
	if part == source.Value && HasPlaceholder(value) || r.mayBeAddedTo && r.lacks(fault) {
		return nil
	}
	if r.lacks(fault) {
		path, part = path.Existing(r.From.Data), source.Key
	}
	where := fmt.Sprintf("at %s of %s", path, r.From.Object)
	if len(path) == 0 {
		path, part, where = source.Path{"kind"}, source.Value, "in "+r.From.String()
	}
	finding := model.At(r.From.Origin.Locate(path, part), rule, fault.Message)
	finding.Notes = append(append([]source.Related{{Message: where}}, finding.Notes...), fault.Notes...)
	finding.Help, finding.About = fault.Help, r.From.Object
	return []model.Finding{finding}
}

func (r *Request) lacks(fault Fault) bool { return fault.Lacking || !r.Writes(fault.Path) }

// Refusal is Finding for what the cluster itself refuses. That is no error once the
// object is stored, or where something may mend the request first.
func (r *Request) Refusal(rule *model.Rule, fault Fault) []model.Finding {
	findings := r.Finding(rule, fault)
	for i, finding := range findings {
		if r.IsMade() {
			finding = finding.AtMost(model.Warning)
		}
		if mender, ceiling := r.mender(fault); mender != nil {
			finding = finding.AtMost(ceiling)
			finding.Notes = append(finding.Notes, NoteAt(mender, source.Path{"metadata", "name"}, "changes such objects first, and may mend this"))
		}
		findings[i] = finding
	}
	return findings
}

// AtMost puts a ceiling on the level of some findings.
func AtMost(level model.Level, findings []model.Finding) []model.Finding {
	for i := range findings {
		findings[i] = findings[i].AtMost(level)
	}
	return findings
}

// NoteAt returns a note on a field of another object, or on the nearest that is written.
func NoteAt(object *model.Object, path source.Path, message string) source.Related {
	return source.Related{Span: object.Origin.Locate(path.Existing(object.Data), source.Value).Span, Message: message}
}

// Gap returns a note, on a field of the object that makes the demand, of what could
// not be checked against it.
func Gap(demand model.Member, path source.Path, message string) model.Finding {
	at := demand.Origin.Locate(path.Existing(demand.Data), source.Value).Span
	if (at.IsZero() || at.File.External) && demand.Unit != nil {
		at = demand.Unit.At.Locate(nil, source.Value).Span
	}
	return model.Finding{Rule: model.RuleNotChecked, Span: at, Message: message}
}
