package explain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

const nameTheGate = "if the cluster has the gate on, say so under featureGates in .kval-lint.yaml"

// unlessGated turns into a warning what a cluster with one more feature gate takes.
func (w *wording) unlessGated(fault Fault, p placed) Fault {
	if gate := w.allowedBy[p.Error]; gate != "" {
		fault.Message += fmt.Sprintf(", unless the cluster switches on the feature gate %s", gate)
		fault.Class, fault.Help, fault.Guess, fault.Edits = Warning, nameTheGate, "", nil
	}
	return fault
}

// drops reports the fields that a feature gate makes the server leave out.
func (w *wording) drops(dropped []server.Drop) (faults []Fault) {
	// A rejection that the drop causes has said so already.
	told, named := slices.Collect(maps.Values(w.allowedBy)), w.shape.release.Gates.Settings()
	for _, drop := range dropped {
		if _, written := drop.Path.Lookup(w.object.Data); !written || slices.Contains(told, drop.Gate) {
			continue
		}
		name := subject(drop.Path)
		if item := source.Get[string](w.object.Data, drop.Path.Child("name")...); item != "" && drop.Path.Key() == "" {
			name = fmt.Sprintf("%q in %s", item, drop.Path.Parent().Key())
		}
		fault := Fault{Class: Warning, Path: drop.Path, Part: source.Key, Message: fmt.Sprintf("the server drops %s, as the feature gate %s is off", name, drop.Gate)}
		if _, isNamed := named[drop.Gate]; !isNamed {
			fault.Message += " by default in Kubernetes " + w.shape.release.String()
			fault.Help = nameTheGate
		}
		faults = append(faults, fault)
	}
	return faults
}
