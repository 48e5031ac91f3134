// Package server runs the API server's own code on an object, a stage at a time:
// decode, default, create. It answers in the server's words, which package explain
// puts in the author's.
package server

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var emulated struct {
	sync.Mutex
	release api.Release
}

// Emulate switches to a release's CEL libraries and feature gates, with its Gates
// over the defaults. Kubernetes keeps these process-wide, so no object may be
// judged for another release meanwhile.
func Emulate(release *api.Release) error {
	emulated.Lock()
	defer emulated.Unlock()
	if emulated.release == *release {
		return nil
	}
	emulated.release = api.Release{}
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	target := version.MajorMinor(1, uint(release.Minor))
	effective, _ := compatibility.DefaultComponentGlobalsRegistry.ComponentGlobalsOrRegister(
		basecompatibility.DefaultKubeComponent, compatibility.DefaultBuildEffectiveVersion(), feature.DefaultMutableFeatureGate)
	effective.SetEmulationVersion(target)
	// New CEL expressions may use only what the release before also has.
	effective.SetMinCompatibilityVersion(target.SubtractMinor(1))
	if err := feature.DefaultMutableFeatureGate.SetEmulationVersion(target); err != nil {
		return fmt.Errorf("setting the feature gates of Kubernetes %s: %w", release, err)
	}
	states, err := gateStates(release)
	if err != nil {
		return err
	}
	gates.states.Store(&states)
	emulated.release = *release
	return nil
}

// gateStates lays a release's Gates over its defaults.
func gateStates(release *api.Release) (map[featuregate.Feature]gateState, error) {
	specs, states := feature.DefaultMutableFeatureGate.GetAll(), map[featuregate.Feature]gateState{}
	for name := range feature.DefaultMutableFeatureGate.GetAllVersioned() {
		states[name] = gateState{} // for the gates of later releases, which specs lacks
	}
	var names []string
	for name, spec := range specs {
		states[name] = gateState{on: spec.Default, switchable: !spec.LockToDefault && spec.PreRelease != featuregate.Deprecated}
		names = append(names, string(name))
	}
	settings := release.Gates.Settings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		spec, known := specs[featuregate.Feature(name)]
		if !known || name == "AllAlpha" || name == "AllBeta" {
			advice := fmt.Sprintf("name single gates that 1.%d still has", api.NewestMinor)
			if match, isNear := suggest.Nearest(name, names); isNear && !known {
				advice = fmt.Sprintf("did you mean %q?", match.Name)
			}
			return nil, fmt.Errorf("featureGates: cannot set %q for Kubernetes %s; %s", name, release, advice)
		}
		if spec.LockToDefault && spec.Default != settings[name] {
			return nil, fmt.Errorf("featureGates: %s is always %t in Kubernetes %s", name, spec.Default, release)
		}
		states[featuregate.Feature(name)] = gateState{on: settings[name], switchable: !spec.LockToDefault, named: true}
	}
	return states, nil
}
