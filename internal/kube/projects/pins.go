package projects

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Pins is what a repository says about which release of a project it installs.
type Pins struct {
	// Releases are exact versions, sorted and without a "v".
	Releases []string
	// Loose is set when it also installs one that cannot be named: a range, a
	// branch, or somebody else's chart.
	Loose bool
	// MayBeNewer is set when it may install a later minor release than the table's.
	MayBeNewer bool
}

// Words lists the texts of which a file must hold one to pin the project.
func (p *Project) Words() []string {
	return slices.DeleteFunc(append([]string{p.repository, p.image}, p.charts...), func(word string) bool { return word == "" })
}

// PinsIn reads YAML, JSON and Terraform files for what installs the project.
func (p *Project) PinsIn(files []*source.File) Pins {
	search := &pinSearch{Project: p}
	for _, file := range files {
		// Most such files hold the word only as part of the API group.
		if !slices.ContainsFunc(p.Words(), func(word string) bool {
			return strings.Count(file.Text, word) > strings.Count(file.Text, word+".io/")+strings.Count(file.Text, word+".sh/")
		}) {
			continue
		}
		if extension := path.Ext(file.Path); extension == ".tf" || extension == ".tofu" {
			search.inTerraform(file.Text)
			continue
		}
		for _, doc := range source.Parse(file) {
			search.visit("", doc.Fields())
		}
	}
	slices.Sort(search.Releases)
	search.Releases = slices.Compact(search.Releases)
	search.MayBeNewer = search.MayBeNewer || p.outdated && (search.Loose || len(search.Releases) == 0)
	return search.Pins
}

// PinnedAt returns the Pins of a repository that installs one release.
func (p *Project) PinnedAt(release string) Pins {
	search := &pinSearch{Project: p}
	search.add(release, true)
	return search.Pins
}

type pinSearch struct {
	*Project
	Pins
}

var (
	releaseInURL = regexp.MustCompile(`\d+\.\d+\.\d+(-[a-z]+\.?\d*)?`)
	firstVersion = regexp.MustCompile(`\d+\.\d+`)
	helmRelease  = regexp.MustCompile(`(?ms)^resource\s+"helm_release".*?^}`)
	attribute    = regexp.MustCompile(`(?m)^\s*(chart|repository|version)\s*=\s*"?([^"\r\n]*)`)
)

func (s *pinSearch) visit(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if key == "metadata" {
			return
		}
		s.inSource(value)
		for key, inner := range value {
			s.visit(key, inner)
		}
	case []any:
		for _, item := range value {
			s.visit(key, item)
		}
	case string:
		if _, tag, runs := strings.Cut("/"+value, "/"+s.image+":"); runs && key == "image" && s.image != "" {
			tag, _, _ = strings.Cut(tag, "@")
			s.add(tag, true)
		} else if slices.Contains([]string{"resources", "bases", "components"}, key) && s.isInRepository(value) {
			_, rest, _ := strings.Cut(value, s.repository)
			s.add(releaseInURL.FindString(rest), true)
		}
	}
}

func (s *pinSearch) isInRepository(url string) bool {
	_, rest, found := strings.Cut(url, ".com/"+s.repository)
	return found && s.repository != "" && (rest == "" || strings.ContainsAny(rest[:1], "/.?"))
}

// inSource looks at a map that may say where to get a chart or a git revision. Flux,
// Argo CD, kustomize, Helmfile and Chart.yaml differ only in the names of its keys.
func (s *pinSearch) inSource(fields map[string]any) {
	text := func(path ...any) string { return source.Get[string](fields, path...) }
	place := cmp.Or(text("repoURL"), text("url"), text("repo"), text("repository"), text("sourceRef", "name"))
	version := cmp.Or(text("version"), text("targetRevision"), text("ref", "semver"), text("ref", "tag"))
	chart := text("chart")
	if chart == "" && text("url") == "" {
		chart = text("name")
	} else if chart == "" && strings.HasPrefix(place, "oci://") {
		place, chart = path.Split(place)
	}
	folder, chart := path.Split(chart)
	switch place += folder; {
	case place == "" || text("tag") != "": // an image, in a chart's values
	case slices.Contains(s.charts, chart):
		s.add(version, strings.Contains(place, s.publisher) && !strings.HasPrefix(place, "file:") && !strings.HasPrefix(folder, "."))
	case s.isInRepository(place) && (fields["ref"] != nil || fields["targetRevision"] != nil):
		s.add(version, true)
	}
}

func (s *pinSearch) inTerraform(text string) {
	for _, block := range helmRelease.FindAllString(text, -1) {
		fields := map[string]any{}
		for _, match := range slices.Backward(attribute.FindAllStringSubmatch(block, -1)) {
			fields[match[1]] = match[2]
		}
		s.inSource(fields)
	}
}

// add notes one install. Its version is the project's for certain if it is official.
func (s *pinSearch) add(version string, official bool) {
	if exact, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil && official {
		s.Releases = append(s.Releases, exact.String())
	} else {
		s.Loose = true
	}
	known, err := semver.NewVersion(s.Release())
	if err != nil {
		return
	}
	if least, err := semver.NewVersion(firstVersion.FindString(version)); err == nil && least.GreaterThan(known) {
		s.MayBeNewer = true
	} else if allowed, err := semver.NewConstraint(version); err == nil && allowed.Check(new(known.IncMinor())) {
		s.MayBeNewer = true
	}
}
