package deploy

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// An Age places the installs of a tool in a repository against one of its
// releases. Ages combine with |.
type Age int

// The zero Age is for a repository that installs none.
const (
	// Older is for releases before that one.
	Older Age = 1 << iota
	// Newer is for that release and later ones.
	Newer
	// Mixed is for both, or for a release that cannot be named.
	Mixed = Older | Newer
)

// AgeOf places a version against a release. Only the first two numbers count.
func AgeOf(version string, major, minor uint64) Age {
	switch parsed, err := semver.NewVersion(version); {
	case err != nil:
		return Mixed
	case parsed.Major() < major || parsed.Major() == major && parsed.Minor() < minor:
		return Older
	}
	return Newer
}

// Installed places the releases of a project that the repository pins.
func Installed(files *snapshot.Files, project *projects.Project, major, minor uint64) (age Age) {
	var names []string
	for _, word := range project.Words() {
		names = append(names, inventory.Containing(files, word)...)
	}
	slices.Sort(names)
	var texts []*source.File
	for _, name := range slices.Compact(names) {
		if file, err := files.File(name); err == nil {
			texts = append(texts, file)
		}
	}
	pins := project.PinsIn(texts)
	if pins.Loose {
		return Mixed
	}
	for _, release := range pins.Releases {
		age |= AgeOf(release, major, minor)
	}
	return age
}

// Helm returns the Helm of a deployer, by its age against its first release with Helm 4.
func (a Age) Helm() model.HelmMajor {
	switch a {
	case Older:
		return model.Helm3
	case Newer:
		return model.Helm4
	default:
		return model.EitherHelm
	}
}
