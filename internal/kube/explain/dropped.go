package explain

import (
	"fmt"
	"slices"
)

// blameDropped makes one fault of a misspelt field that the server drops and
// the field that it then misses: an error on the misspelling.
func blameDropped(faults []Fault, dropped []move) []Fault {
	if len(dropped) == 0 {
		return faults
	}
	missing := map[string]bool{}
	for _, fault := range faults {
		if fault.Class == Missing {
			missing[fault.aspect] = true
		}
	}
	meant, explained := map[string]string{}, map[string]bool{}
	for _, move := range dropped {
		if missing[move.to.String()] {
			meant[move.from.String()], explained[move.to.String()] = move.to.Key(), true
		}
	}
	for i := range faults {
		if name := meant[faults[i].Path.String()]; name != "" && faults[i].Class == Warning {
			faults[i].Class, faults[i].Help = UnknownField, fmt.Sprintf("the server drops it, and then refuses the schema for lack of %q", name)
		}
	}
	return slices.DeleteFunc(faults, func(fault Fault) bool { return fault.Class == Missing && explained[fault.aspect] })
}
