package helm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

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
	capabilities.APIVersions = slices.Concat(builtInAPIs(r.env.API), r.Release.APIVersions, r.ownAPIs(), r.clusterAPIs())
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
		for _, document := range chart.content.CRDs() {
			versions = append(versions, definedAPIs(&model.Object{Data: document.Fields()})...)
		}
	}
	return versions
}

// checkKubeRange reports a kubeVersion that no cluster can meet.
func (r *Render) checkKubeRange() []model.Finding {
	wanted, at := r.KubeRange()
	if _, err := semver.NewConstraint(wanted); wanted == "" || err == nil {
		return nil
	}
	return []model.Finding{model.At(at, load.RuleChart, fmt.Sprintf("kubeVersion %q is not a range of versions, so Helm installs the chart nowhere", wanted))}
}
