package helm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// latePatch stands for the newest patch release of a minor version.
const latePatch = 99

// servedAPIs holds a common.VersionSet for each minor version.
var servedAPIs sync.Map

// capabilities answers as a new cluster of the release would, where plain
// `helm template` lists every API that there has ever been, and no kinds.
func (r *Render) capabilities() *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	version, err := common.ParseKubeVersion(r.Release.KubeVersion)
	if err != nil {
		version, _ = common.ParseKubeVersion(fmt.Sprintf("v1.%d.%d", r.env.API.Minor, r.env.API.Patch)) // well formed
	}
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(builtInAPIs(r.env.API), r.Release.APIVersions, r.ownAPIs())
	return capabilities
}

func builtInAPIs(release *api.Release) common.VersionSet {
	if known, isKnown := servedAPIs.Load(release.Minor); isKnown {
		return known.(common.VersionSet)
	}
	var versions common.VersionSet
	for _, kind := range release.Kinds() {
		if kind.OnByDefault() {
			versions = append(versions, kind.APIVersion, kind.APIVersion+"/"+kind.Name)
		}
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	servedAPIs.Store(release.Minor, versions)
	return versions
}

// ownAPIs lists what crds/ defines. Helm installs that before it renders.
func (r *Render) ownAPIs() []string {
	var versions []string
	for chart := range r.Chart.enabled() {
		if chart.Absent || r.Release.seeksCRDs {
			continue
		}
		for _, document := range chart.content.crds() {
			group, kind, isCRD := (&model.Object{Data: document.Fields()}).Defines()
			for _, version := range source.Get[[]any](document.Data, "spec", "versions") {
				if apiVersion := group + "/" + source.Get[string](version, "name"); isCRD && source.Get[bool](version, "served") {
					versions = append(versions, apiVersion, apiVersion+"/"+kind)
				}
			}
		}
	}
	return versions
}

// checkKubeVersion applies the root chart's kubeVersion, as Helm does.
func (r *Render) checkKubeVersion() []model.Finding {
	wanted := r.Chart.content.base.Metadata.KubeVersion
	if wanted == "" {
		return nil
	}
	at := r.Chart.content.metadata.Locate(source.Path{"kubeVersion"}, source.Value)
	if at.Span.File.External {
		at = r.Release.Place()
	}
	if _, err := semver.NewConstraint(wanted); err != nil {
		return []model.Finding{model.At(at, ruleChart, fmt.Sprintf("kubeVersion %q is not a range of versions, so Helm installs the chart nowhere", wanted))}
	}
	version := r.input.Top["Capabilities"].(*common.Capabilities).KubeVersion
	anyPatch := r.Release.KubeVersion == "" && r.env.API.Patch == 0
	if chartutil.IsCompatibleRange(wanted, version.String()) ||
		anyPatch && chartutil.IsCompatibleRange(wanted, fmt.Sprintf("1.%d.%d", r.env.API.Minor, latePatch)) {
		return nil
	}
	message := fmt.Sprintf("the chart's kubeVersion %q rules out Kubernetes %s.%s", wanted, version.Major, version.Minor)
	if !r.env.VersionChosen && r.Release.KubeVersion == "" {
		finding := model.At(at, model.RuleUnknownValue, message+", which is only the default")
		finding.Help = "name your cluster's version with --kubernetes-version"
		return []model.Finding{finding}
	}
	return []model.Finding{model.At(at, ruleKubeVersion, message)}
}
