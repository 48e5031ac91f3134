// Package kube gives the API server's verdict on an object by running the
// server's own decoding rules and validation, and words it for people.
package kube

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// JudgeAll judges each object of a unit. A panic in Kubernetes' code is returned
// as a finding.
func JudgeAll(server *target.Server, unit *model.Unit) (judged []Judged, crashes []model.Finding) {
	judge := newJudge(server, unit)
	// Trials have a budget of their own, so that they cost no object its verdict.
	trying := sync.OnceValue(func() *Judge { return newJudge(server, unit) })
	judged = make([]Judged, len(unit.Objects))
	for i, object := range unit.Objects {
		judged[i] = Judged{Object: object, Verdict: judge.Verdict(object)}
		if history, has := object.Origin.(source.History); has && !object.Partial {
			judged[i].history = history
			judged[i].tried = sync.OnceValue(func() []trial { return judged[i].trials(trying(), history) })
		}
		judged[i].Verdict = judged[i].withLeftDirectives()
		if cause := judged[i].crash; cause != nil {
			crashes = append(crashes, model.Crash(object.Origin.Locate(nil, source.Key).Span, cause))
		}
	}
	return judged, crashes
}

// Judged is an object with its verdict.
type Judged struct {
	*model.Object
	*Verdict

	// history and tried are set for a whole object that was built in steps.
	history source.History
	tried   func() []trial
}

// A Basis is what an object was judged against.
type Basis int

const (
	// NoSchema means that neither Kubernetes nor a usable CRD defines the kind.
	NoSchema Basis = iota
	// BuiltIn means Kubernetes' own types and validation.
	BuiltIn
	// Definition means a CustomResourceDefinition.
	Definition
	// NotServed means that the apiVersion or kind is missing or plainly wrong.
	NotServed
	// OtherTool means that the document configures a tool and never meets a cluster.
	OtherTool
	// Table means the types of a popular project.
	Table
)

// A Verdict is all that is wrong with one object. Equal objects share one.
type Verdict struct {
	Basis  Basis
	Faults []explain.Fault
	// BuiltInKind is the object's kind, which the release may no longer serve.
	BuiltInKind *api.Kind
	// Successor is what replaces a BuiltInKind that is not served, if anything.
	Successor *api.Kind
	// Migration lists what must change besides the apiVersion to reach Successor.
	Migration []explain.Fault
	// ServedVersions is set when a CRD defines the kind but not this version.
	ServedVersions []string
	// Deprecation is the CRD's warning for the object's version.
	Deprecation string
	// MisspeltKind is set when a fault says why the kind has no schema.
	MisspeltKind bool

	crash any
}

// Rejected reports whether the server would refuse the object's fields.
func (v *Verdict) Rejected() bool { return v.rejections() > 0 }

func (v *Verdict) rejections() int {
	count := 0
	for _, fault := range v.Faults {
		if fault.Class != explain.Warning && fault.Class != explain.Unknowable {
			count++
		}
	}
	return count
}

// RuleWarning is for what the server accepts with a warning.
var RuleWarning = model.ForAuthors("server-warning")

var classRules = map[explain.Class]*model.Rule{
	explain.UnknownField: model.RuleUnknownField, explain.WrongType: model.RuleFieldType, explain.Missing: model.RuleMissingField,
	explain.Invalid: model.RuleInvalidValue, explain.OverLimit: model.RuleLimit, explain.Warning: RuleWarning, explain.Unknowable: model.RuleUnknownValue,
}

// Finding traces a fault to the line to edit.
func (j Judged) Finding(fault explain.Fault) model.Finding {
	return j.FindingOf(cmp.Or(fault.Rule, classRules[fault.Class]), fault)
}

// FindingOf is Finding for a rule other than that of the fault's class.
func (j Judged) FindingOf(rule *model.Rule, fault explain.Fault) model.Finding {
	own := j.Origin.Locate(fault.Path, fault.Part)
	location := j.cause(fault, own)
	finding := model.At(location, rule, fault.String())
	finding.Help, finding.About = fault.Help, j.Object
	if j.MayBePatch && fault.Class == explain.Missing && fault.Help == "" {
		finding.Help = "no kustomization uses this file; if it is a patch, list it under patches or delete it"
	}
	where := "in " + j.String()
	if len(fault.Path) > 0 {
		where = fmt.Sprintf("at %s of %s", fault.Path, j.Object)
	}
	finding.Notes = append([]source.Related{{Message: where}}, finding.Notes...)
	if _, written := fault.Related.Lookup(j.Data); written && fault.Related != nil {
		other := j.Origin.Locate(fault.Related, source.Value)
		finding.Notes = append(finding.Notes, source.Related{Span: other.Span, Message: fault.Relation})
		if other.Trust == source.Unknown {
			finding = model.At(location.AtMost(source.Unknown), rule, fault.String())
		}
	}
	if fault.Authority != "" {
		finding.Notes = append(finding.Notes, source.Related{Message: fault.Authority})
	}
	if fault.Doubtful {
		finding = finding.AtMost(model.Warning)
	}
	if fault.Edits != nil {
		finding.Edits = model.OfField(fault.Path, fault.Edits(location))
	}
	return finding
}
