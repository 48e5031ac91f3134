package api

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Gates are the feature gates that a cluster sets itself, in the form of the
// server's flag and sorted, as in "A=true,B=false". Equal settings compare equal.
type Gates string

// NewGates returns the Gates for some settings.
func NewGates(settings map[string]bool) Gates {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, name+"="+strconv.FormatBool(settings[name]))
	}
	return Gates(strings.Join(pairs, ","))
}

// Settings is the reverse of NewGates.
func (g Gates) Settings() map[string]bool {
	settings := map[string]bool{}
	for pair := range strings.SplitSeq(string(g), ",") {
		if name, value, isPair := strings.Cut(pair, "="); isPair {
			settings[name] = value == "true"
		}
	}
	return settings
}

// WithGates returns the release as a cluster with some gates runs it.
func (r *Release) WithGates(gates Gates) *Release {
	return &Release{Minor: r.Minor, Patch: r.Patch, Gates: gates}
}
