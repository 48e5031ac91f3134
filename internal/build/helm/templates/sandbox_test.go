package templates

import (
	"errors"
	"strings"
	"testing"
)

func runInSandbox(t *testing.T, text string) (string, error) {
	t.Helper()
	sandbox := NewSandbox(nil)
	parsed, err := sandbox.Parse(text)
	if err != nil {
		return "", err
	}
	return sandbox.Run(parsed, map[string]any{"name": "web", "ports": []any{80, 443}})
}

func TestSandboxWritesWhatTheEngineDoes(t *testing.T) {
	const text = `{{ .name | upper }} {{ .absent }} {{ range $i, $port := .ports }}{{ if $i }},{{ end }}{{ $port }}{{ end }} {{ toJson .ports }}`
	if got, err := runInSandbox(t, text); got != "WEB <no value> 80,443 [80,443]" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := runInSandbox(t, `{{ env "HOME" }}`); err == nil {
		t.Error("a template can read the environment")
	}
}

func TestSandboxStopsAtTheLimits(t *testing.T) {
	for _, text := range []string{
		`{{ range 1000000000000 }}{{ end }}`,
		`{{ repeat 1000000000000 "a" }}`,
		`{{ $a := list 1 }}` + strings.Repeat(`{{ $a = list $a $a }}`, 60) + `{{ $a }}`,
		`{{ $a := dict }}{{ $_ := set $a "self" $a }}{{ $a }}`,
	} {
		_, err := runInSandbox(t, text)
		if _, stopped := errors.AsType[LimitError](err); !stopped {
			t.Errorf("%.60s: got %v, want a limit", text, err)
		}
	}
}
