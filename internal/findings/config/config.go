// Package config reads .kval-lint.yaml.
package config

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/glob"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// FileNames are the names under which the file is found, the preferred one first.
var FileNames = []string{".kval-lint.yaml", ".kval-lint.yml"}

//go:embed schema.json
var schemaJSON []byte

// A Config holds a file's settings. Its paths are relative to the repository
// root, and none leaves it.
type Config struct {
	// Kubernetes starts with the choice for every path, and goes on with those of overrides.
	Kubernetes   []api.Choice
	FeatureGates api.Gates
	FailOn       model.Level
	Overrides    []rules.Override
	Exclude      glob.Set
	// Applied and NotApplied overrule what the repository shows of a path's purpose.
	Applied, NotApplied glob.Set
	CRDs                []string
	// SchemaLocations are path templates, or URLs.
	SchemaLocations []string
	// Catalog and Releases are URLs, Off, or empty for the default.
	Catalog, Releases string
	// Projects gives a release, or Off, by a project's ID.
	Projects     map[string]string
	ValueSets    []model.ValueSet
	Skip, Reject []string
	Baseline     string
	BuildTime    time.Duration
	Policies     Policies
}

// Default returns the settings of a repository without a file.
func Default() *Config {
	return &Config{Kubernetes: []api.Choice{{Releases: []*api.Release{nil}}}, FailOn: model.Error}
}

// Release returns the first version that is chosen for every path, or nil.
func (c *Config) Release() *api.Release { return c.Kubernetes[0].Releases[0] }

// Versions lists, sorted, all that are checked against.
func (c *Config) Versions() (versions []string) {
	for _, choice := range c.Kubernetes {
		for _, release := range choice.Releases {
			versions = append(versions, cmp.Or(release, api.Newest()).String())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(versions)))
}

// Purpose returns what the settings say that a path is for, if they say.
func (c *Config) Purpose(path string) (model.Use, bool) {
	if c.Applied.Match(path) {
		return model.Standalone, true
	}
	return model.NotApplied, c.NotApplied.Match(path)
}

// A Mistake is a fault in the file.
type Mistake struct {
	Span    source.Span
	Message string
}

// Error has the shape of a finding, so that editors can jump to it.
func (m *Mistake) Error() string { return fmt.Sprintf("%s: error: %s", m.Span, m.Message) }

// Parse reads a file whose paths start from dir in a repository. The error
// joins every Mistake that was found.
func Parse(file *source.File, repository *snapshot.Files, dir string, known rules.Set) (*Config, error) {
	documents := source.ParseYAML(file)
	for _, doc := range documents {
		if doc.Err != nil {
			return nil, &Mistake{doc.Err.Span, doc.Err.Message}
		}
	}
	switch {
	case len(documents) == 0:
		return nil, &Mistake{file.LineSpan(1), `the file is empty; it needs at least "version: 1"`}
	case len(documents) > 1:
		return nil, &Mistake{documents[1].Locate(nil, source.Key).Span, "the settings must be one YAML document, but a second starts here"}
	}
	r := &reader{doc: documents[0], repo: repository, dir: dir, rules: known}
	if r.checkShape(); len(r.mistakes) > 0 {
		return nil, r.err()
	}
	config := r.config()
	if len(r.mistakes) > 0 {
		return nil, r.err()
	}
	return config, nil
}

func (r *reader) checkShape() {
	for _, repeat := range r.doc.RepeatedKeys() {
		r.mistakes = append(r.mistakes, &Mistake{repeat.Last, fmt.Sprintf("%q is already set on line %d", repeat.Path.Key(), repeat.First.From().Line)})
	}
	schema, faults := jsonschema.Compile(source.Parse(source.NewFile("schema.json", schemaJSON))[0].Data, jsonschema.Options{})
	if len(faults) > 0 {
		panic("the embedded schema is invalid: " + faults[0].Message)
	}
	for _, violation := range schema.Validate(r.doc.Data) {
		r.mistakes = append(r.mistakes, &Mistake{r.doc.Locate(violation.Path, violation.Part).Span, violation.Message})
	}
}

func (r *reader) err() error {
	slices.SortStableFunc(r.mistakes, func(a, b *Mistake) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	errs := make([]error, len(r.mistakes))
	for i, mistake := range r.mistakes {
		errs[i] = mistake
	}
	return errors.Join(errs...)
}
