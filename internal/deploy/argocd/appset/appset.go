// Package appset expands an ApplicationSet into its Applications, as Argo CD's
// controller does: generators give rows of parameters, and each row fills in
// the template.
//
// What a generator would find outside the repository is given one stand-in row,
// whose parameters are placeholders.
package appset

import (
	"context"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// ruleGenerator is for whatever keeps the controller from making Applications.
var ruleGenerator = model.Documented("generator-error")

// An Application is the template, filled in.
type Application struct {
	deploy.Field
	// Files are those of this repository that gave it parameters.
	Files []string
	// Unsure is set when it may not be made, or may be made otherwise.
	Unsure bool
}

// An Expansion is the stage in which an ApplicationSet makes its Applications.
type Expansion struct {
	Applications []Application
	// Problems say what failed, and what could not be known.
	Problems []model.Finding
	// Files are those of this repository that the generators read.
	Files []string
	// Claims are the paths that the generators expect their repositories to have.
	Claims []deploy.Claim
	// Unfilled lists the places that ask for a parameter which a row surely lacks.
	Unfilled []Unfilled
	// GoTemplate is the dialect, and Fills is set if any parameter was filled in.
	GoTemplate, Fills bool
}

// StageName implements model.Stage.
func (*Expansion) StageName() string { return "generate" }

// An Unfilled is a request for a parameter that is not there, and fails nothing.
type Unfilled struct {
	// Name is as it is written, and Parameters are those that there are.
	Name       string
	Parameters []string
	// Path leads to the field within the template.
	Path source.Path
	At   source.Origin
}

type expander struct {
	Expansion
	set deploy.Consumer
	// surveying is set while it is not known which repository this is.
	surveying bool
	sandbox   *templates.Sandbox
	// rows counts those that any generator has given.
	rows int
	// reported holds the failures so far, which many rows may share.
	reported map[failureKey]bool
}

type failureKey struct {
	source.Span
	message string
}

// Expand returns what an ApplicationSet makes.
func Expand(ctx context.Context, set deploy.Consumer) *Expansion {
	return (&expander{set: set}).expand(ctx)
}

// Outline is Expand for a survey. It reads no files and looks up no objects.
func Outline(ctx context.Context, set deploy.Consumer) *Expansion {
	return (&expander{set: set, surveying: true}).expand(ctx)
}

func (e *expander) expand(ctx context.Context) *Expansion {
	spec := e.set.Spec()
	e.GoTemplate, e.reported = spec.Get("goTemplate").Value == true, map[failureKey]bool{}
	named := map[string]deploy.Field{}
	for _, generator := range spec.Get("generators").Items() {
		template := spec.Get("template")
		if own := generator.Get(kindOf(generator), "template"); own.IsSet() {
			template = template.Patched(withoutEmpty(own))
		}
		rows, _ := e.generate(ctx, generator, row{}) // a failure is reported, and gives none
		for _, r := range rows {
			if app, made := e.application(template, r); made && e.isFirstOfItsName(named, app, template, r) {
				e.Applications = append(e.Applications, app)
			}
		}
	}
	slices.Sort(e.Files)
	e.Files = slices.Compact(e.Files)
	return &e.Expansion
}

// withoutEmpty drops the fields by which a generator's template overrides nothing.
func withoutEmpty(template deploy.Field) deploy.Field {
	if template.Map() == nil {
		return template
	}
	entries := map[string]deploy.Field{}
	for key := range template.Map() {
		if entry := withoutEmpty(template.Get(key)); !source.IsEmpty(entry.Value) && entry.Value != false {
			entries[key] = entry
		}
	}
	return template.MapOf(entries)
}

func (e *expander) application(template deploy.Field, r row) (_ Application, made bool) {
	f := e.filler(r)
	app := Application{Field: f.fill(template, nil), Files: r.files, Unsure: r.uncertain}
	if patch := e.set.Spec().Get("templatePatch"); patch.Text() != "" && !f.failed {
		f.guessed = false
		text := f.fill(patch, source.Path{"templatePatch"})
		app.Unsure = app.Unsure || f.guessed
		switch documents := source.ParseYAML(source.EmbedAt(text.Text(), patch.Origin)); {
		case f.failed, len(documents) == 0:
		case documents[0].Fields() != nil:
			app.Field = app.Patched(deploy.Field{Value: documents[0].Data, Origin: documents[0]})
		case !f.guessed:
			e.fail(r, patch.Finding(ruleGenerator, "templatePatch is not a YAML map once it is filled in"))
			return app, false
		}
	}
	return app, !f.failed
}

// isFirstOfItsName reports a second Application of one name, unless the two may
// never be made together.
func (e *expander) isFirstOfItsName(named map[string]deploy.Field, app Application, template deploy.Field, r row) bool {
	name, known := app.Get("metadata", "name").Known()
	if !known || name == "" || app.Unsure || r.standIn {
		return true
	}
	first, repeated := named[name]
	if !repeated {
		named[name] = r.label
		return true
	}
	finding := template.Get("metadata", "name").Finding(ruleGenerator, fmt.Sprintf("two Applications get the name %q", name))
	finding.Notes = append(finding.Notes, gives(first), gives(r.label))
	e.fail(r, finding)
	return false
}

// gives is a note on the row that a label names.
func gives(label deploy.Field) source.Related {
	if label.Text() == "" {
		return source.Related{Span: label.At().Span, Message: "gives the parameters"}
	}
	return source.Related{Span: label.At().Span, Message: "gives the parameters of " + label.Text()}
}

// fail reports what stops the controller, if it surely meets the row.
func (e *expander) fail(r row, finding model.Finding) {
	if r.uncertain || e.set.Unsure {
		finding = model.Finding{Rule: model.RuleUnknownValue, Span: finding.Span, Message: "depends on a value that is not known offline: " + finding.Message}
	}
	e.report(finding)
}

func (e *expander) report(finding model.Finding) {
	if key := (failureKey{finding.Span, finding.Message}); !e.reported[key] {
		e.Problems, e.reported[key] = append(e.Problems, finding), true
	}
}

// spend counts rows, and reports false once there are too many.
func (e *expander) spend(rows int) bool {
	if e.rows += rows; e.rows <= limits.GeneratedRows {
		return true
	}
	message := fmt.Sprintf("not followed in full: the generators give more than the limit of %d sets of parameters", limits.GeneratedRows)
	e.report(e.set.Spec().Get("generators").Finding(model.RuleLimit, message))
	return false
}
