// Package helm renders charts with Helm's own engine, and traces each field of
// the output to the values line or template line that wrote it.
package helm

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// The rules that building a chart can report, beside those in package model.
var (
	ruleTemplate = model.Documented("template-error")
	ruleRequired = model.ForAuthors("required-value")
)

// A Builder finds, loads and renders charts. It is safe for concurrent use.
type Builder struct{ env job.Env }

// New returns a builder. What it loads is kept in the snapshot's memo.
func New(env job.Env) *Builder { return &Builder{env: env} }

// folders lists the repository's charts, subcharts included.
func (b *Builder) folders() []string { return load.Folders(b.env.Repo) }

// Plan claims the repository's charts, and adds a job for each way to render
// each root chart. It loads and renders nothing.
func (b *Builder) Plan(plan *job.Plan) {
	var roots []string
	dependedOn := map[string]bool{}
	for _, dir := range b.folders() {
		claim(plan, dir)
		if !b.isPartOfAnother(dir) {
			roots = append(roots, dir)
			for _, input := range b.Local(plan.Repo, dir).Linked {
				dependedOn[input] = true
			}
		}
	}
	isTried := func(dir string) bool {
		return slices.ContainsFunc(plan.ValueSets, func(set model.ValueSet) bool { return set.IsSole && set.Chart == dir })
	}
	for _, dir := range slices.DeleteFunc(roots, isTried) {
		own := authored{defaults: true, installerMayAdd: true, needsParent: dependedOn[dir]}
		plan.Jobs = append(plan.Jobs, b.keepJob(model.ValueSet{Chart: dir}, own))
		for _, name := range plan.Repo.Below(dir) {
			if isOverride, isTest := overrideRole(dir, name); isOverride && isObject(plan.Repo, dir, name) {
				plan.Roles[name] = job.Plain
			} else if isOverride {
				own.defaults, own.installerMayAdd = false, !isTest
				plan.Jobs = append(plan.Jobs, b.keepJob(model.ValueSet{Chart: dir, Files: []string{name}}, own))
			}
		}
	}
	for _, set := range plan.ValueSets {
		for _, name := range set.Files {
			plan.Roles[name] = job.Claimed
		}
		if set.IsSole || !isTried(set.Chart) {
			plan.Jobs = append(plan.Jobs, b.keepJob(set, authored{}))
		}
	}
}

// isObject tells an object that is kept among a chart's values files, such as a
// Secret that its tests need.
func isObject(files *snapshot.Files, dir, name string) bool {
	if file, err := files.File(name); err != nil || !strings.Contains("\n"+file.Text, "\napiVersion:") {
		return false
	}
	fields := load.FieldsIn(files, name)
	return fields["apiVersion"] != nil && fields["kind"] != nil && load.FieldsIn(files, path.Join(dir, load.ValuesFile))["kind"] == nil
}

func isTemplate(files *snapshot.Files, name string) bool {
	file, err := files.File(name)
	return err == nil && inventory.IsTemplate(file)
}

// isPartOfAnother reports whether a chart is a subchart, or the output of a template.
func (b *Builder) isPartOfAnother(dir string) bool {
	return slices.ContainsFunc(b.folders(), func(outer string) bool {
		return path.Dir(dir) == path.Join(outer, "charts") || snapshot.Within(path.Join(outer, "templates"), dir)
	})
}

var chartParts = []string{
	load.ChartFile, "Chart.lock", load.RequirementsFile, "requirements.lock", "templates", "crds", "files", "ci", "tests", "charts",
}

// claim takes the files that are Helm's. Anything else in the folder stays what
// it looks like, unless a template names it for .Files.
func claim(plan *job.Plan, dir string) {
	var templates []string
	for _, name := range plan.Repo.Below(path.Join(dir, "templates")) {
		if file, err := plan.Repo.File(name); err == nil && strings.Contains(file.Text, ".Files") {
			templates = append(templates, file.Text)
		}
	}
	for _, name := range plan.Repo.Below(dir) {
		top, _, isFolder := strings.Cut(inside(dir, name), "/")
		quoted := `"` + top
		if isFolder {
			quoted += "/"
		}
		isNamed := func(template string) bool { return strings.Contains(template, quoted) }
		if slices.Contains(chartParts, top) || strings.HasPrefix(top, "values") || snapshot.IsData(name) && slices.ContainsFunc(templates, isNamed) {
			plan.Roles[path.Join(dir, top)] = job.Claimed
		}
	}
}

// inside returns a file's path from a folder that holds it.
func inside(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

// overrideName matches values-prod.yaml, values.prod.yaml and the like.
var overrideName = regexp.MustCompile(`^values[-_.].+\.ya?ml$`)

// overrideRole recognises a chart's further values files. Those that chart-testing
// installs, ci/*-values.yaml, must be complete.
func overrideRole(dir, name string) (isOverride, isTest bool) {
	if extension := path.Ext(name); extension != ".yaml" && extension != ".yml" {
		return false, false
	}
	if path.Dir(name) == path.Join(dir, "ci") {
		return true, strings.HasSuffix(name, "-values.yaml")
	}
	base := path.Base(name)
	return path.Dir(name) == dir && overrideName.MatchString(base) && !strings.Contains(base, "schema"), false
}

// authored describes a render of a chart as its author left it. It is zero for
// a release that somebody really asks for.
type authored struct {
	defaults bool
	// installerMayAdd is set when the values are not meant to be complete.
	installerMayAdd bool
	// needsParent is set when another chart depends on this one, and may be what
	// gives it its values.
	needsParent bool
}

type jobKey struct {
	id, sets string
	own      authored
}

func (b *Builder) keepJob(set model.ValueSet, own authored) *job.Job {
	id := strings.Join(append([]string{path.Join(set.Chart, load.ChartFile)}, set.Files...), " + ")
	if own == (authored{}) {
		id += " (settings)"
	}
	return job.Keep(b.env, jobKey{id, strings.Join(set.Sets, "\x00"), own}, func(env job.Env) *job.Job {
		planned := New(env).newJob(set, own)
		planned.ID, planned.Cluster, planned.Apply.Release = id, id, true
		return planned
	})
}

func (b *Builder) newJob(set model.ValueSet, own authored) *job.Job {
	files := b.env.Repo
	planned := &job.Job{Home: path.Join(set.Chart, load.ChartFile), Inputs: slices.Clone(set.Files)}
	release := Release{Package: b.Local(files, set.Chart), Unit: set.Chart, own: own}
	for i, name := range set.Files {
		separator := " and "
		if i == 0 {
			separator = " with "
		}
		release.Unit += separator + inside(set.Chart, name)
	}
	if name := source.Get[string](load.FieldsIn(files, planned.Home), "name"); model.Placeholder(name) != "" || isTemplate(files, planned.Home) {
		planned.Planned = model.Purpose{Use: model.NotApplied, Evidence: planned.Home + " has a placeholder, so the chart is a skeleton"}
	}
	if len(set.Sets) > 0 {
		release.Unit += ", with --set"
	}
	release.At = source.Location{Span: files.Head(planned.Home)}
	planned.At = release.At
	if release.Package == nil {
		message := fmt.Sprintf("the configuration has values for %q, but no chart is there", set.Chart)
		planned.Build = job.Report(model.At(release.Place(), load.RuleChart, message)).Build
		return planned
	}
	planned.Inputs, planned.Opaque = append(planned.Inputs, release.Package.Inputs...), release.Package.Opaque
	planned.StandIns = release.Package.StandIns
	planned.Build = func(ctx context.Context) *model.Unit {
		release, problems := b.withValues(release, set)
		unit := b.Render(ctx, release)
		unit.Problems = append(unit.Problems, problems...)
		return unit
	}
	planned.Definitions = func(ctx context.Context, kind string) []*model.Object {
		release, _ := b.withValues(release, set)
		if objects, isComplete := b.Definitions(ctx, release, kind); isComplete {
			return objects
		}
		return planned.Objects(ctx)
	}
	return planned
}

// withValues adds a set's values to a release, and returns the faults of its files too.
func (b *Builder) withValues(release Release, set model.ValueSet) (Release, []model.Finding) {
	var problems []model.Finding
	chart := release.Place().Span
	for _, name := range set.Files {
		release.At = source.Location{Span: b.env.Repo.Head(name)}
		layer, found := Layer{Origin: release.At, Unknown: true}, []model.Finding(nil)
		if file, err := b.env.Repo.File(name); err != nil {
			found = []model.Finding{load.Unreadable(release.Place().Span, err)}
		} else {
			layer, found = ReadLayer(file)
			if len(found) > 0 && release.own != (authored{}) && inventory.IsTemplate(file) {
				message := "the values are not used, because another tool must first fill in their placeholders"
				found = []model.Finding{{Rule: model.RuleNotChecked, Span: found[0].Span, Message: message}}
			}
		}
		release.Layers, problems = append(release.Layers, layer), append(problems, found...)
	}
	for _, expression := range set.Sets {
		// A flag has no line, and its value may be a secret.
		name, _, _ := strings.Cut(expression, "=")
		at := source.Location{Span: chart, Via: []source.Related{{Message: "the value is from --set " + name}}}
		release.Layers = append(release.Layers, Layer{Set: &Set{Expression: expression}, Origin: at})
	}
	return release, problems
}
