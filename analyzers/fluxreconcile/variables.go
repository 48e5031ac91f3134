package fluxreconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

func undefined(substitute flux.Substitute) (findings []model.Finding) {
	if substitute.Open {
		return nil
	}
	for _, use := range substitute.Uses() {
		_, isDefined := slices.BinarySearch(substitute.Defined, use.Name)
		// Nothing hangs on a word that is lost from the documentation in a CRD.
		isHarmless := !substitute.Strict && use.Object.Kind() == model.CRDKind && use.Path.Key() == "description"
		if isDefined || use.HasDefault || isHarmless {
			continue
		}
		message := fmt.Sprintf("variable %q is not defined", use.Name)
		if match, found := suggest.Nearest(use.Name, substitute.Defined); found {
			message += fmt.Sprintf("; did you mean %q?", match.Name)
		} else if use.Object.IsSecret(use.Path) {
			message = "a variable in this secret value is not defined" // the "name" may be part of a password
		}
		finding := model.At(use.At(), ruleUndefined, message)
		finding.Help = "define it under postBuild, give it a default, or write $${ to keep the text as it is"
		findings = append(findings, finding)
	}
	return findings
}

// inCommonMetadata reports a Kustomization's own variables where only those of
// its parent are filled in.
func inCommonMetadata(reconcile flux.Reconcile, substitute flux.Substitute) (findings []model.Finding) {
	if reconcile.Substituted {
		return nil
	}
	for _, section := range []string{"labels", "annotations"} {
		entries := reconcile.Owner.Get("spec", "commonMetadata", section)
		for _, key := range entries.Keys() {
			entry := entries.Get(key)
			if at := slices.IndexFunc(substitute.Defined, func(name string) bool { return strings.Contains(entry.Text(), "${"+name+"}") }); at >= 0 {
				finding := entry.Finding(ruleUndefined, fmt.Sprintf("${%s} stays as it is, because Flux adds commonMetadata after it has filled in the variables", substitute.Defined[at]))
				finding.Help = "write the value here"
				findings = append(findings, finding)
			}
		}
	}
	return findings
}
