package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
)

// Changes is what a change does to the built objects. It is also the JSON form.
type Changes struct {
	// Added, Removed and Changed count objects, in each unit that has them.
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Changed int `json:"changed"`
	// Folded counts the changed checksums and chart labels, which are not listed.
	Folded      int           `json:"folded"`
	Groups      []ChangeGroup `json:"groups"`
	NotCompared []NotCompared `json:"notCompared"`
}

// A ChangeGroup holds the changes that are the same in some units.
type ChangeGroup struct {
	Units   []ChangedUnit  `json:"units"`
	Objects []ObjectChange `json:"objects"`
}

// A ChangedUnit names a unit, who deploys it, and where to.
type ChangedUnit struct {
	Cluster  string `json:"cluster"`
	Deployer string `json:"deployer,omitempty"`
	Name     string `json:"name"`
}

// NotCompared is a unit that one side could not build in full.
type NotCompared struct {
	ChangedUnit
	Reason string `json:"reason"`
}

// The actions of an ObjectChange.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// An ObjectChange is what becomes of one object, or of several alike.
type ObjectChange struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	// Names are namespace/name, or the name alone.
	Names  []string      `json:"names"`
	Source *SourceLine   `json:"source,omitempty"`
	Fields []FieldChange `json:"fields,omitempty"`
}

// A FieldChange is one field's values, masked. The side that lacks it has null.
type FieldChange struct {
	Path string `json:"path"`
	Old  any    `json:"old"`
	New  any    `json:"new"`
	// Lines are those that differ, for text of several lines.
	Lines  []string    `json:"-"`
	Source *SourceLine `json:"source,omitempty"`
}

// A SourceLine is the line whose edit caused a change.
type SourceLine struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// The text and Markdown forms cut values, lists and long texts at these.
const longestValue, mostListed, mostLines = 160, 6, 30

var actionSigns = map[string]string{Added: "+", Removed: "-", Changed: "~"}

// Text writes the changes for a terminal.
func (c *Changes) Text(display func(string) string) []byte {
	var out bytes.Buffer
	line := func(text string, at *SourceLine) {
		if at != nil {
			text += fmt.Sprintf("  (%s:%d)", display(at.Path), at.Line)
		}
		out.WriteString(safetext.Line(text) + "\n")
	}
	for _, group := range c.Groups {
		for _, where := range group.places() {
			line(where, nil)
		}
		for _, object := range group.Objects {
			line("  "+actionSigns[object.Action]+" "+object.title(), object.Source)
			for _, field := range object.Fields {
				line("      "+field.Path+": "+field.summary(), field.Source)
				for _, differing := range field.shownLines() {
					line("          "+differing, nil)
				}
			}
		}
		out.WriteString("\n")
	}
	for _, unit := range c.NotCompared {
		line("not compared: "+unit.String()+": "+unit.Reason, nil)
	}
	line(c.total(), nil)
	return out.Bytes()
}

// String is the unit with its cluster, where that says more than its name.
func (u ChangedUnit) String() string {
	if u.Deployer == "" {
		return u.Name
	}
	return u.Cluster + ": " + u.Deployer + " " + u.Name
}

// places has a line for each cluster, or one for all that have the same deployer.
func (g ChangeGroup) places() (places []string) {
	var order []ChangedUnit
	clusters := map[ChangedUnit][]string{}
	for _, unit := range g.Units {
		cluster := unit.Cluster
		if unit.Cluster = ""; clusters[unit] == nil {
			order = append(order, unit)
		}
		clusters[unit] = append(clusters[unit], cluster)
	}
	for _, unit := range order {
		unit.Cluster = strings.Join(clusters[unit], ", ")
		places = append(places, unit.String())
	}
	return places
}

func (o ObjectChange) title() string {
	return o.Kind + " " + strings.Join(cutShort(o.Names, mostListed), ", ")
}

func cutShort(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(slices.Clip(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
}

func (f FieldChange) summary() string {
	switch was, is := spell(f.Old), spell(f.New); {
	case f.Old == nil:
		return "added " + safetext.Truncate(is, longestValue)
	case f.New == nil:
		return "removed " + safetext.Truncate(was, longestValue)
	case was == is || f.Old == secret.Stars || f.New == secret.Stars:
		return "a secret changes"
	case len(f.Lines) > 0:
		return "these lines change"
	default:
		return safetext.Truncate(was, longestValue) + " → " + safetext.Truncate(is, longestValue)
	}
}

func (f FieldChange) shownLines() (lines []string) {
	for _, line := range cutShort(f.Lines, mostLines) {
		lines = append(lines, safetext.Truncate(line, longestValue))
	}
	return lines
}

func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from YAML or JSON
	return strings.TrimSuffix(text.String(), "\n")
}

func (c *Changes) total() string {
	counts := tally(tallied{c.Added, "object", " added"}, tallied{c.Removed, "object", " removed"}, tallied{c.Changed, "object", " changed"})
	total := cmp.Or(strings.Join(counts, ", "), "no object changes")
	for _, rest := range tally(tallied{c.Folded, "field", " with a checksum or a chart's version folded away"}, tallied{len(c.NotCompared), "unit", " not compared"}) {
		total += "; " + rest
	}
	return total
}
