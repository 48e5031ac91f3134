package kustomization

import (
	"encoding/base64"
	"fmt"
	"regexp"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleQuoted = model.ForAuthors("quoted-env-value")

// shellLine matches a variable that is quoted as for a shell.
var shellLine = regexp.MustCompile(`^[A-Za-z_]\w*=("[^"]*"|'[^']*')\s*$`)

// quotedValues reports the values of env files that reach a container's environment
// with their quotes. A mounted file or a Flux variable may well need them.
func quotedValues(b *kustomize.Build) []model.Finding {
	var found []model.Finding
	for _, it := range b.Items {
		for _, t := range it.Touches {
			if it.Built == nil || t.Object == nil {
				continue
			}
			generated, isGenerated := t.Object.Origin.(*steps.Generated)
			if !isGenerated {
				continue
			}
			for _, key := range steps.SortedKeys(generated.Keys) {
				written := generated.Keys[key]
				// A later generator or patch may have set the key again.
				if !shellLine.MatchString(written.EnvLine) || written.EnvLine != key+"="+builtValue(it.Built, key) {
					continue
				}
				if user, isUsed := environmentWith(b.Items, it.Built, key); isUsed {
					finding := model.At(written.Value.Locate(nil, source.Value), ruleQuoted,
						fmt.Sprintf("kustomize keeps the quotes in an env file, so they become part of the value of %s", key))
					finding.Notes, finding.Help = append(finding.Notes, user), "remove the quotes; spaces need none here"
					found = append(found, finding)
				}
			}
		}
	}
	return found
}

func builtValue(object *model.Object, key string) string {
	text := steps.TextAt(object.Data, "data", key)
	if object.Kind() != "Secret" {
		return text
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // what does not decode equals no line
	return string(decoded)
}

// environmentWith finds a container that takes a key of a ConfigMap or Secret for a variable.
func environmentWith(items []*ledger.Item, holder *model.Object, key string) (user source.Related, found bool) {
	whole, single := "configMapRef", "configMapKeyRef"
	if holder.Kind() == "Secret" {
		whole, single = "secretRef", "secretKeyRef"
	}
	for _, it := range items {
		if it.Built == nil {
			continue
		}
		for _, spec := range it.Built.PodSpecs() {
			source.Walk(source.Get[any](it.Built.Data, spec...), spec, func(path source.Path, value any) {
				takesKey := path.Key() == whole || path.Key() == single && steps.TextAt(value, "key") == key
				if !found && takesKey && steps.TextAt(value, "name") == holder.Name() {
					user, found = source.Related{Span: it.Built.Origin.Locate(path, source.Key).Span, Message: "puts it in a container's environment"}, true
				}
			})
		}
		if found {
			break
		}
	}
	return user, found
}
