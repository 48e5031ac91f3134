// Package purpose decides whether a unit that no deployer names is meant to be
// applied as it stands. A name alone is weak evidence, so the answer only lowers
// findings: no file is skipped for it, and the settings can overrule it.
package purpose

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Of returns the purpose of one of the repository's own jobs.
func Of(plan *job.Plan, own *job.Job) model.Purpose {
	if use, isSet := plan.Purpose(own.Home); isSet {
		return model.Purpose{Use: use, Evidence: "the settings say so"}
	}
	if !own.Planned.Use.IsApplied() {
		return own.Planned
	}
	// Whoever names such a folder, or one inside it, asks for it to be checked.
	if found := around(plan.Repo, path.Dir(own.Home)); found.Evidence != "" && !isNamed(plan, found.dir, own.Home) {
		return found.Purpose
	}
	return own.Planned
}

func isNamed(plan *job.Plan, folder, home string) bool {
	for dir := path.Dir(home); snapshot.Within(folder, dir) && dir != "."; dir = path.Dir(dir) {
		if plan.Named[dir] {
			return true
		}
	}
	return false
}

// A verdict is what one folder shows about all that is in it.
type verdict struct {
	model.Purpose
	dir string
}

type folderKey string

// around returns the verdict of a folder or of one above it. The most excusing wins.
func around(files *snapshot.Files, dir string) verdict {
	if dir == "." {
		return verdict{}
	}
	return snapshot.Fact(files, folderKey(dir), func(files *snapshot.Files) verdict {
		outer := around(files, path.Dir(dir))
		for _, sign := range signs {
			if sign.use <= outer.Use {
				continue
			}
			if why := sign.shows(files, dir); why != "" {
				return verdict{model.Purpose{Use: sign.use, Evidence: dir + " " + why}, dir}
			}
		}
		return outer
	})
}

// signs are the evidence. Each returns what it finds of a folder, or "".
var signs = []struct {
	use   model.Use
	shows func(files *snapshot.Files, dir string) string
}{
	{model.Fixture, holdsFixtures},
	{model.NotApplied, holdsTests},
	{model.NotApplied, isArchive},
	{model.NotApplied, isSkeleton},
}

// collections are the folders whose own folders are named after applications or places.
var collections = []string{"apps", "applications", "services", "charts", "namespaces", "tenants", "clusters", "environments", "envs", "overlays"}

// isMember reports whether a folder's name is that of an application or a place, and so says nothing of its use.
func isMember(dir string) bool { return slices.Contains(collections, path.Base(path.Dir(dir))) }

// isEnvironment reports whether a folder with a name such as test is a place to deploy to.
func isEnvironment(files *snapshot.Files, dir string) bool {
	return path.Base(dir) == "test" && isMember(dir) || slices.ContainsFunc([]string{"prod", "production", "staging"}, func(other string) bool {
		return path.Base(dir) != "tests" && files.IsDir(path.Join(path.Dir(dir), other))
	})
}

func holdsFixtures(files *snapshot.Files, dir string) string {
	tests := inventory.TestFolder(dir)
	inTests := tests != "" && !isEnvironment(files, tests)
	name := strings.Join(inventory.Words(path.Base(dir)), "")
	// Plain "snapshots" may be those of volumes.
	isSnapshot := strings.HasPrefix(name, "snapshot") && (strings.HasPrefix(path.Base(dir), "_") || inTests)
	isFixture := name == "golden" || strings.HasSuffix(strings.TrimSuffix(name, "s"), "fixture")
	if isSnapshot || name == "testdata" || isFixture && (inTests || !isMember(dir) || strings.ContainsAny(path.Base(dir)[:1], "._") || strings.HasPrefix(name, "test")) {
		return "holds the data of tests"
	}
	return ""
}

// programs are the endings of the files that tests are written in.
var programs = []string{".go", ".py", ".rb", ".js", ".ts", ".java", ".kt", ".rs", ".bats", ".rego"}

// holdsTests tells a folder of tests from an environment called test by the programs in it.
func holdsTests(files *snapshot.Files, dir string) string {
	if inventory.TestFolder(dir+"/") != dir {
		return ""
	}
	below, mayBeDeployed := files.Below(dir), isEnvironment(files, dir)
	// An environment may hold programs too, such as a migration in a ConfigMap.
	isTest := func(name string) bool {
		return slices.Contains(programs, path.Ext(name)) && (!mayBeDeployed || strings.Contains(strings.ToLower(path.Base(name)), "test"))
	}
	if i := slices.IndexFunc(below, isTest); i >= 0 {
		return fmt.Sprintf("holds tests, such as %s", path.Base(below[i]))
	}
	return ""
}

func isArchive(_ *snapshot.Files, dir string) string {
	base := path.Base(dir)
	// An application may be called archive or attic, but it is not then hidden.
	names, words := []string{"archived", "deprecated", "retired", "graveyard"}, inventory.Words(base)
	isHidden := strings.ContainsAny(base[:1], "._")
	if isHidden {
		names = append(names, "archive", "archives", "attic", "old", "disabled", "unused")
	} else if path.Dir(dir) == "." {
		names = append(names, "archive", "archives", "attic")
	}
	if (isHidden || len(words) == 1) && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) }) {
		return "is an archive, and nothing deploys it"
	}
	return ""
}

// generators are the files by which a tool knows a folder that it copies and fills in.
var generators = []string{"cookiecutter.json", "copier.yml", "copier.yaml", "boilerplate.yml"}

func isSkeleton(files *snapshot.Files, dir string) string {
	if model.Placeholder(path.Base(dir)) != "" {
		return "has a placeholder in its name"
	}
	for _, name := range generators {
		if files.Lists(path.Join(dir, name)) {
			return "is filled in by the tool that reads its " + name
		}
	}
	// Gatekeeper's and OpenShift's templates are applied, so the name needs a second sign.
	words := inventory.Words(path.Base(dir))
	if len(words) == 0 || files.Lists(path.Join(path.Dir(dir), "Chart.yaml")) ||
		!slices.Contains([]string{"template", "skeleton", "scaffold", "starter", "boilerplate"}, strings.TrimSuffix(words[len(words)-1], "s")) {
		return ""
	}
	for _, name := range files.Below(dir) {
		if !snapshot.IsData(name) || inChart(files, name) {
			continue
		}
		if file, err := files.File(name); err == nil && inventory.IsTemplate(file) {
			return "holds templates that another tool fills in, such as " + strings.TrimPrefix(name, dir+"/")
		}
	}
	return ""
}

func inChart(files *snapshot.Files, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if files.Lists(path.Join(dir, "Chart.yaml")) {
			return true
		}
	}
	return false
}
