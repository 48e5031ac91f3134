package change

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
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
	if span, found := c.likeliestEdit(p.New.Unit, Spell(d.Old), Spell(d.New), written); found {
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
	if span, found := c.likeliestEdit(added.Unit, "", added.words(written), written); found {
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
		if span, found := c.likeliestEdit(twin, removed.words(written), "", written); found {
			return span
		}
	}
	return removed.Unit.Twins[0].ownLine()
}

// words holds what a line may call an object by: its name, and the path of its file.
func (m *Member) words(written source.Location) string {
	if written.Span.IsZero() {
		return m.Name()
	}
	return m.Name() + " " + written.Span.File.Path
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

var word = regexp.MustCompile(`\w[\w.+-]*\w`)

// likeliestEdit searches the files of a unit of the head for the edit whose words are
// most like an old and a new value. Failing that, it takes the one whose key the
// template reads last before it writes the field, or the only edit there is.
func (c *Comparison) likeliestEdit(unit *Unit, was, is string, written source.Location) (best source.Span, found bool) {
	hunks, most := c.editsOf(unit), 0
	for _, h := range hunks {
		weigh := func(lines, others []string, value string) {
			unchanged := map[string]bool{}
			for _, each := range word.FindAllString(strings.Join(others, "\n"), -1) {
				unchanged[each] = true
			}
			for n, line := range lines {
				for _, each := range word.FindAllString(line, -1) {
					if len(each) > most && !unchanged[each] && strings.Contains(value, each) {
						best, most = h.at(n), len(each)
					}
				}
			}
		}
		weigh(h.added, h.removed, is)
		weigh(h.removed, h.added, was)
	}
	if most == 0 {
		best = lastRead(hunks, written)
	}
	if best.IsZero() && len(hunks) == 1 {
		best = hunks[0].at(0)
	}
	return best, !best.IsZero()
}

var editedKey = regexp.MustCompile(`^\s*(\w+):`)

// lastRead finds, say, the "enabled" of the condition around an object.
func lastRead(hunks []hunk, written source.Location) (best source.Span) {
	latest := -1
	for _, place := range placesOf(written) {
		for i := 0; !place.IsZero() && i < len(hunks); i++ {
			for n, line := range hunks[i].added {
				if key := editedKey.FindStringSubmatch(line); key != nil {
					if at := strings.LastIndex(place.File.Text[:place.End], "."+key[1]); at > latest {
						best, latest = hunks[i].at(n), at
					}
				}
			}
		}
	}
	return best
}

type editsKey struct{ *Unit }

// editsOf lists the edits to what a unit is made from, and to the object that asks for it.
func (c *Comparison) editsOf(unit *Unit) []hunk {
	return Once(c, editsKey{unit}, func() (hunks []hunk) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(job.Expand(c.head, unit.Job.Reads)))) {
			hunks = append(hunks, c.hunksIn(name)...)
		}
		if unit.Owner == nil || len(unit.Twins) == 0 || unit.Twins[0].Owner == nil {
			return hunks
		}
		twin := unit.Twins[0]
		owners := &Pair{Old: &Member{Object: twin.Owner, Unit: twin.Above}, New: &Member{Object: unit.Owner, Unit: unit.Above}}
		for _, d := range owners.Differences() {
			if span := c.Cause(owners, d).Span; !span.IsZero() {
				key := d.NewPath.Key() + ": "
				hunks = append(hunks, hunk{removed: []string{key + Spell(d.Old)}, added: []string{key + Spell(d.New)}, newLine: span.From().Line, file: span.File})
			}
		}
		return hunks
	})
}

// Successor returns the line that took the place of one of the base. It is zero if
// the line is still there, or the whole file is gone.
func (c *Comparison) Successor(written source.Location) source.Span {
	span, _ := c.firstSuccessor(written)
	return span
}
