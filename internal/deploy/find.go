package deploy

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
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
	return c.nearest(ctx, ref, reach, c.Site.decisive, ref.among)
}

// among returns the objects that a reference can mean.
func (r Ref) among(objects byName) []*model.Object {
	return slices.DeleteFunc(slices.Clone(objects.named[r.Name]), func(object *model.Object) bool {
		return object.Namespace() != r.Namespace && object.Namespace() != "" && r.Namespace != ""
	})
}

// FindMaker is Find for an object that is not in the repository, but is made by
// one of another kind. makes is asked of each such object's spec.
func (c Consumer) FindMaker(ctx context.Context, kind, name string, makes func(spec Field) bool) *model.Object {
	return c.nearest(ctx, Ref{Kind: kind, Name: name, Namespace: c.Namespace()}, SameCluster, everyProvider, func(objects byName) []*model.Object {
		return slices.DeleteFunc(slices.Clone(objects.all), func(object *model.Object) bool { return !makes(FieldOf(object).Get("spec")) })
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
			for _, object := range c.Site.objectsOf(ctx, provider, kind).all {
				if FieldOf(object).Get("metadata", "labels", label).Text() == value {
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

func (c Consumer) nearest(ctx context.Context, ref Ref, reach Reach, narrow narrowing, search func(byName) []*model.Object) *model.Object {
	found := search(job.Memo(c.Site.Env, objectsKey{c.unit, ref.Kind}, func(job.Env) byName { return indexOf(c.unit.Objects, ref.Kind) }))
	for distance := sameTree; distance <= reach && len(found) == 0; distance++ {
		providers := slices.DeleteFunc(c.Site.providers(ref), func(provider *job.Job) bool { return c.distance(provider) != distance })
		for _, provider := range narrow(ctx, ref, providers) {
			found = append(found, search(c.Site.objectsOf(ctx, provider, ref.Kind))...)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return ref.choose(found)
}

// MayDefine reports whether a file of the repository seems to define an object.
func (s *Site) MayDefine(ref Ref) bool { return len(s.providers(ref)) > 0 }

// FilesBehind returns the files that may have written what Find returns.
func (s *Site) FilesBehind(ref Ref) *job.Shared {
	behind := &job.Shared{}
	for _, provider := range s.providers(ref) {
		behind.Further = append(behind.Further, s.editableFiles(provider))
	}
	return behind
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
