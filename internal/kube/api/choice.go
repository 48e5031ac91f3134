package api

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/glob"
)

// A Choice gives the releases to check some paths against. Nil stands for the
// newest, where the user has chosen none.
type Choice struct {
	Paths    glob.Set
	Releases []*Release
}

// ParseReleases reads versions that commas separate, as in "1.33,1.34".
func ParseReleases(written string) (releases []*Release, err error) {
	for version := range strings.SplitSeq(written, ",") {
		release, err := ParseRelease(strings.TrimSpace(version))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(releases, func(other *Release) bool { return *other == *release }) {
			releases = append(releases, release)
		}
	}
	return releases, nil
}
