package flux

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy"
)

// A packaging is how Flux packs a chart before it installs it.
type packaging struct {
	// spec names valuesFiles. They are in the tree if the chart comes from git, and
	// otherwise inside the chart.
	spec deploy.Field
	tree deploy.Tree
	// tracksRevision is set when the commit or digest goes into the chart's version.
	tracksRevision bool
}

// revision stands for a commit or digest, of which Flux takes as many characters.
const revision = "fluxrevision"

// valuesFiles starts with the single one of the beta versions.
func (c packaging) valuesFiles() []deploy.Field {
	files := c.spec.Get("valuesFiles").Items()
	if single := c.spec.Get("valuesFile"); single.Text() != "" {
		return slices.Insert(files, 0, single)
	}
	return files
}

// versionMetadata is what Flux puts after a "+" in the chart's version.
func (c packaging) versionMetadata() string {
	var parts []string
	if c.tracksRevision {
		parts = append(parts, revision)
	}
	if len(c.valuesFiles()) > 0 {
		parts = append(parts, "1") // the generation of the HelmChart
	}
	return strings.Join(parts, ".")
}

func (c packaging) read(chart *helm.Package) []deploy.File {
	var files []deploy.File
	for _, entry := range c.valuesFiles() {
		switch name, known := entry.Known(); {
		case !known:
			files = append(files, deploy.File{Named: entry})
		case c.tree.Files != nil:
			files = append(files, c.tree.Read(deploy.Clean(name), entry))
		default:
			files = append(files, deploy.ReadFromChart(chart, name, entry))
		}
	}
	return files
}
