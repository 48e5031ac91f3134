package load

import (
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A published chart is one in the repository, as a chart repository would list it.
type published struct {
	dir, version string
	// isWrapper is set if it depends on a chart of its own name, and so is not that chart.
	isWrapper bool
}

type publishedKey struct{}

// publishedIn lists the charts of a tree by name, in the order of their folders.
func publishedIn(files *snapshot.Files) map[string][]published {
	return snapshot.Fact(files, publishedKey{}, func(files *snapshot.Files) map[string][]published {
		charts := map[string][]published{}
		for _, dir := range Folders(files) {
			metadata := FieldsIn(files, path.Join(dir, ChartFile))
			name := source.Get[string](metadata, "name")
			isNamesake := func(dependency any) bool { return source.Get[string](dependency, "name") == name }
			if version, isText := metadata["version"].(string); isText {
				charts[name] = append(charts[name], published{dir, version, slices.ContainsFunc(dependenciesOf(place{files, dir}), isNamesake)})
			}
		}
		return charts
	})
}

func dependenciesOf(at place) (dependencies []any) {
	for _, file := range []string{ChartFile, RequirementsFile} {
		dependencies = append(dependencies, source.Get[[]any](FieldsIn(at.files, path.Join(at.name, file)), "dependencies")...)
	}
	return dependencies
}

// standIn returns the repository's newest chart that a dependency of this one allows.
func (p place) standIn(name, versions string) (found published, isFound bool) {
	if p.files == nil || p.files.IsExternal() {
		return published{}, false
	}
	for _, chart := range publishedIn(p.files)[name] {
		if chart.isWrapper || chart.dir == p.name || !chartutil.IsCompatibleRange(versions, chart.version) {
			continue
		}
		// Both versions parse, since they are in the range.
		if !isFound || semver.MustParse(chart.version).GreaterThan(semver.MustParse(found.version)) {
			found, isFound = chart, true
		}
	}
	return found, isFound
}

// Named returns the folder of a tree's first chart with a name and exact version.
func Named(files *snapshot.Files, name, version string) (dir string, found bool) {
	for _, chart := range publishedIn(files)[name] {
		if chart.version == version {
			return chart.dir, true
		}
	}
	return "", false
}
