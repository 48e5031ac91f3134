// Package inspect shows what the engine has worked out: which units there are and
// what each file is taken for, and the objects that a unit is built into.
package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// listingVersion goes up when a field is removed or changes its meaning.
const listingVersion = 1

// A Listing says what was checked, and why the rest was not.
type Listing struct {
	Version int `json:"version"`
	// Units come each after its parent, and Files are sorted by path.
	Units []Unit `json:"units"`
	Files []File `json:"files"`
	// NeverRendered are the templates that write no object with any values tried.
	NeverRendered []string `json:"neverRendered,omitempty"`
}

// A Unit is what is applied together.
type Unit struct {
	ID      string `json:"id"`
	Parent  string `json:"parent,omitempty"`
	Cluster string `json:"cluster"`
	// Deployer and Owner are the tool that applies it and the object that asks for it.
	Deployer  string   `json:"deployer,omitempty"`
	Owner     string   `json:"owner,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Apply     string   `json:"apply"`
	Purpose   string   `json:"purpose"`
	Evidence  string   `json:"evidence,omitempty"`
	Stages    []string `json:"stages,omitempty"`
	Objects   int      `json:"objects"`
	Gaps      []Gap    `json:"gaps,omitempty"`
}

// A Gap is something that could not be checked.
type Gap struct {
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Status says what became of a file.
type Status string

// The statuses.
const (
	// Checked files are read by a unit.
	Checked Status = "checked"
	// InPart files are read by a unit, and hold a gap.
	InPart Status = "gap"
	// Excluded files are so by the settings, and Skipped ones by where they lie.
	Excluded Status = "excluded"
	Skipped  Status = "skipped"
	// Other files are not for a cluster.
	Other Status = "other"
)

// A File is a YAML, JSON or Terraform file, or one that was named.
type File struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	// Role is what it is taken for, and Evidence completes "because ...".
	Role     string `json:"role,omitempty"`
	Evidence string `json:"evidence"`
	// Units are the IDs of those that read it.
	Units []string `json:"units,omitempty"`
	Gaps  []Gap    `json:"gaps,omitempty"`
}

// List describes the result of checking some targets.
func List(ctx context.Context, e *engine.Engine, targets []model.Target, result *engine.Result) *Listing {
	listing := &Listing{Version: listingVersion, Units: []Unit{}, Files: []File{}, NeverRendered: neverRendered(ctx, e, result.Units)}
	readers, gaps := map[string][]engine.Checked{}, map[string][]Gap{}
	for _, checked := range result.Units {
		unit := newUnit(checked)
		listing.Units = append(listing.Units, unit)
		for _, name := range readBy(e.Files(), checked) {
			readers[name] = append(readers[name], checked)
		}
		for _, gap := range unit.Gaps {
			if !slices.Contains(gaps[gap.Path], gap) {
				gaps[gap.Path] = append(gaps[gap.Path], gap)
			}
		}
	}
	slices.SortFunc(listing.Units, func(a, b Unit) int { return strings.Compare(a.ID, b.ID) })

	selection, files := e.Select(targets), map[string]File{}
	isListed := func(name string) bool {
		return selection.Has(name) && (inventory.FormatOf(name)&(inventory.Data|inventory.Terraform) != 0 || slices.Contains(targets, model.Target{Path: name}))
	}
	for _, name := range e.Files().Names() {
		if isListed(name) {
			files[name] = describe(e, name, readers[name], gaps[name])
		}
	}
	for skipped, why := range e.Files().Skipped() {
		// A folder that cannot be walked is skipped all the same.
		_ = fs.WalkDir(e.Files(), skipped, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case path.Base(name) == ".git" && err == nil && entry.IsDir():
				return fs.SkipDir
			case err == nil && !entry.IsDir() && isListed(name) && len(readers[name]) > 0:
				files[name] = describe(e, name, readers[name], gaps[name])
			case err == nil && !entry.IsDir() && isListed(name):
				files[name] = File{Path: name, Status: Skipped, Evidence: why}
			}
			return nil
		})
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		listing.Files = append(listing.Files, files[name])
	}
	return listing
}

func newUnit(checked engine.Checked) Unit {
	unit := Unit{
		ID: checked.ID, Cluster: checked.Cluster, Deployer: string(checked.Deployer), Namespace: checked.Namespace, Apply: checked.Apply.String(),
		Purpose: checked.Purpose.Use.String(), Evidence: checked.Purpose.Evidence, Stages: checked.Stages, Objects: checked.Objects,
	}
	if checked.Owner != nil {
		unit.Parent, unit.Owner = checked.Parent.ID, checked.Owner.String()
	}
	for _, finding := range checked.Findings {
		if finding.Rule.IsGap() || finding.Rule == model.RuleLimit || finding.Rule == model.RuleUnreadable {
			unit.Gaps = append(unit.Gaps, Gap{finding.Rule.ID, finding.Span.File.Path, finding.Span.From().Line, finding.Message})
		}
	}
	slices.SortFunc(unit.Gaps, func(a, b Gap) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), strings.Compare(a.Message, b.Message))
	})
	unit.Gaps = slices.Compact(unit.Gaps)
	return unit
}

// readBy lists the files that a unit's objects are made from.
func readBy(files *snapshot.Files, checked engine.Checked) []string {
	names := checked.Sources(files)
	if checked.Owner != nil {
		if at := checked.At.Locate(nil, source.Value).Span; !at.IsZero() && !slices.Contains(names, at.File.Path) {
			names = append(names, at.File.Path)
		}
	}
	return names
}

func describe(e *engine.Engine, name string, readers []engine.Checked, gaps []Gap) File {
	file := File{Path: name, Status: Checked, Gaps: gaps}
	for _, reader := range readers {
		file.Units = append(file.Units, reader.ID)
	}
	file.Units = slices.Compact(slices.Sorted(slices.Values(file.Units)))
	switch {
	case e.Plan().Excluded(name):
		file.Status, file.Evidence = Excluded, "the settings or a flag exclude it"
	case len(readers) == 0:
		file.Status, file.Evidence, file.Gaps = Other, e.WhyUnread(name), nil
	default:
		if file.Role, file.Evidence = roleOf(name, readers[0]); len(gaps) > 0 {
			file.Status = InPart
		}
	}
	return file
}

func roleOf(name string, reader engine.Checked) (role, evidence string) {
	switch base := path.Base(name); {
	case inventory.FormatOf(name) == inventory.Terraform:
		return "Terraform", "it is in a module that deploys to Kubernetes"
	case base == "Chart.yaml":
		return "a chart", "of its name"
	case strings.HasPrefix(strings.ToLower(base), "kustomization"):
		return "a kustomization", "of its name"
	case reader.ID == name:
		return "a manifest", "it has an apiVersion and a kind, and no build reads it"
	case reader.Owner != nil:
		return "an input of " + reader.Owner.String(), string(reader.Deployer) + " reads it"
	case slices.Contains(reader.Stages, "render"):
		return "an input of a chart", "Helm reads it to render " + reader.Name
	}
	return "an input of a build", "the build of " + cmp.Or(reader.Name, reader.ID) + " reads it"
}

func neverRendered(ctx context.Context, e *engine.Engine, units []engine.Checked) []string {
	// idle counts the renders in which a template wrote nothing, less all that read it.
	idle := map[string]int{}
	for _, checked := range units {
		render, isRender := model.StageOf[*helm.Render](e.Unit(checked.Job))
		if !isRender {
			continue
		}
		for _, name := range checked.Sources(e.Files()) {
			idle[name]--
		}
		for _, template := range render.Unrendered(ctx) {
			if !template.IsTried && !template.File.External {
				idle[template.File.Path]++
			}
		}
	}
	maps.DeleteFunc(idle, func(_ string, balance int) bool { return balance < 0 })
	return slices.Sorted(maps.Keys(idle))
}
