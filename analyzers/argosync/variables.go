package argosync

import (
	"fmt"

	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
)

// droppedVariables reports the text of Helm parameters that Argo CD takes for a
// variable of its build environment, and so removes.
func droppedVariables(sync argocd.Sync) (findings []model.Finding) {
	for _, parameter := range sync.Source.Get("helm", "parameters").Items() {
		value := parameter.Get("value")
		dropped := argocd.Dropped(value.Text())
		if len(dropped) == 0 {
			continue
		}
		message := fmt.Sprintf("Argo CD takes %q for a variable that it does not have, and removes it", dropped[0])
		at := value.At()
		if at.Secret = at.Secret || secret.IsName(parameter.Get("name").Text()); at.Secret {
			message = `Argo CD takes what follows a "$" in this value for a variable that it does not have, and removes it`
		}
		finding := model.At(at, ruleUndefined, message)
		finding.Help = `write "$$" for a dollar sign`
		findings = append(findings, finding)
	}
	return findings
}
