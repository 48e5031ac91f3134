package change

import (
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Masked returns a difference as it may be shown. The engine's gate does not do for
// this, since it knows nothing of the base's secrets.
func (c *Comparison) Masked(p *Pair, d Difference) Difference {
	c.gates.Lock()
	defer c.gates.Unlock()
	old, now := p.Old.masked(d.OldPath, d.Old), p.New.masked(d.NewPath, d.New)
	// What is secret on one side only has most likely been secret all along.
	if wasHidden, isHidden := !reflect.DeepEqual(old, d.Old), !reflect.DeepEqual(now, d.New); wasHidden && !isHidden && now != nil {
		now = secret.Stars
	} else if isHidden && !wasHidden && old != nil {
		old = secret.Stars
	}
	d.Old, d.New, d.Label = old, now, p.Old.Unit.scrub(p.New.Unit.scrub(d.Label, source.Span{}), source.Span{})
	return d
}

// Scrub takes a unit's secrets out of text about a place, which may be zero.
func (c *Comparison) Scrub(unit *Unit, text string, about source.Span) string {
	c.gates.Lock()
	defer c.gates.Unlock()
	return unit.scrub(text, about)
}

func (u *Unit) ownGate() *secret.Gate {
	if u.gate == nil {
		u.gate, u.masked = u.Gate(), map[*model.Object]map[string]any{}
	}
	return u.gate
}

func (u *Unit) scrub(text string, about source.Span) string { return u.ownGate().Scrub(text, about) }

func (m *Member) masked(path source.Path, value any) any {
	if value == nil {
		return nil
	}
	gate := m.Unit.ownGate()
	if m.Unit.masked[m.Object] == nil {
		m.Unit.masked[m.Object] = gate.Mask(secret.Object{Data: m.Data, Origin: m.Origin})
	}
	shown, found := path.Lookup(m.Unit.masked[m.Object])
	if !found {
		return secret.Stars // a key on the way is secret too
	}
	readers, isFed := m.readers(), false
	source.Walk(shown, path, func(at source.Path, inner any) {
		if isFed || len(readers) == 0 || source.IsCollection(inner) || source.IsEmpty(inner) || inner == secret.Stars {
			return
		}
		text, isText := inner.(string)
		if !isText {
			text = Spell(inner)
		}
		span := m.Origin.Locate(at, source.Value).Span
		for _, reader := range readers {
			isFed = isFed || reader.ownGate().Hides(span) || reader.scrub(text, source.Span{}) != text
		}
	})
	if isFed {
		return secret.Stars
	}
	return shown
}

// readers returns the units that may take values from the object. Only they know which
// of those go into a Secret.
func (m *Member) readers() []*Unit {
	if m.Kind() != "ConfigMap" {
		return m.Unit.Below
	}
	return slices.DeleteFunc(slices.Clone(m.Unit.side.order), func(u *Unit) bool { return u.Owner == nil })
}
