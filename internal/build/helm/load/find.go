package load

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// The files that Helm knows by name.
const (
	ChartFile        = "Chart.yaml"
	RequirementsFile = "requirements.yaml"
	ValuesFile       = "values.yaml"
	SchemaFile       = "values.schema.json"
)

const localScheme = "file://"

// RuleChart is for a chart that Helm refuses before it runs any template.
var RuleChart = model.Documented("invalid-chart")

// A Package is a chart that has been found.
type Package struct {
	// Inputs are the repository's folders and files that the chart is read from,
	// and Opaque says that archives or fetched charts take part: see job.Job.
	Inputs []string
	Opaque bool

	// Linked are the inputs that a file:// dependency names, and StandIns those that
	// take the place of a published one.
	Linked, StandIns []string
	// Load reads the chart on first use.
	Load func() *Result
}

// A place is a chart's folder or archive in a tree of files.
type place struct {
	files *snapshot.Files
	name  string
}

// Resolve returns the path, free of links, of a chart folder or archive.
func Resolve(files *snapshot.Files, name string) (resolved string, isChart bool) {
	at, isChart := chartAt(files, name)
	return at.name, isChart
}

// Local returns the chart at a path that Resolve has given.
func Local(files *snapshot.Files, name string, store remote.Store) *Package {
	at := place{files: files, name: name}
	found := &Package{Load: sync.OnceValue(func() *Result {
		l := newLoader(store)
		return l.finish(l.local(at))
	})}
	if found.addInputs(at); files.IsExternal() {
		found.Inputs, found.Opaque = nil, true
	}
	return found
}

// Fetched returns the chart in a downloaded archive.
func Fetched(ref remote.Chart, archive []byte, store remote.Store) *Package {
	return &Package{Opaque: true, Load: sync.OnceValue(func() *Result {
		l := newLoader(store)
		return l.finish(l.fetched(ref, archive))
	})}
}

func chartAt(files *snapshot.Files, name string) (place, bool) {
	name, err := files.Resolve(name)
	if err == nil && !isArchive(name) {
		_, err = fs.Lstat(files, path.Join(name, ChartFile))
	}
	return place{files: files, name: name}, err == nil
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// addInputs adds a chart and those that it takes from other folders.
func (p *Package) addInputs(at place) {
	if slices.Contains(p.Inputs, at.name) {
		return
	}
	p.Inputs = append(p.Inputs, at.name)
	p.Opaque = p.Opaque || isArchive(at.name) || slices.ContainsFunc(at.files.Below(path.Join(at.name, "charts")), isArchive)
	for _, dependency := range dependenciesOf(at) {
		repository := source.Get[string](dependency, "repository")
		if other, isLocal := at.dependency(repository); isLocal {
			p.Linked = append(p.Linked, other.name)
			p.addInputs(other)
			continue
		}
		p.Opaque = p.Opaque || repository != ""
		if chart, found := at.standIn(source.Get[string](dependency, "name"), source.Get[string](dependency, "version")); found {
			first := len(p.Inputs)
			p.addInputs(place{at.files, chart.dir})
			p.StandIns = append(p.StandIns, p.Inputs[first:]...)
		}
	}
}

// dependency returns the chart that a file:// repository names.
func (p place) dependency(repository string) (place, bool) {
	name, isLocal := strings.CutPrefix(repository, localScheme)
	if !isLocal || p.files == nil || path.IsAbs(name) {
		return place{}, false
	}
	return chartAt(p.files, path.Join(p.name, name))
}

// File returns a file of the chart by its path inside it, or nil.
func (p *Package) File(name string) *source.File {
	if root := p.Load().Root; root != nil {
		return root.File(path.Clean(name))
	}
	return nil
}

type foldersKey struct{}

// Folders lists a tree's charts, subcharts included.
func Folders(files *snapshot.Files) []string {
	return snapshot.Fact(files, foldersKey{}, func(files *snapshot.Files) (folders []string) {
		for _, name := range inventory.Called(files, ChartFile) {
			if !isManifest(files, name) {
				folders = append(folders, path.Dir(name))
			}
		}
		return folders
	})
}

// isManifest tells a Kubernetes object that happens to be called Chart.yaml.
func isManifest(files *snapshot.Files, name string) bool {
	fields := FieldsIn(files, name)
	return fields["kind"] != nil && fields["metadata"] != nil && fields["name"] == nil
}

// FieldsIn returns a file's first document. Loading the chart reports any fault.
func FieldsIn(files *snapshot.Files, name string) map[string]any {
	if file, err := files.File(name); err == nil {
		if documents := source.ParseYAML(file); len(documents) > 0 {
			return documents[0].Fields()
		}
	}
	return nil
}
