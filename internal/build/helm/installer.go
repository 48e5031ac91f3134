package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// mayBeSupplied reports whether a value is empty only because what would set it
// is not at hand: an unknown layer, an absent subchart, or the installer.
func (r *Render) mayBeSupplied(path source.Path) bool {
	switch {
	case !source.IsEmpty(r.value(path)):
		return false
	case r.Incomplete || r.isUnknown(path) || r.mayComeFromAbsent(path):
		return true
	case !r.Release.own.installerMayAdd && !r.Release.own.needsParent:
		return false
	}
	if _, isMisspelt := r.misspelt(path); isMisspelt {
		return false
	}
	if r.Release.own.needsParent {
		return true
	}
	// What a values file empties, or takes away with a null further up, is that file's doing.
	if w, isSet := r.writer(r.firstMissing(path)); isSet && w.chart == nil {
		return false
	}
	_, isSet := r.writer(path)
	return isSet || r.awaitsInstaller() || r.isLeftBlank(path) || r.isSetByInstaller(path)
}

// LeavesToInstaller reports whether a value may rightly be unset: the chart is
// rendered on its own with values that need not be complete, and no layer sets it.
func (r *Render) LeavesToInstaller(path source.Path) bool {
	w, isSet := r.writer(path)
	return (r.Release.own.installerMayAdd || r.Release.own.needsParent) && (!isSet || w.chart != nil)
}

// IsGuessed reports whether only its name and place say that the render's values
// file is for this chart.
func (r *Render) IsGuessed() bool { return r.Release.own.installerMayAdd && !r.Defaults }

func (r *Render) mayComeFromAbsent(path source.Path) bool {
	owner := r.Chart.owner(path)
	return owner.Absent || slices.ContainsFunc(owner.importers(path[len(owner.Path):]), func(w writer) bool { return w.chart.Absent })
}

// awaitsInstaller reports whether Helm would refuse these values as incomplete.
func (r *Render) awaitsInstaller() bool {
	return r.Release.own.installerMayAdd && (slices.ContainsFunc(r.result.Failures, isRefusal) ||
		slices.ContainsFunc(r.violations(), func(v jsonschema.Violation) bool { return v.Kind == jsonschema.MissingKey }))
}

// isLeftBlank reports whether values.yaml shows a value that it does not set:
// below a key that is null, or in a comment.
func (r *Render) isLeftBlank(path source.Path) bool {
	missing := r.firstMissing(path)
	if _, isNull := r.writer(missing); isNull {
		return true
	}
	owner := r.Chart.owner(path)
	defaults := owner.content.File(load.ValuesFile)
	commented := regexp.MustCompile(`(?m)^\s*#\s*` + regexp.QuoteMeta(strings.ToValidUTF8(missing.Key(), "")) + `:`)
	return defaults != nil && commented.MatchString(defaults.Text)
}

// handsOnValues matches an installer that may set any value: it gives a chart all
// of its own, or those of other files and objects.
var handsOnValues = regexp.MustCompile(`toYaml \$?\.Values[\s)}]|\.Values \| toYaml|\b(valueFiles|valuesFiles?|valuesFrom)["']?\s*:|\b(template)?file\(|(?m)^releases:`)

// isSetByInstaller reports whether a file of the repository that installs the
// chart has every key on the way to a value. The chart's own render then lacks
// the value by design, though values.yaml does not say so.
func (r *Render) isSetByInstaller(value source.Path) bool {
	if !r.Release.own.installerMayAdd || len(value) == 0 || slices.ContainsFunc(value, isIndex) {
		return false
	}
	files := r.installers()
	if slices.ContainsFunc(files, func(file *source.File) bool { return handsOnValues.MatchString(file.Text) }) {
		return true
	}
	for _, step := range value {
		name := regexp.QuoteMeta(strings.ToValidUTF8(step.(string), ""))
		// A key is written in a map, or as a part of a parameter's dotted name.
		key := regexp.MustCompile(`\b` + name + `["']?\s*[:=]|(name["']?\s*[:=]|--set\S*)\s*["']?([\w-]+\.)*` + name + `\b`)
		files = slices.DeleteFunc(slices.Clone(files), func(file *source.File) bool { return !key.MatchString(file.Text) })
	}
	return len(files) > 0
}

// findInstallers lists the files that name the chart's folder as a chart, as a
// path or in a helm command. The defaults are also completed by the chart's other values files, but
// not by those in ci/: a chart that only its tests can render is broken.
func (r *Render) findInstallers() []*source.File {
	dir := path.Dir(r.Chart.Metadata.Path)
	name := strings.ToValidUTF8(path.Base(dir), "")
	names := regexp.MustCompile(`(?mi)((chart|path)\w*["']?\s*[:=]|^helmCharts:(?s:.*)\bname:|\bhelm\b.* )\s*["']?(\S*/)?` + regexp.QuoteMeta(name) + `/?(["'\s,}]|$)`)
	var installers []*source.File
	for _, other := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.env.Repo.Below(dir), inventory.Containing(r.env.Repo, name))))) {
		own := inside(dir, other)
		isValues := snapshot.Within(dir, other) && strings.HasPrefix(own, "values")
		if !isValues && inventory.FormatOf(other) == 0 || isValues && (!r.Defaults || own == load.ValuesFile || own == load.SchemaFile) {
			continue
		}
		if file, err := r.env.Repo.File(other); err == nil && (isValues || strings.Contains(file.Text, name) && names.MatchString(file.Text)) {
			installers = append(installers, file)
		}
	}
	return installers
}

// lacksInstallersItems reports whether a field of a map is null because its
// content is a value that only the installer sets.
func (m *manifest) lacksInstallersItems(path source.Path) bool {
	r := m.render
	isInstallers := func(read templates.Read) bool {
		return source.IsEmpty(r.value(read.Path)) && r.isSetByInstaller(read.Path)
	}
	for key, field := range source.Get[map[string]any](m.Data, path...) {
		if field != nil {
			continue
		}
		// Of the blocks that follow the key, only the first can be its own.
		writers := m.writers(m.content(path.Child(key)))
		if len(writers) > 0 && slices.ContainsFunc(ownReads(writers[0]), isInstallers) {
			return true
		}
	}
	return false
}
