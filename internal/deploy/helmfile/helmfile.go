// Package helmfile follows the releases of Helmfile, in each environment. It runs no
// command, reads no variable of the process, and decrypts nothing.
package helmfile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

var (
	ruleTemplate = model.Documented("template-error")
	ruleUnread   = model.ForAuthors("ignored-text")
	ruleUnused   = model.Documented("unused-value")
)

// Deployer is Helmfile.
type Deployer struct{ deploy.ByFiles }

// Start implements deploy.Deployer. A file that another one reads is not also run alone.
func (Deployer) Start(plan *job.Plan, site *deploy.Site) {
	names := slices.DeleteFunc(slices.Clone(inventory.With(site.Repo, inventory.Helmfile)), func(name string) bool { return !isHelmfile(site.Repo, name) })
	planned, isRead := map[string][]*job.Job{}, map[string]bool{}
	// Those that include others go first, so that few are planned in vain.
	order := slices.Clone(names)
	slices.SortStableFunc(order, func(a, b string) int { return rank(site.Repo, a) - rank(site.Repo, b) })
	var outer []string
	for _, name := range order {
		if isRead[name] {
			continue
		}
		start := root{path: name, isOnly: len(names) == 1}
		// An entry that was not followed may pass it values.
		start.unsure = slices.ContainsFunc(outer, func(other string) bool {
			return snapshot.Within(path.Dir(other), name) && (!hasOwnName(name) || nests(site.Repo, other))
		})
		planned[name] = deploy.Keep(site, start, func(site *deploy.Site) []*job.Job { return planRoot(site, start) })
		for _, j := range planned[name] {
			for _, read := range j.Replaces {
				isRead[read] = isRead[read] || read != name
			}
		}
		if hasOwnName(name) {
			outer = append(outer, name)
		}
	}
	for _, name := range names {
		if !isRead[name] {
			plan.Jobs = append(plan.Jobs, planned[name]...)
		}
	}
}

var (
	ownName = regexp.MustCompile(`(^|/)helmfile(\.d/[^/]+)?\.ya?ml(\.gotmpl)?$`)
	topKey  = regexp.MustCompile(`(?m)^([A-Za-z]\w*):`)
	// ownKey is one that other tools with a list of releases do not have.
	ownKey = regexp.MustCompile(`(?m)^(helmDefaults|helmfiles|repositories|environments|templates|bases):`)
)

// hasOwnName reports whether Helmfile finds a file without being told.
func hasOwnName(name string) bool { return ownName.MatchString(name) }

func isHelmfile(files *snapshot.Files, name string) bool {
	file, err := files.File(name)
	if err != nil || hasOwnName(name) {
		return err == nil
	}
	for _, key := range topKey.FindAllStringSubmatch(file.Text, -1) {
		if !slices.Contains(topKeys, key[1]) {
			return false
		}
	}
	base := path.Base(name)
	isNamed := strings.Contains(base, "helmfile")
	return nests(files, name) || strings.Contains(file.Text, "releases:") && strings.Contains(file.Text, "chart:") &&
		(isNamed || ownKey.MatchString(file.Text) && !strings.HasPrefix(base, "helmwave") && !strings.HasPrefix(base, "values"))
}

func nests(files *snapshot.Files, name string) bool {
	file, err := files.File(name)
	return err == nil && strings.Contains("\n"+file.Text, "\nhelmfiles:")
}

func rank(files *snapshot.Files, name string) (rank int) {
	if !nests(files, name) {
		rank += 2
	}
	if !hasOwnName(name) {
		rank++
	}
	return rank
}

func planRoot(site *deploy.Site, start root) (jobs []*job.Job) {
	report := func(findings ...model.Finding) []*job.Job {
		planned := job.Report(findings...)
		planned.Home, planned.ID, planned.Deployer, planned.Cluster = start.path, start.path, model.Helmfile, start.cluster()
		planned.At = source.Location{Span: site.Repo.Head(start.path)}
		return []*job.Job{planned}
	}
	defer func() {
		if cause := recover(); cause != nil {
			jobs = report(model.Crash(site.Repo.Head(start.path), cause))
		}
	}()
	file, err := site.Repo.File(start.path)
	if err != nil {
		return nil // it would bear no sign
	}
	r := &run{
		site: site, repo: site.Repo, root: start,
		parsed: map[string]map[string]*parse.Tree{}, reads: map[string]bool{}, passedToCharts: map[string]bool{},
	}
	if r.inEveryEnvironment(file, stateValues{}, start.unsure, nil); len(r.jobs) == 0 {
		r.jobs = report()
	}
	r.jobs[0].Replaces = slices.Sorted(maps.Keys(r.reads))
	return r.jobs
}
