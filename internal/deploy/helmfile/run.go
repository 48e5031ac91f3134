package helmfile

import (
	"fmt"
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
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

const defaultEnvironment = "default"

// A run is what Helmfile does with one file that it is started on, in every
// environment. It takes place while planning, on one goroutine.
type run struct {
	site *deploy.Site
	repo *snapshot.Files
	root root

	parsed map[string]map[string]*parse.Tree
	loads  int
	jobs   []*job.Job
	// reads holds every file that Helmfile reads, whether or not a release comes of it.
	reads          map[string]bool
	passedToCharts map[string]bool
}

func (r *run) load(file *source.File, environment string, passed stateValues, unsure bool) *state {
	s := &state{
		run: r, file: file, dir: path.Dir(file.Path), environment: environment, values: passed, unsure: unsure,
		declared: map[string]deploy.Field{}, files: map[string]bool{file.Path: true},
	}
	s.spec = s.load(file, nil)
	return s
}

// inEveryEnvironment plans a file in each environment that it declares.
func (r *run) inEveryEnvironment(file *source.File, passed stateValues, unsure bool, above []*source.File) {
	// With an unknown name, a file that takes any name shows that.
	declared := r.load(file, deploy.Unknown, passed, true).declared
	if len(declared) == 0 {
		declared[defaultEnvironment] = deploy.Field{}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		// A bare default beside real environments is often only there for show.
		isBare := name == defaultEnvironment && len(declared) > 1 && len(declared[name].Map()) == 0
		if isUnknown(name) {
			name = deploy.Unknown
		}
		r.load(file, name, passed, unsure || isBare).plan(above)
	}
}

func (s *state) plan(above []*source.File) {
	if s.spec.IsSet() {
		s.planReleases()
		s.planNested(append(slices.Clip(above), s.file))
		s.checkValuesAreRead()
	}
	maps.Copy(s.reads, s.files)
	if len(s.problems) > 0 {
		planned := job.Report(s.problems...)
		planned.At, planned.Apply.Release = source.Location{Span: s.file.LineSpan(1)}, true
		s.add(planned, "", s.kubeContext)
	}
}

func (s *state) planReleases() {
	releases := s.releases()
	var names []string
	for _, release := range releases {
		names = append(names, release.name.Text())
	}
	if listed := s.spec.Get("releases"); hasHole(listed) {
		s.report(model.At(listed.KeyAt(), model.RuleNotChecked, "some releases are not checked, because they depend on something that is not known offline"))
	}
	for _, release := range releases {
		if !release.isInstalled() {
			// It is planned with no objects, so that a change shows what it deletes. A condition may keep Helmfile away from it.
			if installed, isOff := release.switchedOff(); isOff && !release.settings.Get("condition").Or(release.settings.Get("conditionTemplate")).IsSet() {
				planned := job.Report()
				planned.At = installed.Place()
				s.addRelease(planned, release)
			}
			continue
		}
		release.checkNeeds(names)
		install, name := release.install(), fmt.Sprintf("release %q of %s%s", release.name.Text(), s.file.Path, s.inEnvironment())
		planned := s.site.InstallJob(install, name, s.unsure)
		for _, input := range install.Inputs {
			s.reads[input], s.passedToCharts[input] = true, true
		}
		s.addRelease(planned, release)
	}
}

func (s *state) addRelease(planned *job.Job, release *release) {
	planned.Reads = append([]string{s.file.Path}, planned.Inputs...)
	planned.Apply = model.Apply{Release: true, Prune: true}
	if namespace := release.installedIn(); !isUnknown(namespace) {
		planned.Namespace = namespace
	}
	s.add(planned, " > "+path.Join(planned.Namespace, release.name.Text()), release.context())
}

func (s *state) inEnvironment() string {
	switch s.environment {
	case defaultEnvironment:
		return ""
	case deploy.Unknown:
		return " in any environment"
	}
	return " in " + s.environment
}

func (s *state) add(planned *job.Job, id, kubeContext string) {
	planned.Home, planned.Deployer = s.file.Path, model.Helmfile
	planned.ID, planned.Cluster = s.file.Path+s.inEnvironment()+id, s.root.cluster()+s.inEnvironment()
	if kubeContext != "" && !isUnknown(kubeContext) {
		planned.Cluster += " at " + kubeContext
	}
	planned.Planned = model.Purpose{Use: model.Deployed, Evidence: s.file.Path + " names it"}
	planned.Inputs = slices.Concat(planned.Inputs, slices.Sorted(maps.Keys(s.files)), s.values.passedIn)
	s.jobs = append(s.jobs, planned)
}

// planNested follows helmfiles. Each sees only the values that its entry passes.
func (s *state) planNested(above []*source.File) {
	for _, entry := range s.spec.Get("helmfiles").Items() {
		named := entry.Get("path").Or(entry)
		if dir := path.Join(s.dir, named.Text()); named.Text() != "" && s.repo.IsDir(dir) {
			named.Value = path.Join(named.Text(), "*.y*ml*")
		}
		ofState := maps.Clone(s.files)
		files, _ := s.resolve(named, s.spec.Get("missingFileHandler"), deploy.RuleMissingSource, &s.problems)
		s.files = ofState
		layers, complete := s.readValues(entry.Get("values"), deploy.Field{})
		inherits := entry.Get("inherits").IsSet()
		passed := stateValues{passed: slices.Concat(s.values.passed, layers), open: !complete || hasHole(entry) || s.values.open && len(s.values.passed) > 0}
		passed.passedIn = slices.Concat(s.values.passedIn, slices.Sorted(maps.Keys(s.files)))
		for _, file := range files {
			switch {
			case slices.Contains(above, file):
				s.report(named.Finding(model.RuleInvalidValue, file.Path+" includes itself through this entry"))
			case len(s.declared) == 0 && s.environment == defaultEnvironment:
				s.inEveryEnvironment(file, passed, s.unsure || inherits, above)
			default:
				s.planInner(s.run.load(file, s.environment, passed, s.unsure || inherits), above)
			}
		}
	}
}

// planInner passes over a nested file that does not take the environment, as Helmfile does.
func (s *state) planInner(inner *state, above []*source.File) {
	_, isDeclared := inner.declared[s.environment]
	if isDeclared || s.environment == defaultEnvironment || inner.unsure || len(inner.declared) == 0 && (len(inner.values.passed) > 0 || !inner.spec.IsSet()) {
		inner.plan(above)
	}
}

// mayReadState matches whatever can hand state values on.
var mayReadState = regexp.MustCompile(`Values|\.gotmpl|condition|bases:|helmfiles:|\{\{[^}]*\.\s`)

// checkValuesAreRead reports an environment's values where nothing at all can read them.
func (s *state) checkValuesAreRead() {
	if !s.root.isOnly || path.Ext(s.file.Path) == ".gotmpl" || mayReadState.MatchString(s.file.Text) || len(s.spec.Get("releases").Items()) == 0 {
		return
	}
	for _, layer := range s.values.environment {
		if keys := layer.Keys(); len(keys) > 0 {
			at := layer.Get(keys[0]).KeyAt()
			if s.passedToCharts[at.Span.File.Path] {
				continue
			}
			finding := model.At(at, ruleUnused, fmt.Sprintf("no chart gets %q: an environment's values reach only Helmfile's templates, and none reads them", keys[0]))
			finding.Help = "list the file under a release's values, or hand the value on in a .gotmpl values file"
			s.report(finding)
		}
	}
}

// A root is a file that Helmfile may be started on.
type root struct {
	path string
	// unsure is set when it may as well be a part of another.
	unsure bool
	// isOnly is set when the repository has no other.
	isOnly bool
}

// cluster is the same for the files of a helmfile.d.
func (r root) cluster() string {
	if dir := path.Dir(r.path); strings.HasSuffix(dir, "helmfile.d") {
		return dir
	}
	return r.path
}
