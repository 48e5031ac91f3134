package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/kval-lint/kval-lint/internal/build/catalog"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/glob"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A reader converts a document that matches the schema, and collects the
// mistakes that a schema cannot see.
type reader struct {
	doc      *source.Document
	repo     *snapshot.Files
	dir      string
	rules    rules.Set
	mistakes []*Mistake
}

func (r *reader) config() *Config {
	config := Default()
	if releases := r.releases(source.Path{"kubernetesVersion"}); len(releases) > 0 {
		config.Kubernetes[0].Releases = releases
	}
	config.FeatureGates = r.gates(source.Path{"featureGates"})
	config.FailOn = one(r, source.Path{"failOn"}, config.FailOn, model.ParseThreshold)
	config.BuildTime = one(r, source.Path{"buildTimeout"}, config.BuildTime, ParseTimeout)
	config.Baseline = one(r, source.Path{"baseline"}, "", r.confined)
	config.Exclude = each(r, source.Path{"exclude"}, r.pattern)
	config.Applied = each(r, source.Path{"applied"}, r.pattern)
	config.NotApplied = each(r, source.Path{"notApplied"}, r.pattern)
	config.CRDs = each(r, source.Path{"crds"}, r.existing)
	config.SchemaLocations = each(r, source.Path{"schemaLocations"}, r.schemaLocation)
	config.Catalog = r.address("catalog")
	config.Releases = r.address("releases")
	config.Projects = r.projects()
	config.Skip = each(r, source.Path{"skip"}, ParseKind)
	config.Reject = each(r, source.Path{"reject"}, ParseKind)
	config.Policies = r.policies(source.Path{"policies"})
	config.Overrides = []rules.Override{r.override(nil)}
	for _, at := range r.items(source.Path{"overrides"}) {
		override := r.override(at)
		config.Overrides = append(config.Overrides, override)
		if releases := r.releases(at.Child("kubernetesVersion")); len(releases) > 0 {
			config.Kubernetes = append(config.Kubernetes, api.Choice{Paths: override.Paths, Releases: releases})
		}
	}
	for _, at := range r.items(source.Path{"valueSets"}) {
		config.ValueSets = append(config.ValueSets, model.ValueSet{
			Chart: one(r, at.Child("chart"), "", r.chart),
			Files: each(r, at.Child("files"), r.existing),
		})
	}
	return config
}

// releases reads a version, or a list of them.
func (r *reader) releases(at source.Path) (releases []*api.Release) {
	value, _ := at.Lookup(r.doc.Data)
	if value == nil || source.IsCollection(value) {
		for _, item := range r.items(at) {
			releases = append(releases, r.releases(item)...)
		}
		return releases
	}
	version, isString := value.(string)
	if !isString {
		// YAML reads an unquoted 1.30 as the number 1.3, so take it as written.
		version = r.doc.Locate(at, source.Value).Span.Text()
	}
	releases, err := api.ParseReleases(version)
	r.check(at, source.Value, err)
	return releases
}

func (r *reader) gates(at source.Path) api.Gates {
	settings := map[string]bool{}
	for name, value := range source.Get[map[string]any](r.doc.Data, at...) {
		settings[name] = value == true
	}
	return api.NewGates(settings)
}

func (r *reader) override(at source.Path) rules.Override {
	override := rules.NewOverride()
	override.Paths = each(r, at.Child("paths"), r.pattern)
	for _, key := range []string{"enable", "disable"} {
		for _, item := range r.items(at.Child(key)) {
			r.check(item, source.Value, override.Switch(r.rules, r.text(item), key == "enable"))
		}
	}
	for id := range source.Get[map[string]any](r.doc.Data, at.Child("severity")...) {
		entry := at.Child("severity", id)
		r.check(entry, source.Key, override.SetLevel(r.rules, id, r.text(entry)))
	}
	return override
}

func (r *reader) pattern(written string) (glob.Pattern, error) { return glob.Compile(r.dir, written) }

// confined returns a path from the root. Links are left to the file system,
// which refuses those that lead out.
func (r *reader) confined(written string) (string, error) {
	name := path.Join(r.dir, written)
	if path.IsAbs(written) || name == ".." || strings.HasPrefix(name, "../") {
		return "", errOutside(written)
	}
	return name, nil
}

func (r *reader) existing(written string) (string, error) {
	name, err := r.confined(written)
	if err != nil {
		return "", err
	}
	switch name, err = r.repo.Resolve(name); {
	case errors.Is(err, snapshot.ErrOutside):
		return "", errOutside(written)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%q does not exist", written)
	}
	return name, err
}

func errOutside(written string) error {
	return fmt.Errorf("%q is outside the repository; only a flag can name such a path", written)
}

func (r *reader) chart(written string) (string, error) {
	dir, err := r.existing(written)
	if err != nil {
		return "", err
	}
	if _, err := fs.Stat(r.repo, path.Join(dir, "Chart.yaml")); err != nil {
		return "", fmt.Errorf("%q is not a chart: it has no Chart.yaml", written)
	}
	return dir, nil
}

func (r *reader) schemaLocation(written string) (string, error) {
	if _, err := catalog.New([]catalog.Location{{Template: written}}, nil, remote.Empty{}); err != nil {
		return "", err
	}
	if written == "default" || strings.HasPrefix(written, "http://") || strings.HasPrefix(written, "https://") {
		return written, nil
	}
	return r.confined(written)
}

var kindSyntax = regexp.MustCompile(`^(([a-z0-9.-]+/)?v\d[a-z0-9]*/)?[A-Z][A-Za-z0-9]*$`)

// ParseKind checks a kind to skip or reject. A misspelt one would match nothing,
// and say nothing.
func ParseKind(written string) (string, error) {
	if !kindSyntax.MatchString(written) {
		return "", fmt.Errorf("%q is not a kind; write it as Deployment or apps/v1/Deployment", written)
	}
	return written, nil
}

// ParseTimeout reads the time allowed for a build.
func ParseTimeout(written string) (time.Duration, error) {
	timeout, err := time.ParseDuration(written)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%q is not a time limit; write it as 30s or 2m", written)
	}
	return timeout, nil
}

// one converts the string at a path, if there is one.
func one[T any](r *reader, at source.Path, unset T, convert func(string) (T, error)) T {
	if _, set := at.Lookup(r.doc.Data); !set {
		return unset
	}
	value, err := convert(r.text(at))
	r.check(at, source.Value, err)
	return value
}

// each converts the strings in the list at a path.
func each[T any](r *reader, list source.Path, convert func(string) (T, error)) (values []T) {
	var zero T
	for _, at := range r.items(list) {
		values = append(values, one(r, at, zero, convert))
	}
	return values
}

func (r *reader) items(list source.Path) (paths []source.Path) {
	for i := range source.Get[[]any](r.doc.Data, list...) {
		paths = append(paths, list.Child(i))
	}
	return paths
}

func (r *reader) text(at source.Path) string { return source.Get[string](r.doc.Data, at...) }

func (r *reader) check(at source.Path, part source.Part, err error) {
	if err != nil {
		r.mistakes = append(r.mistakes, &Mistake{r.doc.Locate(at, part).Span, err.Error()})
	}
}
