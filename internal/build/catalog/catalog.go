// Package catalog finds JSON Schemas for the kinds that have no CRD at hand,
// in the places that kubeconform's -schema-location templates name.
package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

var errNotFetched = errors.New("not fetched")

// A Location is one place to look for schemas.
type Location struct {
	// Template is a path or an http(s) URL in kubeconform's template syntax.
	Template string
	// FS holds the files of a path. It is nil for a path from the command line,
	// which may lead anywhere; a repository's config gets its confined tree.
	FS fs.FS
}

// A Catalog looks in its locations in order. It is safe for concurrent use.
type Catalog struct {
	patterns []pattern
	store    remote.Store
	// schemas holds one for each apiVersion and kind.
	schemas once.Map[[2]string, target.Schema]
	// isPublic is set for the catalog that the user has not asked for.
	isPublic bool

	// The rest is set by UseFallbacks.
	public       *Catalog
	publicIsOn   bool
	releases     string
	releaseStore remote.Store
	documents    once.Map[string, []string]
	crds         once.Map[[2]string, []*model.Object]
}

// New checks the templates and reads nothing. The release is nil unless the
// user chose one. The store may answer with no content for a URL that is known
// not to exist, as remote.Cache.Optional does.
func New(locations []Location, release *api.Release, store remote.Store) (*Catalog, error) {
	catalog := &Catalog{store: store}
	for _, location := range locations {
		// kubeconform's default holds only the built-in kinds, which need no schema here.
		if location.Template == "default" {
			continue
		}
		parsed, err := parsePattern(location, release)
		if err != nil {
			return nil, err
		}
		catalog.patterns = append(catalog.patterns, parsed)
	}
	return catalog, nil
}

// Lookup implements target.Catalog. Each kind's schema is compiled once, on first
// use. When there is none because one is unfetched or broken, it returns false
// with a Schema that only says so.
func (c *Catalog) Lookup(apiVersion, kind string) (target.Schema, bool) {
	found := c.schemas.Get([2]string{apiVersion, kind}, func() target.Schema { return c.find(apiVersion, kind) })
	_, usable := found.(*schema)
	return found, usable
}

func (c *Catalog) find(apiVersion, kind string) target.Schema {
	var excuse target.Schema
	for _, pattern := range c.patterns {
		for _, name := range pattern.expand(apiVersion, kind) {
			found, err := c.load(pattern.files, name, apiVersion, kind)
			switch {
			case err == nil:
				return found
			case excuse == nil && !errors.Is(err, fs.ErrNotExist):
				excuse = c.excuse(name, kind, err)
			}
		}
	}
	return excuse
}

// excuse says why a schema is not at hand.
func (c *Catalog) excuse(name, kind string, err error) target.Schema {
	switch why := c.store.Absence(remote.File{URL: name}).Reason; {
	case !errors.Is(err, errNotFetched):
		return unusable{model.RuleNotChecked, fmt.Sprintf("%s was not checked against the schema %s, which cannot be used: %v", kind, display(name), err)}
	case why != "":
		return unusable{model.RuleMissingInput, fmt.Sprintf("%s was not checked against its schema, which could not be fetched: %s", kind, why)}
	case c.isPublic:
		return unasked{}
	}
	return unusable{model.RuleMissingInput, fmt.Sprintf(`%s was not checked against its schema, which has not been downloaded; run "kval-lint fetch"`, kind)}
}

func (c *Catalog) load(files fs.FS, name, apiVersion, kind string) (*schema, error) {
	content, err := c.read(files, name)
	if err != nil {
		return nil, err
	}
	var raw any
	if json.Unmarshal([]byte(source.NewFile(name, content).Text), &raw) != nil {
		return nil, errors.New("it is not JSON")
	}
	options := jsonschema.Options{
		Draft: jsonschema.Draft4, URL: name, Remote: c.store.File,
		// In a CRD, a duration is "90s" and not ISO 8601.
		Formats: map[string]func(string) bool{"duration": strfmt.IsDuration},
	}
	if !isURL(name) {
		options.URL, options.Local = c.siblings(files, name)
	}
	compiled, faults := jsonschema.Compile(raw, options)
	if compiled == nil {
		return nil, errors.New(faults[0].Message)
	}
	return &schema{name: display(name), raw: raw, compiled: compiled, crd: definitionOf(content, apiVersion, kind), isPublic: c.isPublic}, nil
}

// siblings returns the URL of a local schema, and the reader of the files that
// it refers to. They must be at or below the schema's own folder.
func (c *Catalog) siblings(files fs.FS, name string) (string, func(string) ([]byte, bool)) {
	dir, base := path.Split(filepath.ToSlash(name))
	return (&url.URL{Scheme: "file", Path: "/" + base}).String(), func(sibling string) ([]byte, bool) {
		content, err := c.read(files, dir+path.Clean(sibling)[1:])
		return content, err == nil
	}
}

func (c *Catalog) read(files fs.FS, name string) ([]byte, error) {
	switch {
	case isURL(name):
		content, cached := c.store.File(name)
		if !cached {
			return nil, errNotFetched
		}
		if len(content) == 0 {
			return nil, fs.ErrNotExist
		}
		return content, nil
	case files == nil:
		return snapshot.New(os.DirFS(filepath.Dir(name))).Bytes(filepath.Base(name))
	}
	return snapshot.New(files).Bytes(path.Clean(name))
}

func isURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// display returns a path or URL as a message may show it.
func display(name string) string {
	if !isURL(name) {
		return name
	}
	return secret.Address(name)
}
