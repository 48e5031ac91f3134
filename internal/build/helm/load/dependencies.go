package load

import (
	"fmt"
	"path"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

const (
	// maxChartDepth bounds charts within charts, and so an archive that holds itself.
	maxChartDepth = 20
)

// addSubcharts loads what is in charts/, and then what `helm dependency build`
// would put there.
func (l *loader) addSubcharts(c *Chart, folder place) {
	broken := false
	vendored := c.files.below("charts")
	seen := map[string]bool{}
	for _, f := range vendored {
		name, _, _ := strings.Cut(f.name, "/")
		if seen[name] || strings.IndexAny(name, "_.") == 0 || path.Ext(f.name) == ".prov" {
			continue
		}
		if l.size > limits.ArchiveBytes {
			broken = true // the first one past the limit has been reported
			break
		}
		seen[name] = true
		subchart := l.vendored(f, name, vendored, folder)
		if broken = broken || subchart == nil; subchart != nil {
			c.Subcharts = append(c.Subcharts, subchart)
		}
	}
	for i, dependency := range c.Base.Metadata.Dependencies {
		// Helm takes a packaged chart as complete, and so does a broken charts/.
		if folder.files == nil || broken || c.hasVendored(dependency, len(seen)) || c.Subchart(dependency) != nil {
			continue
		}
		key := "name"
		if dependency.Version != "" && l.store.Absence(c.locked(dependency)).Lacks == remote.Version {
			key = "version"
		}
		at := c.Declarations.Locate(source.Path{"dependencies", i, key}, source.Value).Span
		if subchart := l.dependency(c.locked(dependency), dependency.Version, folder, at); subchart != nil {
			c.Subcharts = append(c.Subcharts, subchart)
		}
	}
	l.Incomplete = l.Incomplete || broken
}

func (l *loader) vendored(first file, name string, vendored fileList, parent place) *Chart {
	if path.Ext(name) == ".tgz" && first.name == name {
		return l.packed(first.data, first.head())
	}
	if first.name == name {
		l.report(RuleChart, first.head(), `Helm refuses a file in charts/ that is not a chart; move it, or start its name with "_"`)
		return nil
	}
	folder := place{}
	if parent.files != nil {
		folder = place{files: parent.files, name: path.Join(parent.name, "charts", name)}
	}
	return l.chart(vendored.below(name), folder, first.head())
}

// hasVendored reports whether one of the first subcharts, those from charts/, has
// the dependency's name. Helm asks no more than that.
func (c *Chart) hasVendored(dependency *chartv2.Dependency, count int) bool {
	return slices.ContainsFunc(c.Subcharts[:count], func(sub *Chart) bool { return sub.Base.Name() == dependency.Name })
}

// Subchart returns the chart that meets a dependency, or nil.
func (c *Chart) Subchart(dependency *chartv2.Dependency) *Chart {
	for _, sub := range c.Subcharts {
		if sub.Base.Name() == dependency.Name && chartutil.IsCompatibleRange(dependency.Version, sub.Base.Metadata.Version) {
			return sub
		}
	}
	return nil
}

// locked returns where a dependency is, at the version that the lock file chose.
func (c *Chart) locked(dependency *chartv2.Dependency) remote.Chart {
	ref := remote.Chart{Repository: dependency.Repository, Name: dependency.Name, Version: dependency.Version}
	if alias, isAlias := strings.CutPrefix(ref.Repository, "alias:"); isAlias {
		ref.Repository = "@" + alias
	}
	if c.Base.Lock != nil {
		for _, chosen := range c.Base.Lock.Dependencies {
			if chosen != nil && chosen.Name == dependency.Name && chartutil.IsCompatibleRange(dependency.Version, chosen.Version) {
				ref.Version = chosen.Version
			}
		}
	}
	return ref
}

// dependency loads a dependency that is not in charts/, or says at its
// declaration why it cannot. Until it is fetched, a chart of the repository in its
// range of versions stands in for it.
func (l *loader) dependency(ref remote.Chart, versions string, parent place, at source.Span) *Chart {
	missing := fmt.Sprintf("dependency %q is not in charts/", ref.Name)
	rest := "; the chart is checked without it"
	if other, isLocal := parent.dependency(ref.Repository); isLocal && slices.Contains(l.open, other) {
		l.report(RuleChart, at, fmt.Sprintf("dependency %q leads back to this chart", ref.Name))
		return nil
	} else if isLocal {
		return l.local(other)
	}
	standIn := func() *Chart {
		chart, found := parent.standIn(ref.Name, versions)
		if other := (place{parent.files, chart.dir}); found && !slices.Contains(l.open, other) {
			rest = fmt.Sprintf("; version %s in %s stands in for it", chart.version, chart.dir)
			return l.local(other)
		}
		return nil
	}
	if ref.Repository == "" || strings.HasPrefix(ref.Repository, localScheme) {
		subchart := standIn()
		if subchart == nil {
			missing += " or elsewhere in the repository"
		}
		l.report(model.RuleNotChecked, at, missing+rest)
		return subchart
	}
	archive, cached := l.store.Chart(ref)
	if !cached {
		subchart := standIn()
		note := model.Finding{Rule: model.RuleMissingInput, Span: at, Message: missing + rest + " until you run `kval-lint fetch`"}
		l.add(l.store.Absence(ref).Explain(note, fmt.Sprintf("dependency %q", ref.Name)))
		return subchart
	}
	subchart := l.fetched(ref, archive)
	if subchart == nil {
		l.report(model.RuleNotChecked, at, missing+", and the fetched copy does not load"+rest)
	}
	return subchart
}
