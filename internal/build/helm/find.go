package helm

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

const (
	chartFile        = "Chart.yaml"
	requirementsFile = "requirements.yaml"
	valuesFile       = "values.yaml"
	schemaFile       = "values.schema.json"
	localScheme      = "file://"
)

// A Package is a chart that has been found. It is loaded once, on first use.
type Package struct {
	// Inputs are the repository's folders and files that the chart is read from,
	// and Opaque says that archives or fetched charts take part: see job.Job.
	Inputs []string
	Opaque bool

	// linked are the inputs that a file:// dependency names.
	linked []string
	load   func() *loaded
}

// A place is a chart's folder or archive in a tree of files.
type place struct {
	files *snapshot.Files
	name  string
}

// Local returns the chart folder or archive at a path of the repository or of
// an external tree, or nil if there is none.
func (b *Builder) Local(files *snapshot.Files, name string) *Package {
	at, found := chartAt(files, name)
	if !found {
		return nil
	}
	return snapshot.Memo(files, localKey(at.name), func(files *snapshot.Files) *Package {
		at := place{files: files, name: at.name}
		found := &Package{load: sync.OnceValue(func() *loaded { return newLoader(b.env.Remote).root(at) })}
		found.addInputs(at)
		if files.IsExternal() {
			found.Inputs, found.Opaque = nil, true
		}
		return found
	})
}

type localKey string

func chartAt(files *snapshot.Files, name string) (place, bool) {
	name, err := files.Resolve(name)
	if err == nil && !isArchive(name) {
		_, err = fs.Lstat(files, path.Join(name, chartFile))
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
			p.linked = append(p.linked, other.name)
			p.addInputs(other)
			continue
		}
		p.Opaque = p.Opaque || repository != ""
		if chart, found := at.standIn(source.Get[string](dependency, "name"), source.Get[string](dependency, "version")); found {
			p.addInputs(place{at.files, chart.dir})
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

// Named returns the repository's chart with this name and exact version, or nil.
func (b *Builder) Named(name, version string) *Package {
	for _, chart := range publishedIn(b.env.Repo)[name] {
		if chart.version == version {
			return b.Local(b.env.Repo, chart.dir)
		}
	}
	return nil
}

// Remote returns a chart from the cache, or nil if it has not been fetched; the
// caller then reports model.RuleMissingInput.
func (b *Builder) Remote(ref remote.Chart) *Package {
	return snapshot.Memo(b.env.Repo, ref, func(*snapshot.Files) *Package {
		archive, cached := b.env.Remote.Chart(ref)
		if !cached {
			return nil
		}
		return &Package{Opaque: true, load: sync.OnceValue(func() *loaded {
			l := newLoader(b.env.Remote)
			return l.finish(l.fetched(ref, archive))
		})}
	})
}

// File returns a file of the chart by its path inside it, or nil.
func (p *Package) File(name string) *source.File {
	if root := p.load().root; root != nil {
		return root.files.text(path.Clean(name))
	}
	return nil
}
