package argocd

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A chartSource is a source that Helm renders. A chart from git has a tree and
// its folder in it.
type chartSource struct {
	appSource
	tree deploy.Tree
	dir  string
}

func (s appSource) install(chart deploy.Chart, tree deploy.Tree, dir string, notes ...model.Finding) *job.Job {
	c := chartSource{appSource: s, tree: tree, dir: dir}
	install := deploy.Install{Chart: chart, Inputs: c.ownFiles()}
	install.Release = func(_ context.Context, chart *helm.Package) (helm.Release, []model.Finding) {
		release, problems := c.release(chart)
		return release, append(problems, notes...)
	}
	if chart.Package != nil || s.Get("chart").IsSet() || s.Get("helm").IsSet() { // else it may be no chart
		install.Name = s.releaseName()
	}
	return s.app.Install(install)
}

func (c chartSource) release(chart *helm.Package) (helm.Release, []model.Finding) {
	settings := c.Get("helm")
	var values deploy.Values
	values.AddNamed(c.app.Consumer, settings.Get("ignoreMissingValueFiles").MayBeTrue(), c.valueFiles(chart)...)
	c.addInline(&values)
	c.addParameters(&values)
	c.addFileParameters(&values, chart)
	kubeVersion, known := settings.Get("kubeVersion").Known()
	if !known {
		kubeVersion = ""
	}
	return helm.Release{
		Name:        c.releaseName().Text(),
		Namespace:   cmp.Or(settings.Get("namespace").Text(), c.app.namespace()),
		Helm:        helmOf(c.app.Site),
		Layers:      values.Layers,
		SkipSchema:  settings.Get("skipSchemaValidation").MayBeTrue(),
		SkipCRDs:    settings.Get("skipCrds").MayBeTrue(),
		SkipTests:   settings.Get("skipTests").MayBeTrue(),
		KubeVersion: kubeVersion,
		APIVersions: settings.Get("apiVersions").Texts(),
	}, values.Problems
}

func (s appSource) releaseName() deploy.Field {
	if chosen := s.Get("helm", "releaseName"); chosen.IsSet() && chosen.Value != "" {
		return chosen
	}
	return deploy.FieldOf(s.app.Object).Get("metadata", "name")
}

func (a application) namespace() string { return a.Spec().Get("destination", "namespace").Text() }

func (c chartSource) addInline(values *deploy.Values) {
	object, text := c.Get("helm", "valuesObject"), c.Get("helm", "values")
	if object.IsSet() {
		values.AddMap(object, false)
	} else if text.IsSet() && text.Value != "" {
		values.AddOwnText(c.app.Consumer, text)
	}
}

func (c chartSource) addParameters(values *deploy.Values) {
	var settings []deploy.Setting
	for _, parameter := range c.Get("helm", "parameters").Items() {
		setting := deploy.Setting{Flag: helm.SetTyped, Name: parameter.Get("name"), Value: parameter.Get("value"), List: "parameters"}
		if parameter.Get("forceString").MayBeTrue() {
			setting.Flag = helm.SetString
		}
		if text := setting.Value.Text(); text != "" {
			setting.Value = setting.Value.Derive(escapeCommas(c.expandEnv(text)))
		}
		settings = append(settings, setting)
	}
	// Helm takes its flags by kind, not by position.
	slices.SortStableFunc(settings, func(a, b deploy.Setting) int { return cmp.Compare(a.Flag, b.Flag) })
	for _, setting := range settings {
		values.AddSetting(setting)
	}
}

func (c chartSource) addFileParameters(values *deploy.Values, chart *helm.Package) {
	for _, parameter := range c.Get("helm", "fileParameters").Items() {
		named := parameter.Get("path")
		content := "${file}"
		if files := c.read(named, chart); len(files) == 1 && files[0].Text != nil {
			content = files[0].Text.Text
		} else if len(files) == 1 && !c.app.Unsure {
			values.Problems = append(values.Problems, files[0].Faults()...)
		}
		values.AddSetting(deploy.Setting{Flag: helm.SetFile, Name: parameter.Get("name"), Value: named.Derive(content)})
	}
}

var comma = regexp.MustCompile(`\\?,`)

// escapeCommas keeps a value in one piece, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return comma.ReplaceAllLiteralString(value, `\,`)
}
