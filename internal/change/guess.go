package change

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A likeness says how strongly a word in a file points at something. Zero is not at all.
type likeness func(word, file string) int

var word = regexp.MustCompile(`[\w.][\w./+-]*\w`)

// partOf is for a value, which longer parts of point at more strongly.
func partOf(value any) likeness {
	text := Spell(value)
	return func(word, _ string) int {
		if value == nil || !strings.Contains(text, word) {
			return 0
		}
		return len(word)
	}
}

// namedBy is for an object, which a line names by its file, by a folder above that, or by its name.
func (m *Member) namedBy(written source.Location) likeness {
	return func(word, file string) int {
		if named := path.Join(path.Dir(file), word); !written.Span.IsZero() && snapshot.Within(named, written.Span.File.Path) {
			return len(named)
		}
		if word == hashSuffix.ReplaceAllString(m.Name(), "") {
			return 1
		}
		return 0
	}
}

// likeliestEdit searches the files of a unit of the head for the edit whose removed and
// added words are most like what was and what is. Failing that, it takes the one whose key
// the template reads last before it writes the field, or the only edit there is.
func (c *Comparison) likeliestEdit(unit *Unit, was, is likeness, written source.Location) (best source.Span, found bool) {
	hunks, most := c.editsOf(unit), 0
	for _, h := range hunks {
		weigh := func(lines, others []string, like likeness) {
			unchanged := map[string]bool{}
			for _, each := range word.FindAllString(strings.Join(others, "\n"), -1) {
				unchanged[each] = true
			}
			for n, line := range lines {
				for _, each := range word.FindAllString(line, -1) {
					if weight := like(each, h.file.Path); weight > most && !unchanged[each] {
						best, most = h.at(n), weight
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
	if written.Span.IsZero() || !strings.Contains(written.Span.File.Text, ".Values") && len(written.Via) == 0 {
		return best
	}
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
