package references

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// A shelf holds the targets of one kind in one place, by every name that they have had.
type shelf struct {
	targets []*reference.Target
	byName  map[string][]*reference.Target
	// byStem holds them by each of those names with one word left out.
	byStem   map[string][]*reference.Target
	spelling func() suggest.Index
}

// names finds the targets whose name is near another.
type names struct {
	// shelves are keyed by IDs without a name, and namesakes by IDs without a place.
	shelves   map[reference.ID]*shelf
	namesakes map[batchedID][]*reference.Target
}

// A batchedID is an ID among the objects that are applied together, or for "", in the cluster.
type batchedID struct {
	reference.ID
	batch string
}

func (c check) names() names {
	type namesKey struct{}
	return model.Across(c.Cluster, namesKey{}, func() names {
		n := names{shelves: map[reference.ID]*shelf{}, namesakes: map[batchedID][]*reference.Target{}}
		former := formerNames(c.Cluster)
		for _, t := range c.targets.Targets {
			if !isFinal(t.Member) || t.ID.Name == "" || model.Placeholder(t.ID.Name) != "" {
				continue
			}
			known := []string{ledger.WithoutHash(t.ID.Name)}
			if t.ID.Name == t.Name() {
				known = append(known, former[t.Object]...)
			}
			slices.Sort(known)
			n.shelve(t, slices.Compact(known))
			for _, batch := range []string{"", reference.Batch(t.Unit)} {
				key := batchedID{reference.ID{Kind: t.ID.Kind, Name: t.ID.Name}, batch}
				n.namesakes[key] = append(n.namesakes[key], t)
			}
		}
		return n
	})
}

func (n names) shelve(t *reference.Target, known []string) {
	key := reference.ID{Kind: t.ID.Kind, Place: t.ID.Place}
	s := n.shelves[key]
	if s == nil {
		s = &shelf{byName: map[string][]*reference.Target{}, byStem: map[string][]*reference.Target{}}
		s.spelling = sync.OnceValue(func() suggest.Index {
			return suggest.NewIndex(slices.Collect(maps.Keys(s.byName)))
		})
		n.shelves[key] = s
	}
	s.targets = append(s.targets, t)
	for _, name := range known {
		s.byName[name] = append(s.byName[name], t)
		for _, stem := range stemsOf(name) {
			s.byStem[stem] = append(s.byStem[stem], t)
		}
	}
}

// stemsOf returns a name without each of its words in turn.
func stemsOf(name string) (stems []string) {
	words := wordsOf(name)
	for i := 0; i < len(words) && len(words) > 1; i++ {
		stems = append(stems, strings.Join(slices.Concat(words[:i], words[i+1:]), "-"))
	}
	return stems
}

// formerNames gives the names that objects had on their way through kustomize.
func formerNames(cluster *model.Cluster) map[*model.Object][]string {
	former := map[*model.Object][]string{}
	for _, unit := range cluster.Units {
		for _, build := range model.StagesOf[*kustomize.Build](unit) {
			if build.Record == nil {
				continue
			}
			// A later stage may have put copies in the place of the built objects.
			byName := map[[3]string][]string{}
			for _, item := range build.Items {
				if built := item.Built; built != nil {
					key := [3]string{built.Kind(), built.Namespace(), built.Name()}
					for _, id := range item.IDs {
						byName[key] = append(byName[key], id.Name)
					}
				}
			}
			for _, object := range unit.Objects {
				former[object] = byName[[3]string{object.Kind(), object.Namespace(), object.Name()}]
			}
		}
	}
	return former
}

// isTypo tells a slip of the fingers from a plural or another word break, which may
// well be the name of another object.
func isTypo(written, meant string) bool {
	bare := strings.NewReplacer("s", "", "-", "")
	return suggest.IsSlip(written, meant) && bare.Replace(written) != bare.Replace(meant)
}
