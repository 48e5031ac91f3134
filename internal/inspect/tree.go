package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// A page is the text form of a listing.
type page struct {
	strings.Builder
	display  func(path string) string
	children map[string][]Unit
}

func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(safetext.NoCommands(strings.Repeat("  ", depth)+safetext.Line(fmt.Sprintf(format, args...))) + "\n")
}

// Text returns what each named file is taken for, and for folders, the tree of
// clusters and units. display converts a path from the root.
func (l *Listing) Text(targets []model.Target, display func(path string) string) string {
	p := &page{display: display, children: map[string][]Unit{}}
	named := slices.DeleteFunc(slices.Clone(l.Files), func(file File) bool { return !slices.Contains(targets, model.Target{Path: file.Path}) })
	for _, file := range named {
		p.file(file)
	}
	described := len(named)
	for _, target := range targets {
		if target.Deleted {
			described++
			p.line(0, "%s is deleted; checking it reports what that breaks", display(target.Path))
		}
	}
	if described < len(targets) {
		p.tree(l.Units)
		p.totals(l.Files)
	}
	for _, name := range l.NeverRendered {
		if described < len(targets) || slices.Contains(targets, model.Target{Path: name}) {
			p.line(0, "never rendered: %s; a values file in ci/ can reach it", display(name))
		}
	}
	return p.String()
}

func (p *page) file(file File) {
	if file.Role == "" {
		p.line(0, "%s is not checked, because %s", p.display(file.Path), file.Evidence)
	} else {
		p.line(0, "%s is %s, because %s", p.display(file.Path), file.Role, file.Evidence)
	}
	for _, id := range file.Units {
		p.line(1, "read by %s", id)
	}
	p.gaps(1, file.Gaps)
}

func (p *page) gaps(depth int, gaps []Gap) {
	for _, gap := range gaps {
		p.line(depth, "gap: %s:%d: %s", p.display(gap.Path), gap.Line, gap.Message)
	}
}

// tree puts a unit below its parent if both are in one cluster.
func (p *page) tree(units []Unit) {
	clusterOf, tops := map[string]string{}, map[string][]Unit{}
	for _, unit := range units {
		clusterOf[unit.ID] = unit.Cluster
	}
	for _, unit := range units {
		if cluster, isListed := clusterOf[unit.Parent]; isListed && cluster == unit.Cluster {
			p.children[unit.Parent] = append(p.children[unit.Parent], unit)
		} else {
			tops[unit.Cluster] = append(tops[unit.Cluster], unit)
		}
	}
	for _, cluster := range slices.Sorted(maps.Keys(tops)) {
		depth := 0
		// A unit that is a cluster to itself needs no heading.
		if first := tops[cluster][0]; len(tops[cluster]) > 1 || first.Deployer != "" || len(p.children[first.ID]) > 0 {
			p.line(0, "cluster %s", cluster)
			depth = 1
		}
		for _, unit := range tops[cluster] {
			p.unit(depth, unit)
		}
	}
}

func (p *page) unit(depth int, unit Unit) {
	facts := []string{report.Count(unit.Objects, "object")}
	if unit.Deployer != "" {
		facts = append(facts, unit.Deployer, unit.Apply)
	}
	if unit.Namespace != "" {
		facts = append(facts, "namespace "+unit.Namespace)
	}
	if unit.Evidence != "" && unit.Deployer == "" {
		facts = append(facts, unit.Purpose+" because "+unit.Evidence)
	}
	p.line(depth, "%s: %s", cmp.Or(unit.Owner, unit.ID), strings.Join(facts, ", "))
	p.gaps(depth+1, unit.Gaps)
	for _, child := range p.children[unit.ID] {
		p.unit(depth+1, child)
	}
}

func (p *page) totals(files []File) {
	counts := map[Status]int{}
	for _, file := range files {
		counts[file.Status]++
	}
	parts := []string{fmt.Sprint(counts[Checked], " checked")}
	for _, other := range []struct {
		Status
		words string
	}{{InPart, "with gaps"}, {Excluded, "excluded"}, {Skipped, "skipped"}, {Other, "not for a cluster"}} {
		if counts[other.Status] > 0 {
			parts = append(parts, fmt.Sprint(counts[other.Status], " ", other.words))
		}
	}
	p.line(0, "%s: %s; name a file to see why", report.Count(len(files), "file"), strings.Join(parts, ", "))
}
