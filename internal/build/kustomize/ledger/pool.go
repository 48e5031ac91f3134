package ledger

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A pool is the objects that a kustomization has gathered so far.
type pool struct {
	record *Record
	items  []*Item
	// blind is set when an entry that might have added objects was dropped.
	blind bool
	// restoredIn has a scope for each dropped duplicate, which is missing until then.
	restoredIn []*steps.Scope
}

// Keep follows the steps, and drops those that need an object which is missing
// for a reason that has been reported already.
func Keep(t *steps.Tree) *Record {
	r := &Record{byStep: map[*steps.Step]*Outcome{}}
	// A Component that is built alone lacks whatever it would be added to.
	p := &pool{record: r, blind: t.Root.IsComponent}
	p.follow(t.Root)
	if t.Root.IsComponent {
		p.obscure(p.items)
	}
	r.Items = p.items
	for _, s := range t.Steps {
		s.NeedsSchemas, s.SchemaPointers = false, nil
		r.Outcomes = append(r.Outcomes, r.byStep[s])
	}
	r.keepSchemas(t.Files)
	return r
}

func (p *pool) follow(scope *steps.Scope) {
	p.blind = p.blind || scope.Lossy
	for _, taken := range scope.Steps {
		s := &Outcome{Step: taken, order: len(p.record.byStep)}
		p.record.byStep[taken] = s
		s.Blind, s.Candidates = p.blind || len(p.restoredIn) > 0, p.items
		p.apply(s)
		s.Dropped = s.Dropped || s.Orphan && s.Blind
	}
	if scope.Lossy {
		p.obscure(p.items)
	}
}

func (p *pool) apply(s *Outcome) {
	switch {
	case s.Included != nil && s.Field == "components":
		p.follow(s.Included)
	case s.Included != nil:
		base := &pool{record: p.record}
		base.follow(s.Included)
		p.blind = p.blind || base.blind
		p.restoredIn = append(p.restoredIn, slices.DeleteFunc(base.restoredIn, func(in *steps.Scope) bool { return in == s.Scope })...)
		p.add(s, base.items...)
	case s.Patch != nil:
		p.applyPatch(s)
	case s.Field == "replacements":
		p.applyReplacement(s)
	case s.Dropped:
		p.skip(s)
	case s.Field == "resources":
		for _, object := range s.Objects {
			p.add(s, newItem(s, object))
		}
	case len(s.Objects) > 0:
		p.generate(s)
	case s.Field == "vars":
		s.Targets = p.named(s.Text("objref", "kind"), s.Text("objref", "name"))
		s.Orphan = len(s.Targets) == 0
	default:
		p.transform(s)
	}
}

func newItem(s *Outcome, object *model.Object) *Item {
	return &Item{IDs: []resid.ResId{IDOf(object.Data)}, Touches: []Touch{{Outcome: s, Object: object}}, Partial: object.Partial}
}

func (p *pool) add(at *Outcome, items ...*Item) {
	earlier := p.items
	for _, it := range items {
		id := it.ID()
		if i := slices.IndexFunc(earlier, func(other *Item) bool { return other.IDs[len(other.IDs)-1].Name == id.Name && other.ID().Equals(id) }); i >= 0 {
			it.Touches[0].Clash = &Clash{First: earlier[i], Second: it, At: at}
		}
		p.items = append(p.items, it)
	}
}

func (p *pool) where(keep func(*Item) bool) []*Item {
	var kept []*Item
	for _, it := range p.items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// named returns the items that have had a name, of one kind or of any.
func (p *pool) named(kind, name string) []*Item {
	return p.where(func(it *Item) bool {
		return (kind == "" || it.ID().Kind == kind) && (it.Renamed || slices.ContainsFunc(it.IDs, func(id resid.ResId) bool { return id.Name == name }))
	})
}

func (p *pool) obscure(items []*Item) {
	for _, it := range items {
		it.Partial = true
	}
}

// skip notes what the loss of a step leaves unknown.
func (p *pool) skip(s *Outcome) {
	switch s.Field {
	case "resources", "configMapGenerator", "secretGenerator", "helmCharts", "generators":
		if s.DuplicateIn == nil {
			p.blind = true
		} else if s.DuplicateIn != s.Scope {
			p.restoredIn = append(p.restoredIn, s.DuplicateIn)
		}
	case "components", "transformers", "namespace", "namePrefix", "nameSuffix":
		p.blind = true
		p.obscure(p.items)
		for _, it := range p.items {
			it.Touches = append(it.Touches, Touch{Outcome: s})
		}
	case "labels", "commonLabels", "configurations", "crds", "openapi":
		p.obscure(p.items)
	}
}

func (p *pool) generate(s *Outcome) {
	object := s.Objects[0]
	if behavior := types.NewGenerationBehavior(s.Text("behavior")); behavior != types.BehaviorMerge && behavior != types.BehaviorReplace {
		p.add(s, newItem(s, object))
		return
	}
	id := IDOf(object.Data)
	s.Targets = p.where(func(it *Item) bool { return slices.ContainsFunc(it.IDs, id.Equals) })
	s.Orphan = len(s.Targets) == 0
	for _, it := range s.Targets {
		it.Touches, it.Partial = append(it.Touches, Touch{Outcome: s, Object: object}), it.Partial || object.Partial
	}
}

// unprefixed are the kinds whose names kustomize leaves alone.
var unprefixed = []string{model.CRDKind, "APIService", "Namespace"}

func (p *pool) transform(s *Outcome) {
	items := p.items
	if s.Field == "replicas" {
		items = p.named("", s.Text("name"))
		s.Orphan = len(items) == 0
	}
	for _, it := range items {
		it.Touches = append(it.Touches, Touch{Outcome: s})
		for _, effect := range s.Effects {
			switch kind := it.ID().Kind; {
			case effect.Field == "namespace" && it.annotation(konfig.HelmGeneratedAnnotation) != "":
			case effect.Field == "namespace" && kind == "Namespace":
				it.rename(func(id *resid.ResId) { id.Name = effect.Text() })
			case effect.Field == "namespace" && !it.ID().IsClusterScoped():
				it.rename(func(id *resid.ResId) { id.Namespace = effect.Text() })
			case effect.Field == "namePrefix" && !slices.Contains(unprefixed, kind):
				it.rename(func(id *resid.ResId) { id.Name = effect.Text() + id.Name })
			case effect.Field == "nameSuffix" && !slices.Contains(unprefixed, kind):
				it.rename(func(id *resid.ResId) { id.Name += effect.Text() })
			}
		}
	}
}

// keepSchemas finds the CRDs whose schemas some step may read or change.
func (r *Record) keepSchemas(files map[string]string) {
	for _, s := range r.Outcomes {
		switch {
		case s.Operation != nil && slices.Contains([]string{"add", "remove", "replace"}, s.Operation.Text("op")):
			parts := steps.Pointer(s.Operation.Text("path"))
			if i := slices.Index(parts, steps.SchemaKey); i >= 0 {
				// What is set or removed need not be opened, only the map or list that holds it.
				rest := slices.Concat(parts[i+1:max(len(parts)-1, i+1)], []string{steps.NoKey})
				for _, it := range s.Targets {
					it.Touches[0].SchemaPointers = append(it.Touches[0].SchemaPointers, rest)
				}
			}
		case s.Patch != nil && s.Patch.File != nil && len(s.Targets) > 0 && strings.Contains(s.Patch.File.Text, steps.SchemaKey):
			for _, it := range s.Targets {
				it.Touches[0].NeedsSchemas = true
			}
		case s.Patch == nil && s.Objects == nil && strings.Contains(steps.Encode(s.Given)+files[source.Get[string](s.Given)], steps.SchemaKey):
			for _, other := range r.Outcomes {
				other.NeedsSchemas = true
			}
			return
		}
	}
}
