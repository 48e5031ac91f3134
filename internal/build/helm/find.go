package helm

import (
	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Package is a chart that has been found. It is loaded once, on first use.
type Package struct {
	*load.Package
	// parsed is most of a chart's memory.
	parsed once.Weak[parsed]
}

type localKey string

// Local returns the chart folder or archive at a path of the repository or of
// an external tree, or nil if there is none.
func (b *Builder) Local(files *snapshot.Files, name string) *Package {
	name, found := load.Resolve(files, name)
	if !found {
		return nil
	}
	return snapshot.Memo(files, localKey(name), func(files *snapshot.Files) *Package {
		return &Package{Package: load.Local(files, name, b.env.Remote)}
	})
}

// Named returns the repository's chart with this name and exact version, or nil.
func (b *Builder) Named(name, version string) *Package {
	if dir, found := load.Named(b.env.Repo, name, version); found {
		return b.Local(b.env.Repo, dir)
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
		return &Package{Package: load.Fetched(ref, archive, b.env.Remote)}
	})
}
