package download

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// highestTag returns the tag that a Flux or Argo CD range stands for.
func highestTag(tags []string, wanted string, choice remote.Choice) (string, error) {
	within, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", lacksf(remote.Version, "%q is not a range of versions", wanted)
	}
	filter, err := regexp.Compile(choice.Filter)
	if err != nil {
		return "", failuref("the filter for tags is not a regular expression: %v", err)
	}
	var best, newest *semver.Version
	for _, tag := range tags {
		text, hasPrefix := strings.CutPrefix(tag, choice.Prefix)
		version, err := semver.NewVersion(text)
		// A registry's own spelling of the tag is what the filter sees.
		if err != nil || !hasPrefix || !filter.MatchString(strings.ReplaceAll(tag, "+", "_")) || choice.By == remote.ByFluxRange && !isExact(text) {
			continue
		}
		if newest == nil || version.GreaterThan(newest) {
			newest = version
		}
		if within.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	switch {
	case best != nil:
		return choice.Prefix + best.Original(), nil
	case newest != nil:
		return "", lacksf(remote.Version, "no tag matches %q; the newest is %s", wanted, choice.Prefix+newest.Original())
	}
	return "", lacksf(remote.Version, "no tag matches %q", wanted)
}
