// Package server runs the API server's own code on an object, a stage at a time:
// decode, default, create. It answers in the server's words, which package explain
// puts in the author's.
package server

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var emulated struct {
	sync.Mutex
	minor int
}

// Emulate sets the feature gates and CEL libraries to a release's defaults.
// Kubernetes keeps them process-wide.
func Emulate(release *api.Release) error {
	emulated.Lock()
	defer emulated.Unlock()
	if emulated.minor == release.Minor {
		return nil
	}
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
	emulated.minor = release.Minor
	return nil
}
