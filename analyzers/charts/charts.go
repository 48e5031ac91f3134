// Package charts finds what is wrong with a chart although its templates render.
package charts

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/tools/go/analysis"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/target"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleKubeVersion = model.Documented("chart-kube-version")
	ruleExponent    = model.ForAuthors("exponent-number")
	ruleUnknownHook = model.Documented("unknown-hook")
)

// Analyzer checks a chart's kubeVersion, its hooks and the numbers that it prints.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "charts",
	Doc:      "check a chart's kubeVersion, its hooks and the numbers that it prints",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleKubeVersion, ruleExponent, ruleUnknownHook)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || render.Values == nil || render.Chart.Library {
		return nil, nil
	}
	scope.Report(pass, kubeVersion(in.Server, render)...)
	for _, written := range render.Written() {
		scope.Report(pass, unknownHook(written)...)
		if in.Enabled(ruleExponent) {
			scope.Report(pass, exponents(render, written)...)
		}
	}
	return nil, nil
}

// latePatch stands for the newest patch release of a minor version.
const latePatch = 99

// kubeVersion applies the root chart's range, as Helm does.
func kubeVersion(server *target.Server, render *helm.Render) []model.Finding {
	wanted, at := render.KubeRange()
	if _, err := semver.NewConstraint(wanted); wanted == "" || err != nil {
		return nil // the build reports a range that is none
	}
	version, isOwn := render.KubeVersion(), render.Release.KubeVersion != ""
	anyPatch := !isOwn && server.API.Patch == 0
	if chartutil.IsCompatibleRange(wanted, version.String()) ||
		anyPatch && chartutil.IsCompatibleRange(wanted, fmt.Sprintf("1.%d.%d", server.API.Minor, latePatch)) {
		return nil
	}
	message := fmt.Sprintf("the chart's kubeVersion %q rules out Kubernetes %s.%s", wanted, version.Major, version.Minor)
	if !server.VersionChosen && !isOwn {
		finding := model.At(at, model.RuleUnknownValue, message+", which is only the default")
		finding.Help = "name your cluster's version with --kubernetes-version"
		return []model.Finding{finding}
	}
	return []model.Finding{model.At(at, ruleKubeVersion, message)}
}

// droppedHooks say what became of the events that only Helm 2 had.
var droppedHooks = map[string]string{
	"crd-install":  "only Helm 2 had that hook; move the CRD to crds/, or drop the annotation",
	"test-failure": `only Helm 2 had that hook; use "test", with a command that succeeds`,
}

func unknownHook(written helm.Written) []model.Finding {
	event, at, found := written.UnknownHook()
	if !found || event == "crd-install" && hasCopy(written) {
		return nil
	}
	message := fmt.Sprintf("Helm leaves this object out, because it has no hook called %q", event)
	if match, isNear := suggest.Nearest(event, helm.HookEvents); isNear {
		message += fmt.Sprintf("; did you mean %q?", match.Name)
	}
	finding := model.At(at, ruleUnknownHook, message)
	finding.Help = droppedHooks[event]
	return []model.Finding{finding}
}

// hasCopy reports whether crds/ defines the same kind, as it does in a chart that
// is meant for Helm 2 too.
func hasCopy(written helm.Written) bool {
	return slices.ContainsFunc(written.ChartCRDs(), func(crd *model.Object) bool { return crd.Name() == written.Name() })
}
