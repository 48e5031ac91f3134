// Package settings reports the settings of a deployer that never reach the chart.
package settings

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var ruleShadowed = model.ForAuthors("shadowed-values")

// Analyzer reports the rule shadowed-values.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "settings",
	Doc:      "report a deployer's settings that another one makes void",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleShadowed)

func run(pass *analysis.Pass) (any, error) {
	unit := scope.Of(pass).Unit
	if settings, has := model.StageOf[deploy.Settings](unit); has {
		scope.Report(pass, overwritten(settings)...)
		scope.Report(pass, cutShort(settings)...)
	}
	if sync, has := model.StageOf[argocd.Sync](unit); has {
		scope.Report(pass, replacedWhole(sync)...)
	}
	return nil, nil
}

// overwritten reports each setting that a later one in its list makes void.
func overwritten(settings deploy.Settings) (findings []model.Finding) {
	latest := map[[2]string]deploy.Setting{}
	for _, setting := range settings {
		key := [2]string{setting.List, setting.Name.Text()}
		if earlier, repeated := latest[key]; repeated && setting.List != "" && earlier.Value.Text() != setting.Value.Text() {
			finding := earlier.Name.Finding(ruleShadowed, fmt.Sprintf("%q is set twice, and only one of the values counts", setting.Name.Text()))
			finding.Notes = append(finding.Notes, source.Related{Span: setting.Name.At().Span, Message: "sets it again"})
			findings = append(findings, finding)
		}
		latest[key] = setting
	}
	return findings
}

// cutShort is for secrets only: the pieces of other values are reported as unused.
func cutShort(settings deploy.Settings) (findings []model.Finding) {
	for _, setting := range settings {
		if setting.Sensitive && setting.SplitsIntoNames() {
			at := setting.Value.At()
			at.Secret = true
			finding := model.At(at, ruleShadowed, fmt.Sprintf("Helm cuts the value of %q short at a comma, and takes the rest for other names", setting.Name.Text()))
			finding.Help = "put a backslash before the comma"
			findings = append(findings, finding)
		}
	}
	return findings
}

// replacedWhole reports the fields that Argo CD ignores beside their successors.
func replacedWhole(sync argocd.Sync) (findings []model.Finding) {
	if single := sync.Spec.Get("source"); len(single.Map()) > 0 && len(sync.Spec.Get("sources").Items()) > 0 {
		finding := single.Finding(ruleShadowed, `"source" is ignored because "sources" is set`)
		finding.Help = `move it into the "sources" list, or remove it`
		findings = append(findings, finding)
	}
	if object, text := sync.Source.Get("helm", "valuesObject"), sync.Source.Get("helm", "values"); object.IsSet() && text.IsSet() && text.Value != "" {
		finding := model.At(text.KeyAt(), ruleShadowed, `"values" is ignored because "valuesObject" is set`)
		finding.Notes = append(finding.Notes, source.Related{Span: object.KeyAt().Span, Message: "replaces it whole; Argo CD never merges the two"})
		finding.Help = `move these values into "valuesObject"`
		findings = append(findings, finding)
	}
	return findings
}
