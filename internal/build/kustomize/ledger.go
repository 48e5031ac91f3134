package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// kustomize does not say which step changed which object, so the ledger follows
// each object's name through the steps. It never decides that a build fails: it
// only says where to look, and what a missing input may excuse.

// An item is one object on its way through a build.
type item struct {
	// ids are the names that it has had, the current one last.
	ids []resid.ResId
	// touches are the steps that may have changed it, its maker first.
	touches []touch
	// renamed is set when a replacement gave it a name that ids lacks.
	renamed bool
	// partial is set when a dropped step might have completed it.
	partial bool
	// copies are the fields that steps have copied into it.
	copies []copied
	// built is the object that kustomize made of it, if any.
	built *model.Object
}

// A touch is one step's bearing on one item.
type touch struct {
	*step
	// object is what a resource, generator or merge patch writes to the item.
	object *model.Object
	// unsure is set when only the built object can tell whether the step applied.
	unsure bool
}

// An outcome is what the ledger expects of a step.
type outcome struct {
	// targets are the items that a patch, or a replacement's source, selects.
	targets []*item
	// candidates are the items that were there to be selected.
	candidates []*item
	// orphan is set when the step needs an object and finds none.
	orphan bool
	// blind is set when some objects were missing as the step ran.
	blind bool
	// clash is set for a resource whose name an earlier one has.
	clash *clash
	// runaway is set for a step that copies more than the limit allows.
	runaway bool
	// needsSchemas is set for a CRD that must not be abridged.
	needsSchemas bool
}

// A clash is two items with one name, and the entry that brings in the second.
type clash struct {
	first, second *item
	at            *step
}

// A pool is the objects that a kustomization has gathered so far.
type pool struct {
	items []*item
	// blind is set when an entry that might have added objects was dropped.
	blind bool
	// restoredIn has a scope for each dropped duplicate, which is missing until then.
	restoredIn []*scope
}

// keepLedger follows the steps, and drops those that need an object which is
// missing for a reason that has been reported already.
func (b *Build) keepLedger() {
	for _, s := range b.steps {
		s.outcome = outcome{}
	}
	// A Component that is built alone lacks whatever it would be added to.
	p := &pool{blind: b.root.isComponent()}
	p.follow(b.root)
	if b.root.isComponent() {
		p.obscure(p.items)
	}
	b.items = p.items
	if i := slices.IndexFunc(b.steps, func(s *step) bool { return s.runaway }); i >= 0 {
		b.reportIn(b.steps[i].scope, b.steps[i].finding(model.RuleLimit, "copies of copies repeat a field more than the limit of %d times", limits.Copies))
	}
	b.keepSchemas()
}

func (p *pool) follow(scope *scope) {
	p.blind = p.blind || scope.lossy
	for _, s := range scope.steps {
		s.blind, s.candidates = p.blind || len(p.restoredIn) > 0, p.items
		p.apply(s)
		s.dropped = s.dropped || s.orphan && s.blind
	}
	if scope.lossy {
		p.obscure(p.items)
	}
}

func (p *pool) apply(s *step) {
	switch {
	case s.included != nil && s.field == "components":
		p.follow(s.included)
	case s.included != nil:
		base := &pool{}
		base.follow(s.included)
		p.blind = p.blind || base.blind
		p.restoredIn = append(p.restoredIn, slices.DeleteFunc(base.restoredIn, func(in *scope) bool { return in == s.scope })...)
		p.add(s, base.items...)
	case s.patch != nil:
		p.applyPatch(s)
	case s.field == "replacements":
		p.applyReplacement(s)
	case s.dropped:
		p.skip(s)
	case s.field == "resources":
		for _, object := range s.objects {
			p.add(s, newItem(s, object))
		}
	case len(s.objects) > 0:
		p.generate(s)
	case s.field == "vars":
		s.targets = p.named(s.text("objref", "kind"), s.text("objref", "name"))
		s.orphan = len(s.targets) == 0
	default:
		p.transform(s)
	}
}

func newItem(s *step, object *model.Object) *item {
	return &item{ids: []resid.ResId{idOf(object.Data)}, touches: []touch{{step: s, object: object}}, partial: object.Partial}
}

func idOf(data map[string]any) resid.ResId {
	return resid.NewResIdWithNamespace(runner.KindOf(textAt(data, "apiVersion"), textAt(data, "kind")),
		textAt(data, "metadata", "name"), textAt(data, "metadata", "namespace"))
}

func (it *item) id() resid.ResId { return it.ids[len(it.ids)-1] }

// source returns the object as it was first written.
func (it *item) source() *model.Object { return it.touches[0].object }

// touchesBefore returns the touches that come before a step's own.
func (it *item) touchesBefore(s *step) []touch {
	return it.touches[:max(slices.IndexFunc(it.touches, func(t touch) bool { return t.step == s }), 0)]
}

// lacksSomething reports whether a dropped step might have added a field to it.
func (it *item) lacksSomething() bool {
	return it.partial || slices.ContainsFunc(it.touches, func(t touch) bool { return t.dropped && t.patch != nil })
}

func (it *item) annotation(key string) string {
	return textAt(it.source().Data, "metadata", "annotations", key)
}

func (it *item) rename(change func(id *resid.ResId)) {
	id := it.id()
	change(&id)
	it.ids = append(it.ids, id)
}

func (p *pool) add(at *step, items ...*item) {
	earlier := p.items
	for _, it := range items {
		id := it.id()
		if i := slices.IndexFunc(earlier, func(other *item) bool { return other.ids[len(other.ids)-1].Name == id.Name && other.id().Equals(id) }); i >= 0 {
			it.touches[0].clash = &clash{first: earlier[i], second: it, at: at}
		}
		p.items = append(p.items, it)
	}
}

func (p *pool) where(keep func(*item) bool) []*item {
	var kept []*item
	for _, it := range p.items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// named returns the items that have had a name, of one kind or of any.
func (p *pool) named(kind, name string) []*item {
	return p.where(func(it *item) bool {
		return (kind == "" || it.id().Kind == kind) && (it.renamed || slices.ContainsFunc(it.ids, func(id resid.ResId) bool { return id.Name == name }))
	})
}

func (p *pool) obscure(items []*item) {
	for _, it := range items {
		it.partial = true
	}
}

// skip notes what the loss of a step leaves unknown.
func (p *pool) skip(s *step) {
	switch s.field {
	case "resources", "configMapGenerator", "secretGenerator", "helmCharts", "generators":
		if s.duplicateIn == nil {
			p.blind = true
		} else if s.duplicateIn != s.scope {
			p.restoredIn = append(p.restoredIn, s.duplicateIn)
		}
	case "components", "transformers", "namespace", "namePrefix", "nameSuffix":
		p.blind = true
		p.obscure(p.items)
		for _, it := range p.items {
			it.touches = append(it.touches, touch{step: s})
		}
	case "labels", "commonLabels", "configurations", "crds", "openapi":
		p.obscure(p.items)
	}
}

func (p *pool) generate(s *step) {
	object := s.objects[0]
	if behavior := types.NewGenerationBehavior(s.text("behavior")); behavior != types.BehaviorMerge && behavior != types.BehaviorReplace {
		p.add(s, newItem(s, object))
		return
	}
	id := idOf(object.Data)
	s.targets = p.where(func(it *item) bool { return slices.ContainsFunc(it.ids, id.Equals) })
	s.orphan = len(s.targets) == 0
	for _, it := range s.targets {
		it.touches, it.partial = append(it.touches, touch{step: s, object: object}), it.partial || object.Partial
	}
}

// unprefixed are the kinds whose names kustomize leaves alone.
var unprefixed = []string{model.CRDKind, "APIService", "Namespace"}

func (p *pool) transform(s *step) {
	items := p.items
	if s.field == "replicas" {
		items = p.named("", s.text("name"))
		s.orphan = len(items) == 0
	}
	for _, it := range items {
		it.touches = append(it.touches, touch{step: s})
		for _, effect := range s.effects {
			switch kind := it.id().Kind; {
			case effect.field == "namespace" && it.annotation(konfig.HelmGeneratedAnnotation) != "":
			case effect.field == "namespace" && kind == "Namespace":
				it.rename(func(id *resid.ResId) { id.Name = effect.text() })
			case effect.field == "namespace" && !it.id().IsClusterScoped():
				it.rename(func(id *resid.ResId) { id.Namespace = effect.text() })
			case effect.field == "namePrefix" && !slices.Contains(unprefixed, kind):
				it.rename(func(id *resid.ResId) { id.Name = effect.text() + id.Name })
			case effect.field == "nameSuffix" && !slices.Contains(unprefixed, kind):
				it.rename(func(id *resid.ResId) { id.Name += effect.text() })
			}
		}
	}
}

// keepSchemas finds the CRDs whose schemas some step may read or change.
func (b *Build) keepSchemas() {
	for _, s := range b.steps {
		switch {
		case s.patch != nil && s.patch.file != nil && len(s.targets) > 0 && strings.Contains(s.patch.file.Text, schemaKey):
			for _, it := range s.targets {
				it.touches[0].needsSchemas = true
			}
		case s.patch == nil && s.objects == nil && strings.Contains(encode(s.given)+b.files[source.Get[string](s.given)], schemaKey):
			for _, other := range b.steps {
				other.needsSchemas = true
			}
			return
		}
	}
}
