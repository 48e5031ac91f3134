// Package fluxreconcile reports what a Flux Kustomization builds, but then applies
// wrongly or not at all.
package fluxreconcile

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleUndecrypted = model.Documented("undecrypted-secret")
	ruleNoNamespace = model.Documented("no-namespace")
	ruleUndefined   = model.ForAuthors("undefined-variable")
)

// Analyzer reports the rules undecrypted-secret and no-namespace, and Flux's part
// of undefined-variable.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "fluxreconcile",
	Doc:      "report objects that Flux cannot apply, and variables that it cannot fill in",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleUndecrypted, ruleNoNamespace, ruleUndefined)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	reconcile, isReconciled := model.StageOf[flux.Reconcile](in.Unit)
	if !isReconciled || reconcile.Unsure {
		return nil, nil
	}
	scope.Report(pass, undecrypted(reconcile, in.Objects)...)
	if in.Enabled(ruleNoNamespace) {
		scope.Report(pass, withoutNamespace(reconcile, in)...)
	}
	if substitute, has := model.StageOf[flux.Substitute](in.Unit); has && in.Enabled(ruleUndefined) {
		scope.Report(pass, undefined(substitute)...)
		scope.Report(pass, inCommonMetadata(reconcile, substitute)...)
	}
	return nil, nil
}

func undecrypted(reconcile flux.Reconcile, applied []*model.Object) (findings []model.Finding) {
	spec := reconcile.Owner.Get("spec")
	if spec.Get("decryption").IsSet() {
		return nil
	}
	for _, object := range applied {
		if object.Kind() == "Secret" && model.IsEncrypted(object.Data) && !flux.Says(object, "decrypt", "disabled") {
			finding := spec.Finding(ruleUndecrypted, fmt.Sprintf(`%s is encrypted with SOPS, but "decryption" is not set`, object))
			finding.Notes = append(finding.Notes, definition(object))
			finding.Help = `set decryption.provider to "sops"`
			findings = append(findings, finding)
		}
	}
	return findings
}

func definition(object *model.Object) source.Related {
	return source.Related{Span: deploy.FieldOf(object).Get("kind").At().Span, Message: "defines it"}
}

// withoutNamespace reports on the Kustomization, since the same files may be right
// for another one.
func withoutNamespace(reconcile flux.Reconcile, in *scope.Scope) []model.Finding {
	spec := reconcile.Owner.Get("spec")
	switch {
	case reconcile.Repacked, spec.Get("targetNamespace").Text() != "":
		return nil
	case !reconcile.Owner.Get("metadata", "namespace").IsSet():
		return nil // what gives the Kustomization its own may give it a target too
	}
	lacking := slices.DeleteFunc(slices.Clone(in.Objects), func(object *model.Object) bool {
		return !source.IsEmpty(deploy.FieldOf(object).Get("metadata", "namespace").Value) || object.Partial ||
			flux.Says(object, "ssa", "ignore") || flux.Says(object, "reconcile", "disabled") || !isNamespaced(in, object)
	})
	if len(lacking) == 0 {
		return nil
	}
	finding := spec.Get("path").Or(spec).Finding(ruleNoNamespace, fmt.Sprintf("%s has no namespace, and Flux has no default one", lacking[0]))
	finding.Notes = append(finding.Notes, definition(lacking[0]))
	if len(lacking) > 1 {
		finding.Notes = append(finding.Notes, source.Related{Message: fmt.Sprintf("%d objects here have none", len(lacking))})
	}
	finding.Help = `set "targetNamespace" here, or "namespace" in the kustomization or the object`
	return []model.Finding{finding}
}

// isNamespaced is false for a kind that nothing at hand defines.
func isNamespaced(in *scope.Scope, object *model.Object) bool {
	if kind := api.AnyKind(object.APIVersion(), object.Kind()); kind != nil {
		return kind.Namespaced
	}
	if crds := in.Server.CRDs(object.Group(), object.Kind()); len(crds) > 0 {
		return !slices.ContainsFunc(crds, func(crd *model.Object) bool { return source.Get[string](crd.Data, "spec", "scope") != "Namespaced" })
	}
	kind := projects.Find(object.APIVersion(), object.Kind())
	return kind != nil && kind.Namespaced
}
