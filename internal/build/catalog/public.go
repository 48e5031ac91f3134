package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// Where a fetch looks for what the repository does not name.
const (
	DefaultPublic   = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"
	DefaultReleases = "https://github.com"
)

// publicLayout completes an address that names only a folder.
const publicLayout = "/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

// Fallbacks are the addresses of the public catalog and of projects' releases. An
// empty one is off.
type Fallbacks struct{ Public, Releases string }

// UseFallbacks makes the catalog answer from the fallbacks too. It is called before any lookup.
func (c *Catalog) UseFallbacks(fallbacks Fallbacks, cache *remote.Cache) (err error) {
	if c.publicIsOn = fallbacks.Public != ""; cache.IsVoid() {
		return nil
	}
	if fallbacks.Releases != "" {
		c.releases, c.releaseStore = strings.TrimSuffix(fallbacks.Releases, "/")+"/", cache.Spare(true)
	}
	if template := fallbacks.Public; template != "" {
		if !strings.HasSuffix(template, "json") {
			template = strings.TrimSuffix(template, "/") + publicLayout
		}
		if c.public, err = New([]Location{{Template: template}}, nil, cache.Spare(false)); err == nil {
			c.public.isPublic = true
		}
	}
	return err
}

// Public implements target.Catalog.
func (c *Catalog) Public(apiVersion, kind string) (target.Schema, bool) {
	if c.public == nil {
		return nil, false
	}
	schema, found := c.public.Lookup(apiVersion, kind)
	if schema == (unasked{}) {
		return nil, false
	}
	return schema, found
}

// unasked is the public catalog's answer until a fetch has asked it. That is no
// missing input, since it may well lack the kind.
type unasked struct{ unusable }

// MayFetch implements target.Catalog.
func (c *Catalog) MayFetch(apiVersion, kind string) bool {
	if c.public == nil {
		return c.publicIsOn
	}
	schema, _ := c.public.Lookup(apiVersion, kind)
	return schema == unasked{}
}

// HasReleases implements target.Catalog.
func (c *Catalog) HasReleases() bool { return c.releases != "" }

var documentStart = regexp.MustCompile(`(?m)^---\s*$`)

// Released implements target.Catalog. A file that the server lacks counts as not cached.
func (c *Catalog) Released(file, kind string) ([]*model.Object, bool) {
	content, _ := c.releaseStore.File(c.releases + file)
	if len(content) == 0 {
		return nil, false
	}
	return c.crds.Get([2]string{file, kind}, func() (crds []*model.Object) {
		// A release's CRDs run to megabytes, so only those that may define the kind are parsed.
		texts := c.documents.Get(file, func() []string { return documentStart.Split(string(content), -1) })
		for _, text := range texts {
			if !strings.Contains(text, "kind: "+kind) || !strings.Contains(text, model.CRDKind) {
				continue
			}
			for _, doc := range source.Parse(source.NewFile("crds.yaml", []byte(text))) {
				crds = append(crds, model.Objects(doc.Fields(), doc)...)
			}
		}
		return slices.DeleteFunc(crds, func(crd *model.Object) bool { _, defined, _ := crd.Defines(); return defined != kind })
	}), true
}
