package change

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Cause returns the changed line that brought a difference about. That is often not
// the one which writes the field: it may be a chart's version, or a generator's literal.
func (c *Comparison) Cause(p *Pair, d Difference) source.Location {
	path := d.NewPath
	if d.New == nil {
		path = path.Parent()
	}
	written := p.New.Origin.Locate(path, source.Value)
	if d.New != nil {
		if span, found := c.firstEdited(written); found {
			return moved(written, span)
		}
	}
	if d.Old != nil {
		if span, found := c.firstSuccessor(p.Old.Origin.Locate(d.OldPath, source.Value)); found {
			return moved(written, span)
		}
	}
	if generated := p.generatedAs(d.New); generated != nil {
		for _, inner := range generated.Differences() {
			if inner.Label != "metadata.name" {
				return moved(written, c.Cause(generated, inner).Span)
			}
		}
	}
	if span, found := c.likeliestEdit(p.New.Unit, partOf(d.Old), partOf(d.New), written); found {
		return moved(written, span)
	}
	if written.Span.IsZero() || written.Span.File.External {
		return moved(written, p.New.Unit.ownLine())
	}
	return written
}

var namePath = source.Path{"metadata", "name"}

// CauseOfAdding returns the changed line that brought an object in.
func (c *Comparison) CauseOfAdding(added *Member) source.Span {
	written := added.Origin.Locate(namePath, source.Value)
	if span, found := c.firstEdited(written); found {
		return span
	}
	for unit := added.Unit; unit != nil && len(unit.Twins) == 0 && unit.Owner != nil; unit = unit.Above {
		if span, found := c.firstEdited(unit.Owner.Origin.Locate(namePath, source.Value)); found {
			return span
		}
	}
	if span, found := c.likeliestEdit(added.Unit, partOf(nil), added.namedBy(written), written); found {
		return span
	}
	if written.Span.IsZero() || written.Span.File.External {
		return added.Unit.ownLine()
	}
	return written.Span
}

// CauseOfRemoving returns the changed line that dropped an object of the base, or else
// the line of what deployed it. It is zero if nothing of either is left.
func (c *Comparison) CauseOfRemoving(removed *Member) source.Span {
	for len(removed.Unit.Twins) == 0 && removed.Unit.Owner != nil {
		removed = &Member{Object: removed.Unit.Owner, Unit: removed.Unit.Above}
	}
	written := removed.Origin.Locate(namePath, source.Value)
	if span, found := c.firstSuccessor(written); found {
		return span
	}
	if len(removed.Unit.Twins) == 0 {
		return c.Successor(source.Location{Span: removed.Unit.ownLine()})
	}
	for _, twin := range removed.Unit.Twins {
		if span, found := c.likeliestEdit(twin, removed.namedBy(written), partOf(nil), written); found {
			return span
		}
	}
	// What a generator no longer makes has only the generator left.
	if span, found := c.survivor(written.Span); found && !slices.Contains(removed.Unit.Objects, removed.Object) {
		return span
	}
	return removed.Unit.Twins[0].ownLine()
}

// ownLine is the user's line that asks for the unit.
func (u *Unit) ownLine() (span source.Span) {
	for asker := u.Deployment; asker != nil && asker.At != nil; asker = asker.Parent {
		if span = asker.At.Locate(nil, source.Value).Span; !span.IsZero() && !span.File.External {
			break
		}
	}
	return span
}

func placesOf(location source.Location) []source.Span {
	places := []source.Span{location.Span}
	for _, via := range location.Via {
		places = append(places, via.Span)
	}
	return places
}

func (c *Comparison) firstEdited(written source.Location) (source.Span, bool) {
	for _, span := range placesOf(written) {
		if c.isEdited(span) {
			return span, true
		}
	}
	return source.Span{}, false
}

func (c *Comparison) firstSuccessor(written source.Location) (source.Span, bool) {
	for _, span := range placesOf(written) {
		if now, found := c.successor(span); found {
			return now, true
		}
	}
	return source.Span{}, false
}

// moved puts a location on another line, and keeps its own as a note.
func moved(written source.Location, to source.Span) source.Location {
	from := written.Span
	if to.IsZero() || !from.IsZero() && from.File.Path == to.File.Path && from.From().Line == to.From().Line {
		return written
	}
	written.Span, written.Via = to, slices.DeleteFunc(slices.Clone(written.Via), func(via source.Related) bool { return via.Span == to })
	if !from.IsZero() && written.Trust != source.Enclosing {
		written.Via = append(written.Via, source.Related{Span: from, Message: "is where the field is written"})
	}
	if written.Trust != source.Unknown {
		written.Trust = source.Derived
	}
	return written
}

// generatedAs returns the other object of the unit whose new hash gives it a name.
func (p *Pair) generatedAs(name any) *Pair {
	if hashSuffix.MatchString(p.New.Name()) {
		return nil
	}
	for _, other := range p.New.Unit.Pairs {
		if other.IsRehashed() && name == any(other.New.Name()) {
			return other
		}
	}
	return nil
}

// Successor returns the line that took the place of one of the base. It is zero if
// the line is still there, or the whole file is gone.
func (c *Comparison) Successor(written source.Location) source.Span {
	span, _ := c.firstSuccessor(written)
	return span
}
