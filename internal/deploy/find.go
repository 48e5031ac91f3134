package deploy

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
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

// FindLabelled returns the nearest objects of a kind that have a label, and the files
// that mention it. isNear is false if they lie outside the consumer's cluster.
func (c Consumer) FindLabelled(ctx context.Context, kind, label, value string) (found []*model.Object, files []string, isNear bool) {
	files = c.Site.mentioning(kind, label)
	providers := c.Site.readersOf(files)
	for _, reach := range []Reach{SameCluster, Anywhere} {
		for _, provider := range providers {
			if c.distance(provider) > reach {
				continue
			}
			c.Site.Repo.Use(provider.Repo)
			for _, object := range provider.Provides.Objects(ctx) {
				if object.Kind() == kind && FieldOf(object).Get("metadata", "labels", label).Text() == value {
					found = append(found, object)
				}
			}
		}
		if len(found) > 0 {
			return found, files, reach == SameCluster
		}
	}
	return nil, nil, false
}

func (c Consumer) nearest(ctx context.Context, ref Ref, reach Reach, matches func(*model.Object) bool) *model.Object {
	var found []*model.Object
	search := func(objects []*model.Object) {
		for _, object := range objects {
			if object.Kind() == ref.Kind && matches(object) {
				found = append(found, object)
			}
		}
	}
	search(c.unit.Objects)
	for distance := sameTree; distance <= reach && len(found) == 0; distance++ {
		for _, provider := range c.Site.providers(ref) {
			if c.distance(provider) == distance {
				c.Site.Repo.Use(provider.Repo)
				search(provider.Provides.Objects(ctx))
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return ref.choose(found)
}

// MayDefine reports whether a file of the repository seems to define an object.
func (s *Site) MayDefine(ref Ref) bool { return len(s.providers(ref)) > 0 }

// FilesBehind lists the files that may have written what Find returns.
func (s *Site) FilesBehind(ref Ref) []string {
	var files []string
	for _, provider := range s.providers(ref) {
		files = append(files, s.editableFiles(provider)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (c Consumer) distance(to *job.Job) Reach {
	here, there := c.parent.Top(), to.Top()
	hereDir, thereDir := path.Dir(here.Home), path.Dir(there.Home)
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

type namingKey struct{ kind, name string }

// providers lists the jobs that read a file which may define an object.
func (s *Site) providers(ref Ref) []*job.Job {
	if ref.Kind == "" || ref.Name == "" {
		return nil
	}
	return s.readersOf(s.mentioning(ref.Kind, ref.Name))
}

// mentioning lists the files that define objects of a kind, and hold a word.
func (s *Site) mentioning(kind, word string) []string {
	return snapshot.Fact(s.Repo, namingKey{kind, word}, func(files *snapshot.Files) []string {
		return slices.DeleteFunc(slices.Clone(inventory.Defining(files, kind)), func(name string) bool {
			file, err := files.File(name)
			return err != nil || !strings.Contains(file.Text, word)
		})
	})
}

func (s *Site) readersOf(files []string) []*job.Job {
	var providers []*job.Job
	listed, known := map[*job.Job]bool{}, s.known()
	for _, name := range files {
		for _, reader := range known.readers[name] {
			if !known.isSuperseded(reader) && !listed[reader] {
				providers, listed[reader] = append(providers, reader), true
			}
		}
	}
	return providers
}
