package kustomization

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// unhashedReferences reports the generated ConfigMaps and Secrets that some object still
// refers to by a name without the hash.
func unhashedReferences(b *kustomize.Build) []model.Finding {
	hashed := hashedByOldName(b)
	if len(hashed) == 0 {
		return nil
	}
	var findings []model.Finding
	for _, user := range b.Items {
		if user.Built == nil || user.Partial || user.ID().Kind == model.CRDKind {
			continue
		}
		source.Walk(user.Built.Data, nil, func(path source.Path, value any) {
			name, _ := value.(string)
			for _, it := range hashed[name] {
				if refersTo(it.ID().Kind, user.Built.Data, path) && misses(b, user.Built, path, it.Built) {
					findings = append(findings, unhashed(it, user.Built, path))
				}
			}
		})
	}
	return findings
}

func hashedByOldName(b *kustomize.Build) map[string][]*ledger.Item {
	hashed := map[string][]*ledger.Item{}
	for _, it := range b.Items {
		if it.Built == nil || it.Built.Name() == it.ID().Name || ledger.WithoutHash(it.Built.Name()) != it.ID().Name {
			continue
		}
		for _, id := range it.IDs {
			if !slices.Contains(hashed[id.Name], it) {
				hashed[id.Name] = append(hashed[id.Name], it)
			}
		}
	}
	return hashed
}

// refersTo reports whether a field names a ConfigMap or Secret, going by what
// such fields are called: secretName, configMapRef.name, or a name beside a kind.
func refersTo(kind string, data map[string]any, path source.Path) bool {
	key, word := strings.ToLower(steps.LastKey(path)), strings.ToLower(kind)
	if key == "name" {
		if stated := steps.TextAt(data, path.Parent().Child("kind")...); stated != "" {
			return stated == kind
		}
		key = strings.ToLower(steps.LastKey(path.Parent()))
	}
	return path[0] != "metadata" && path[0] != "data" && endsAsReference(key, word)
}

func endsAsReference(key, kind string) bool {
	return slices.ContainsFunc([]string{"", "s", "name", "ref", "keyref"}, func(end string) bool { return strings.HasSuffix(key, kind+end) })
}

// misses reports whether a reference is meant for a generated object, and is
// not met by another object that has the plain name.
func misses(b *kustomize.Build, user *model.Object, path source.Path, generated *model.Object) bool {
	namespace := cmp.Or(steps.TextAt(user.Data, path.Parent().Child("namespace")...), user.Namespace())
	mayShare := func(other *model.Object) bool {
		return namespace == "" || other.Namespace() == "" || other.Namespace() == namespace
	}
	// The Flux Kustomization that deploys this was not found, and may set one namespace for both.
	if strings.HasSuffix(user.Group(), ".fluxcd.io") && !b.IsUnrestricted() && namespace != generated.Namespace() {
		return false
	}
	return mayShare(generated) && !slices.ContainsFunc(b.Items, func(it *ledger.Item) bool {
		// An operator's resource, such as a SealedSecret, makes an object of its own name.
		return it.Built != nil && strings.HasSuffix(it.Built.Kind(), generated.Kind()) && it.Built.Name() == steps.TextAt(user.Data, path...) && mayShare(it.Built)
	})
}

func unhashed(it *ledger.Item, user *model.Object, path source.Path) model.Finding {
	reference := user.Origin.Locate(path, source.Value)
	finding := model.At(it.Source().Origin.Locate(source.Path{"metadata", "name"}, source.Value), ruleUnhashed,
		fmt.Sprintf("%s gets a hash added to its name, but %s of a %s keeps the name without it",
			ledger.Describe(resid.ResId{Gvk: it.ID().Gvk, Name: it.IDs[0].Name}), path, user.Kind()))
	finding.Notes = append(finding.Notes, source.Related{Span: reference.Span, Message: "is the reference"})
	finding.Help = `list the field under nameReference in a "configurations" file, or set disableNameSuffixHash`
	if user.Namespace() != it.Built.Namespace() {
		finding.Help = "kustomize updates references only within one namespace; give both objects the same one"
	}
	return finding
}

var ruleUnhashed = model.ForAuthors("unhashed-reference")
