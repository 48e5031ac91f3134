// Package analyzers lists kval-lint's own analyzers. To write another, see
// package objects.
package analyzers

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/apiversion"
	"github.com/kval-lint/kval-lint/analyzers/argoprojects"
	"github.com/kval-lint/kval-lint/analyzers/argosync"
	"github.com/kval-lint/kval-lint/analyzers/branches"
	"github.com/kval-lint/kval-lint/analyzers/build"
	"github.com/kval-lint/kval-lint/analyzers/charts"
	"github.com/kval-lint/kval-lint/analyzers/conformance"
	"github.com/kval-lint/kval-lint/analyzers/crdstructure"
	"github.com/kval-lint/kval-lint/analyzers/customresource"
	"github.com/kval-lint/kval-lint/analyzers/deployfields"
	"github.com/kval-lint/kval-lint/analyzers/fluxreconcile"
	"github.com/kval-lint/kval-lint/analyzers/kustomization"
	"github.com/kval-lint/kval-lint/analyzers/podsecurity"
	"github.com/kval-lint/kval-lint/analyzers/policies"
	"github.com/kval-lint/kval-lint/analyzers/quotas"
	"github.com/kval-lint/kval-lint/analyzers/references"
	"github.com/kval-lint/kval-lint/analyzers/settings"
	"github.com/kval-lint/kval-lint/analyzers/switches"
	"github.com/kval-lint/kval-lint/analyzers/syntax"
	"github.com/kval-lint/kval-lint/analyzers/unknownfield"
	"github.com/kval-lint/kval-lint/analyzers/unlisted"
	"github.com/kval-lint/kval-lint/analyzers/unusedvalues"
	"github.com/kval-lint/kval-lint/analyzers/updates"
	"github.com/kval-lint/kval-lint/analyzers/valuepaths"
	"github.com/kval-lint/kval-lint/analyzers/values"
	"github.com/kval-lint/kval-lint/analyzers/valuesschema"
)

// All returns a new list of every built-in analyzer.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		apiversion.Analyzer,
		argoprojects.Analyzer,
		argosync.Analyzer,
		branches.Analyzer,
		build.Analyzer,
		charts.Analyzer,
		conformance.Analyzer,
		crdstructure.Analyzer,
		customresource.Analyzer,
		deployfields.Analyzer,
		fluxreconcile.Analyzer,
		kustomization.Analyzer,
		references.Analyzer,
		podsecurity.Analyzer,
		policies.Analyzer,
		quotas.Analyzer,
		switches.Analyzer,
		settings.Analyzer,
		syntax.Analyzer,
		unknownfield.Analyzer,
		unlisted.Analyzer,
		unusedvalues.Analyzer,
		updates.Analyzer,
		valuepaths.Analyzer,
		values.Analyzer,
		valuesschema.Analyzer,
	}
}
