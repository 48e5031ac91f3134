package config

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// parseInSubfolder reads settings that lie in the folder k8s.
func parseInSubfolder(t *testing.T, text string) (*Config, error) {
	known, err := rules.NewSet()
	if err != nil {
		t.Fatal(err)
	}
	repository := snapshot.New(fstest.MapFS{"k8s/web/Chart.yaml": {}, "k8s/prod.yaml": {}, "crds/a.yaml": {}})
	return Parse(source.NewFile("c.yaml", []byte(text)), repository, "k8s", known)
}

const everySetting = `version: 1
kubernetesVersion: 1.30
failOn: warning
buildTimeout: 2m
baseline: known.json
exclude: [old/]
crds: [../crds]
skip: [apps/v1/Deployment]
reject: [Pod]
valueSets: [{chart: web, files: [prod.yaml]}]
severity: {syntax: note}
overrides:
  - {paths: [web/], disable: [syntax]}
`

func TestSettingsAreReadHoweverTheyAreSaved(t *testing.T) {
	for _, text := range []string{everySetting, "\ufeff# Ours.\r\n---\r\n" + strings.ReplaceAll(everySetting, "\n", "\r\n")} {
		c, err := parseInSubfolder(t, text)
		if err != nil {
			t.Fatal(err)
		}
		policy := rules.Policy{Overrides: c.Overrides}
		level, onAtTop := policy.Level(model.RuleSyntax, "k8s/a.yaml")
		_, onInChart := policy.Level(model.RuleSyntax, "k8s/web/a.yaml")
		for _, pair := range [][2]any{
			{c.Release().Minor, 30}, {c.FailOn, model.Warning}, {c.BuildTime, 2 * time.Minute}, {c.Baseline, "k8s/known.json"},
			{c.Exclude.Match("k8s/old/a.yaml"), true}, {c.Exclude.Match("old/a.yaml"), false}, {c.CRDs, []string{"crds"}},
			{c.Skip, []string{"apps/v1/Deployment"}}, {c.Reject, []string{"Pod"}},
			{c.ValueSets, []model.ValueSet{{Chart: "k8s/web", Files: []string{"k8s/prod.yaml"}}}},
			{level, model.Note}, {onAtTop, true}, {onInChart, false},
		} {
			if !reflect.DeepEqual(pair[0], pair[1]) {
				t.Errorf("got %#v, want %#v", pair[0], pair[1])
			}
		}
	}
}

func TestEachMistakeIsPlacedAndExplained(t *testing.T) {
	for settings, want := range map[string]string{
		"failOn: error\nfailOn: note":               `c.yaml:3:1: error: "failOn" is already set on line 2`,
		"exclud: [a]":                               `c.yaml:2:1: error: unknown key "exclud"`,
		"---\nversion: 1":                           "c.yaml:3:1: error: the settings must be one YAML document",
		"disable: [sintax]":                         `c.yaml:2:11: error: unknown rule "sintax"; did you mean "syntax"?`,
		"buildTimeout: 0s":                          `c.yaml:2:15: error: "0s" is not a time limit`,
		"skip: [pod]":                               `c.yaml:2:8: error: "pod" is not a kind`,
		"baseline: ../../b.json":                    `c.yaml:2:11: error: "../../b.json" is outside the repository`,
		"valueSets: [{chart: ., files: [missing]}]": `c.yaml:2:21: error: "." is not a chart: it has no Chart.yaml` + "\n" + `c.yaml:2:32: error: "missing" does not exist`,
	} {
		if _, err := parseInSubfolder(t, "version: 1\n"+settings+"\n"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", settings, err, want)
		}
	}
}
