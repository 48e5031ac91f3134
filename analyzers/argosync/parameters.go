package argosync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy/argocd/appset"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// addresses are the fields that nothing reads as a template after the ApplicationSet.
var addresses = []string{"name", "namespace", "server", "project", "repoURL", "targetRevision", "path", "chart", "releaseName", "valueFiles"}

// unfilled reports what a template asks for and its generator does not give.
// Without goTemplate such text stays, and is often meant for Helm or Prometheus.
func unfilled(expansion *appset.Expansion) (findings []model.Finding) {
	for _, tag := range expansion.Unfilled {
		name := strings.TrimPrefix(tag.Name, ".")
		match, isNear := suggest.Nearest(name, tag.Parameters)
		field := tag.Path.Key()
		if field == "" {
			field = tag.Path.Parent().Key()
		}
		isAddress := slices.Contains(addresses, field) && !slices.Contains(tag.Path, any("valuesObject"))
		message, help := fmt.Sprintf("the generator gives no parameter %q, so the text stays as it is", name), ""
		switch {
		case expansion.GoTemplate:
			message = fmt.Sprintf(`the generator gives no parameter %q, so this prints "<no value>"`, name)
		case slices.Contains(tag.Parameters, name):
			message, help, isNear = fmt.Sprintf("{{ %s }} stays as it is, because goTemplate is not set", tag.Name), fmt.Sprintf("write {{%s}}, or set goTemplate", name), false
		// A set that has no parameter filled in may be another tool's template.
		case isAddress && expansion.Fills, match.Clear && name == tag.Name:
		default:
			continue
		}
		if isNear {
			message += fmt.Sprintf("; did you mean %q?", match.Name)
		}
		finding := model.At(tag.At.Locate(nil, source.Value), ruleUndefined, message)
		finding.Help = help
		findings = append(findings, finding)
	}
	return findings
}
