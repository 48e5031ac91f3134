package target

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// A Catalog holds what the user's locations and a fetch have for kinds whose CRD is
// not in the repository. Where a lookup finds no schema, it may still return one that
// reports why.
type Catalog interface {
	// Lookup searches the locations that the user has named.
	Lookup(apiVersion, kind string) (Schema, bool)
	// Public searches the catalog that a fetch asks for all other kinds.
	Public(apiVersion, kind string) (Schema, bool)
	// MayFetch reports whether the public catalog is on, and has yet to be asked for a kind.
	MayFetch(apiVersion, kind string) bool
	// HasReleases is false where Released is sure to find nothing.
	HasReleases() bool
	// Released returns the CRDs for a kind in one of the files that Project.CRDFiles names.
	Released(file, kind string) (crds []*model.Object, cached bool)
}

// A Schema is a compiled JSON Schema from a catalog.
type Schema interface {
	// Check returns the findings for an object that does not match.
	Check(object *model.Object) []model.Finding
	// Rules returns a CRD with what the schema says beyond JSON Schema, such as CEL
	// rules, or nil if it says nothing more.
	Rules() *model.Object
	// Attribute marks a finding as coming from this schema.
	Attribute(finding model.Finding) model.Finding
}

// NamedSchema asks the locations that the user has named about an object's kind.
func (s *Server) NamedSchema(object *model.Object) (schema Schema, found bool) {
	if s.Catalog == nil {
		return nil, false
	}
	return s.Catalog.Lookup(object.APIVersion(), object.Kind())
}

// CatalogSchema is NamedSchema, and then asks the public catalog.
func (s *Server) CatalogSchema(object *model.Object) (schema Schema, found bool) {
	if schema, found = s.NamedSchema(object); schema != nil || s.Catalog == nil {
		return schema, found
	}
	return s.Catalog.Public(object.APIVersion(), object.Kind())
}

func (s *Server) isOff(project *projects.Project) bool {
	return s.Projects[project.ID()] == projects.Off
}

// TableKind returns an object's kind from the tables that are on, or nil.
func (s *Server) TableKind(object *model.Object) *projects.Kind {
	if kind := projects.Find(object.APIVersion(), object.Kind()); kind != nil && !s.isOff(kind.Project) {
		return kind
	}
	return nil
}

// TableKinds lists the kinds that those tables have for a group.
func (s *Server) TableKinds(group string) []*projects.Kind {
	return slices.DeleteFunc(projects.Kinds(group), func(kind *projects.Kind) bool { return s.isOff(kind.Project) })
}

type pinsKey struct{ *projects.Project }

// Pins returns the releases of a project that the settings name, or else the repository.
func (s *Server) Pins(project *projects.Project) projects.Pins {
	if release := s.Projects[project.ID()]; release != "" {
		return project.PinnedAt(release)
	}
	return snapshot.Fact(s.Files, pinsKey{project}, func(files *snapshot.Files) projects.Pins {
		var names []string
		for _, word := range project.Words() {
			names = append(names, inventory.Containing(files, word)...)
		}
		slices.Sort(names)
		var mentioning []*source.File
		for _, name := range slices.Compact(names) {
			if file, err := files.File(name); err == nil && inventory.FormatOf(name)&(inventory.Data|inventory.Terraform) != 0 {
				mentioning = append(mentioning, file)
			}
		}
		return project.PinsIn(mentioning)
	})
}

// ReleasedCRDs returns a kind's CRD in each release that is pinned, and names those. It
// returns none if any install is of a release that is not known or not fetched.
func (s *Server) ReleasedCRDs(group, kind string) (crds []*model.Object, releases string) {
	if s.Catalog == nil || !s.Catalog.HasReleases() {
		return nil, ""
	}
	project := projects.Defining(group, kind)
	if project == nil || s.isOff(project) {
		return nil, ""
	}
	pins := s.Pins(project)
	if pins.Loose {
		return nil, ""
	}
	complete := true
	for _, release := range pins.Releases {
		// Every file is asked for, so that one round of a fetch brings them all.
		for _, file := range project.CRDFiles(release) {
			found, cached := s.Catalog.Released(file, kind)
			crds, complete = append(crds, found...), complete && cached
		}
	}
	if !complete {
		return nil, ""
	}
	return slices.DeleteFunc(crds, func(crd *model.Object) bool { defined, _, _ := crd.Defines(); return defined != group }),
		project.Name + " " + strings.Join(pins.Releases, " and ")
}
