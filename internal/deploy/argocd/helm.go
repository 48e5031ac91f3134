package argocd

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A chartSource is a source that Helm renders. A chart from git has a tree and
// its folder in it.
type chartSource struct {
	appSource
	tree deploy.Tree
	dir  string
}

func (s appSource) install(chart deploy.Chart, tree deploy.Tree, dir string) *job.Job {
	c := chartSource{appSource: s, tree: tree, dir: dir}
	install := deploy.Install{
		Chart: chart, Inputs: c.ownFiles(), Release: c.release,
		Finish: func(_ context.Context, unit *model.Unit) { s.app.checkSizes(unit, unit.Objects) },
	}
	if chart.Package != nil || s.Get("chart").IsSet() || s.Get("helm").IsSet() { // else it may be no chart
		install.Name = s.releaseName()
	}
	return s.app.Install(install)
}

func (c chartSource) release(_ context.Context, chart *helm.Package) (helm.Release, []model.Finding) {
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
	hasText := text.IsSet() && text.Value != ""
	switch {
	case object.IsSet() && hasText:
		finding := model.At(text.KeyAt(), deploy.RuleShadowed, `"values" is ignored because "valuesObject" is set`)
		finding.Notes = append(finding.Notes, source.Related{Span: object.KeyAt().Span, Message: "replaces it whole; Argo CD never merges the two"})
		finding.Help = `move these values into "valuesObject"`
		values.Problems = append(values.Problems, finding)
		fallthrough
	case object.IsSet():
		values.AddMap(object, false)
	case hasText:
		values.AddOwnText(c.app.Consumer, text)
	}
}

func (c chartSource) addParameters(values *deploy.Values) {
	var settings []deploy.Setting
	for _, parameter := range c.Get("helm", "parameters").Items() {
		setting := deploy.Setting{Flag: helm.SetTyped, Name: parameter.Get("name"), Value: parameter.Get("value")}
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
	values.Problems = append(values.Problems, deploy.Overwritten(settings)...)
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

// expandEnv fills in Argo CD's build environment. Other names stay as
// placeholders: Argo CD would drop them, but something may fill them in first.
func (s appSource) expandEnv(text string) string {
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.app.Name(),
		"ARGOCD_APP_NAMESPACE":              s.app.namespace(),
		"ARGOCD_APP_SOURCE_PATH":            s.Get("path").Text(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.Get("targetRevision").Text(),
	}
	return os.Expand(text, func(name string) string { return cmp.Or(known[name], "${"+name+"}") })
}
