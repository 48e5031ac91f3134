// Package customresource checks the kinds that Kubernetes does not define itself.
package customresource

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/catalog"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/deployers"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/target"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer judges custom resources by their CRD, else by a project's table or a
// schema catalog, and reports the rule missing-schema when there is none of those.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "customresource",
	Doc:      "check custom resources against their CRDs, their project's types or a schema catalog",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, model.RuleFieldType, model.RuleMissingField, model.RuleInvalidValue, kube.RuleWarning, model.RuleMissingSchema,
	catalog.RuleUnknownField, kube.RuleUnknownToProject)

func run(pass *analysis.Pass) (any, error) {
	server := scope.Of(pass).Server
	noted := map[string]bool{}
	for _, judged := range scope.Of(pass).Verdicts() {
		if judged.Basis != kube.Definition && judged.Basis != kube.Table && judged.Basis != kube.NoSchema {
			continue
		}
		for _, fault := range judged.Faults {
			if fault.Class != explain.UnknownField && !isStraySetting(judged, fault) {
				scope.Report(pass, judged.Finding(fault))
			}
		}
		switch judged.Basis {
		case kube.Table:
			// The user's own schema would have come first, had it been usable.
			if excuse, _ := server.NamedSchema(judged.Object); excuse != nil {
				scope.Report(pass, excuse.Check(judged.Object)...)
			}
		case kube.NoSchema:
			if schema, _ := server.CatalogSchema(judged.Object); schema != nil {
				scope.Report(pass, bySchema(server, schema, judged.Object)...)
			} else if kind := judged.APIVersion() + " " + judged.Kind(); !noted[kind] && !judged.MisspeltKind {
				noted[kind] = true
				scope.Report(pass, withoutSchema(server, judged.Object))
			}
		}
	}
	return nil, nil
}

// isStraySetting reports whether the rule stray-setting has the same to say of a field.
func isStraySetting(judged kube.Judged, fault explain.Fault) bool {
	if judged.Basis != kube.Table || fault.Part != source.Key || fault.Rule == nil {
		return false
	}
	_, shape := deploy.DeployerOf(deployers.All, judged.Object)
	return shape != nil && slices.ContainsFunc(deploy.Strays(shape, judged.Data), func(stray deploy.Stray) bool { return slices.Equal(stray.Path, fault.Path) })
}

// bySchema runs a schema's CEL rules only on an object that fits it, as the server does.
func bySchema(server *target.Server, schema target.Schema, object *model.Object) []model.Finding {
	findings := schema.Check(object)
	if schema.Rules() == nil || slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rule != catalog.RuleUnknownField }) {
		return findings
	}
	judged := kube.JudgeByRules(server, schema.Rules(), object)
	if judged.Basis != kube.Definition {
		return append(findings, schema.Attribute(atKind(object, model.RuleMissingSchema, "the CEL rules for "+object.Kind()+" were not run, because its schema is not that of a CRD")))
	}
	// A rule may fail only for want of the field that is misspelt.
	if len(findings) > 0 {
		return findings
	}
	for _, fault := range judged.Faults {
		findings = append(findings, schema.Attribute(judged.Finding(fault)))
	}
	return findings
}

func withoutSchema(server *target.Server, object *model.Object) model.Finding {
	note := atKind(object, model.RuleMissingSchema, fmt.Sprintf("no schema for %s %s, so objects of this kind were not checked", object.APIVersion(), object.Kind()))
	note.Help = "add its CRD to the repository, or use --crds or --schema-location"
	if server.Catalog != nil && server.Catalog.MayFetch(object.APIVersion(), object.Kind()) {
		note.Help = `run "kval-lint fetch", ` + note.Help
	}
	var others []string
	var project fmt.Stringer
	for _, kind := range server.TableKinds(object.Group()) {
		if kind.Name == object.Kind() {
			others, project = append(others, kind.APIVersion), kind.Project
		}
	}
	if project != nil {
		note.Notes = []source.Related{{Message: fmt.Sprintf("%s has this kind only in %s", project, strings.Join(others, ", "))}}
	}
	return note
}

func atKind(object *model.Object, rule *model.Rule, message string) model.Finding {
	return model.Finding{Rule: rule, Span: object.Origin.Locate(source.Path{"kind"}, source.Value).Span, Message: message}
}
