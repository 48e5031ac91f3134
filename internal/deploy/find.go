package deploy

import (
	"context"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Ref names an object. An empty namespace, on either side, matches any: it is
// filled in by something that is not at hand.
type Ref struct{ Kind, Namespace, Name string }

// Reach says how far from a consumer an object may be found. A repository often
// serves several clusters, whose objects share names.
type Reach int

const (
	sameTree Reach = iota
	// SameCluster takes in the trees whose tops lie in one another's folders.
	SameCluster
	// Anywhere takes in the whole repository.
	Anywhere
)

// Find returns the nearest object that a reference can mean. It returns nil if
// there is none, or if the nearest ones differ.
func (c Consumer) Find(ctx context.Context, ref Ref, reach Reach) *model.Object {
	return c.nearest(ctx, ref, reach, func(object *model.Object) bool {
		namespace := object.Namespace()
		return object.Name() == ref.Name && (namespace == ref.Namespace || namespace == "" || ref.Namespace == "")
	})
}

// FindMaker is Find for an object that is not in the repository, but is made by
// one of another kind. makes is asked of each such object's spec.
func (c Consumer) FindMaker(ctx context.Context, kind, name string, makes func(spec Field) bool) *model.Object {
	return c.nearest(ctx, Ref{Kind: kind, Name: name, Namespace: c.Namespace()}, SameCluster, func(object *model.Object) bool {
		return makes(FieldOf(object).Get("spec"))
	})
}

func (c Consumer) nearest(ctx context.Context, ref Ref, reach Reach, matches func(*model.Object) bool) *model.Object {
	var found []*model.Object
	search := func(units ...*model.Unit) {
		for _, unit := range units {
			for _, object := range unit.Objects {
				if object.Kind() == ref.Kind && matches(object) {
					found = append(found, object)
				}
			}
		}
	}
	search(c.unit)
	for distance := sameTree; distance <= reach && len(found) == 0; distance++ {
		for _, provider := range c.Site.providers(ref) {
			if c.distance(provider) == distance {
				search(provider.Provides.Units(ctx)...)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return ref.choose(found)
}

// FilesBehind lists the files that may have written what Find returns.
func (s *Site) FilesBehind(ref Ref) []string {
	var files []string
	for _, provider := range s.providers(ref) {
		files = append(files, s.editableFiles(provider)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (c Consumer) distance(to *Deployment) Reach {
	here, there := c.parent.top(), to.top()
	hereDir, thereDir := path.Dir(here.Job.Home), path.Dir(there.Job.Home)
	switch {
	case here == there:
		return sameTree
	case snapshot.Within(hereDir, thereDir) || snapshot.Within(thereDir, hereDir):
		return SameCluster
	}
	return Anywhere
}

func (r Ref) choose(found []*model.Object) *model.Object {
	if exact := slices.DeleteFunc(slices.Clone(found), func(o *model.Object) bool { return o.Namespace() != r.Namespace }); len(exact) > 0 {
		found = exact
	}
	content := func(object *model.Object) map[string]any {
		data := maps.Clone(object.Data)
		delete(data, "metadata")
		return data
	}
	if slices.ContainsFunc(found[1:], func(o *model.Object) bool { return !reflect.DeepEqual(content(o), content(found[0])) }) {
		return nil
	}
	return found[0]
}

// providers lists the deployments that read a file which may define an object.
func (s *Site) providers(ref Ref) []*Deployment {
	if ref.Kind == "" || ref.Name == "" {
		return nil
	}
	files := memo(s, Ref{Kind: ref.Kind, Name: ref.Name}, func() []string {
		return slices.DeleteFunc(slices.Clone(s.filesDefining(ref.Kind)), func(name string) bool {
			file, err := s.Repo.File(name)
			return err != nil || !strings.Contains(file.Text, ref.Name)
		})
	})
	var providers []*Deployment
	listed := map[*Deployment]bool{}
	for _, name := range files {
		for _, reader := range s.readers[name] {
			if superseded := reader.by == nil && s.replaced[reader.Job.Home]; !superseded && !listed[reader] {
				providers, listed[reader] = append(providers, reader), true
			}
		}
	}
	return providers
}

type kindKey string

// filesDefining lists, sorted, the files that define or generate objects of a
// kind, as opposed to the many that refer to them.
func (s *Site) filesDefining(kind string) []string {
	return memo(s, kindKey(kind), func() []string {
		quoted := regexp.QuoteMeta(kind)
		defines := regexp.MustCompile(`(?m)(^kind|"kind")\s*:\s*["']?` + quoted + `\b|^(?i:` + quoted + `)Generator:`)
		var files []string
		for _, name := range s.Repo.Names {
			if !snapshot.IsData(name) {
				continue
			}
			// A generator's field spells the kind with a small first letter.
			if file, err := s.Repo.File(name); err == nil && strings.Contains(file.Text, kind[1:]) && defines.MatchString(file.Text) {
				files = append(files, name)
			}
		}
		return files
	})
}
