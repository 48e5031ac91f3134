package ledger

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// A Miss is why a step does not select the object that it is plainly meant for.
type Miss struct {
	Item *Item
	// Part is what differs, as in "version", and Asked and Has are its values. They
	// are empty for "labels" and "annotations".
	Part, Asked, Has string
	// Later is set when a later step makes the part match.
	Later bool
}

// Clause words the miss. asker is the subject, as in "the target".
func (m Miss) Clause(asker string) string {
	phrase := func(value string) string {
		if value == "" {
			return "no " + m.Part
		}
		return fmt.Sprintf("%s %q", m.Part, value)
	}
	switch isSet := m.Asked == m.Has; {
	case isSet && m.Later:
		return "the object gets those " + m.Part + " only later in the build"
	case isSet:
		return "the object lacks those " + m.Part
	case m.Later:
		return "the object gets " + phrase(m.Asked) + " only later in the build"
	}
	return fmt.Sprintf("%s has %s, and the object has %s", asker, phrase(m.Asked), phrase(m.Has))
}

// A demand is one part of an object's name, as a step asks for it.
type demand struct {
	part, asked string
	of          func(resid.ResId) string
	meets       func(resid.ResId) bool
}

func kindIn(id resid.ResId) string      { return id.Kind }
func nameIn(id resid.ResId) string      { return id.Name }
func namespaceIn(id resid.ResId) string { return id.Namespace }

// MissOfName explains a step that needs an object of just this name.
func (s *Outcome) MissOfName(want resid.ResId) (Miss, bool) {
	equal := func(part string, of func(resid.ResId) string) demand {
		return demand{part, of(want), of, func(id resid.ResId) bool { return of(id) == of(want) }}
	}
	return s.miss(want, equal("name", nameIn), equal("kind", kindIn), equal("apiVersion", resid.ResId.ApiVersion),
		demand{"namespace", want.Namespace, namespaceIn, want.IsNsEquals})
}

// MissOfSelector explains a selector, whose parts are patterns and may be left out.
func (s *Outcome) MissOfSelector(want *types.Selector) (Miss, bool) {
	like := func(part string, of, compared func(resid.ResId) string) demand {
		pattern, err := regexp.Compile("^(?:" + of(want.ResId) + ")$")
		return demand{part, of(want.ResId), of, func(id resid.ResId) bool {
			return of(want.ResId) == "" || err == nil && pattern.MatchString(compared(id))
		}}
	}
	group, version := func(id resid.ResId) string { return id.Group }, func(id resid.ResId) string { return id.Version }
	if want.Kind == "" && want.Name == "" {
		return Miss{}, false
	}
	for _, it := range s.Targets {
		if s.Patch == nil {
			break
		}
		part, only := "labels", &types.Selector{LabelSelector: want.LabelSelector}
		if HasMetadata(only, it.Source().Data) {
			part, only = "annotations", &types.Selector{AnnotationSelector: want.AnnotationSelector}
		}
		if later := it.Built != nil && HasMetadata(only, it.Built.Data); later || len(s.Targets) == 1 {
			return Miss{Item: it, Part: part, Later: later}, true
		}
	}
	return s.miss(want.ResId, like("name", nameIn, nameIn), like("kind", kindIn, kindIn), like("group", group, group),
		like("version", version, version), like("namespace", namespaceIn, resid.ResId.EffectiveNamespace))
}

// miss finds, among the objects that ever have the name and kind, the one that
// fails the fewest demands, and the first that it fails.
func (s *Outcome) miss(want resid.ResId, name, kind demand, others ...demand) (found Miss, ok bool) {
	demands := append([]demand{kind, name}, others...)
	fewest := len(demands) + 1
	for _, it := range s.Candidates {
		if !slices.ContainsFunc(it.IDs, name.meets) || !kind.meets(it.ID()) && !strings.EqualFold(it.ID().Kind, want.Kind) {
			continue
		}
		had := it.idsBefore(s)
		failed := slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return slices.ContainsFunc(had, d.meets) })
		if len(failed) == 0 {
			return Miss{}, false // no one part is at fault
		}
		if d := failed[0]; len(failed) < fewest {
			fewest, ok = len(failed), true
			found = Miss{Item: it, Part: d.part, Asked: d.asked, Has: d.of(had[len(had)-1]), Later: slices.ContainsFunc(it.IDs, d.meets)}
		}
	}
	return found, ok
}

// Doubled returns two items to which a step gives one name.
func (s *Outcome) Doubled() (first, second *Item, name resid.ResId) {
	seen := map[string]*Item{}
	for _, it := range s.Candidates {
		had := it.idsBefore(&Outcome{order: s.order + 1})
		id := had[len(had)-1]
		key := strings.Join([]string{id.ApiVersion(), id.Kind, id.EffectiveNamespace(), id.Name}, " ")
		if other := seen[key]; other != nil {
			return other, it, id
		}
		seen[key] = it
	}
	return nil, nil, resid.ResId{}
}
