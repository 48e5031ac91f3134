// Package apiversion checks that an object's apiVersion and kind are served.
package apiversion

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rules removed-api, deprecated-api, optional-api, unknown-kind
// and rejected-kind.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "apiversion",
	Doc:      "report removed, deprecated and unknown API versions and kinds",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleRemoved, ruleDeprecated, ruleOptional, ruleUnknownKind, ruleRejected, model.RuleMissingField)

var (
	ruleRemoved     = model.Documented("removed-api")
	ruleDeprecated  = model.ForAuthors("deprecated-api")
	ruleOptional    = model.ForAuthors("optional-api")
	ruleUnknownKind = model.Documented("unknown-kind")
	ruleRejected    = model.Documented("rejected-kind")
)

// softDeprecations have no removal date, so the API's types do not record them.
var softDeprecations = map[string]struct {
	since       int
	replacement string
}{"v1 Endpoints": {33, "discovery.k8s.io/v1 EndpointSlice"}}

// mostMigrationNotes keeps the finding on an old CRD or Ingress readable.
const mostMigrationNotes = 3

func run(pass *analysis.Pass) (any, error) {
	server := scope.Of(pass).Server
	for _, object := range scope.Of(pass).Rejected {
		at := object.Origin.Locate(source.Path{"kind"}, source.Value)
		scope.Report(pass, model.At(at, ruleRejected, fmt.Sprintf("kind %s is on the list of rejected kinds", object.Kind())))
	}
	for _, judged := range scope.Of(pass).Verdicts() {
		kind := judged.BuiltInKind
		switch {
		case judged.Basis == kube.NotServed:
			scope.Report(pass, notServed(server, judged))
		case judged.Deprecation != "":
			scope.Report(pass, atVersion(judged, ruleDeprecated, judged.Deprecation))
		case kind == nil:
		case !kind.Served.Has(server.API.Minor):
			scope.Report(pass, outOfRelease(server.API, judged))
		default:
			if rule, message := standing(server.API, kind); rule != nil {
				scope.Report(pass, atVersion(judged, rule, message))
			}
		}
	}
	return nil, nil
}

// standing says what there is to know about a kind that the release serves.
func standing(release *api.Release, kind *api.Kind) (rule *model.Rule, message string) {
	name := kind.APIVersion + " " + kind.Name
	if soft, listed := softDeprecations[name]; listed && release.Minor >= soft.since {
		return ruleDeprecated, fmt.Sprintf("%s is deprecated since Kubernetes 1.%d; use %s", name, soft.since, soft.replacement)
	}
	if kind.Deprecated != 0 && release.Minor >= kind.Deprecated {
		message = fmt.Sprintf("%s is deprecated since Kubernetes 1.%d and removed in 1.%d", name, kind.Deprecated, kind.Removed)
		if successor := kube.Successor(release, kind.Name); successor != kind {
			message += "; use " + successor.APIVersion
		}
		return ruleDeprecated, message
	}
	if !kind.OnByDefault() {
		return ruleOptional, fmt.Sprintf("%s is off by default in Kubernetes %s; the cluster must have it switched on", name, release)
	}
	return nil, ""
}

// outOfRelease reports a built-in kind that is gone, or not there yet.
func outOfRelease(release *api.Release, judged kube.Judged) model.Finding {
	kind := judged.BuiltInKind
	removed := kind.Removed
	if kind.Served.Last != 0 {
		removed = kind.Served.Last + 1
	}
	rule, message := ruleRemoved, fmt.Sprintf("%s %s was removed in Kubernetes 1.%d", kind.APIVersion, kind.Name, removed)
	if kind.Served.First > release.Minor {
		rule, message = ruleUnknownKind, fmt.Sprintf("%s %s needs Kubernetes 1.%d, not %s", kind.APIVersion, kind.Name, kind.Served.First, release)
	}
	if judged.Successor == nil {
		if kind.Name == "PodSecurityPolicy" {
			message += "; use Pod Security admission"
		}
		return atVersion(judged, rule, message)
	}

	at := judged.Origin.Locate(source.Path{"apiVersion"}, source.Value)
	finding := model.At(at, rule, message+"; use "+judged.Successor.APIVersion)
	for _, fault := range judged.Migration[:min(len(judged.Migration), mostMigrationNotes)] {
		finding.Notes = append(finding.Notes, source.Related{Message: "with " + judged.Successor.APIVersion + ": " + fault.String()})
	}
	if rule == ruleRemoved && len(judged.Migration) == 0 && keepsMeaning(judged) {
		finding.Edits = model.Rename(at, kind.APIVersion, judged.Successor.APIVersion)
	}
	return finding
}

// keepsMeaning rules out the moves that are valid but do something else: an
// empty selector means no pods in policy/v1beta1, and all of them in policy/v1.
func keepsMeaning(judged kube.Judged) bool {
	if judged.Kind() == "PodDisruptionBudget" {
		selector := source.Get[map[string]any](judged.Data, "spec", "selector")
		return len(source.Get[map[string]any](selector, "matchLabels"))+len(source.Get[[]any](selector, "matchExpressions")) > 0
	}
	return judged.Successor.OnByDefault() && !judged.Partial
}

func atVersion(judged kube.Judged, rule *model.Rule, message string) model.Finding {
	return model.At(judged.Origin.Locate(source.Path{"apiVersion"}, source.Value), rule, message)
}
