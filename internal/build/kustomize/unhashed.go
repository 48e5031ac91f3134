package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Unhashed reports the generated ConfigMaps and Secrets that some object still
// refers to by a name without the hash.
func (b *Build) Unhashed() []model.Finding {
	hashed := b.hashedByOldName()
	if len(hashed) == 0 {
		return nil
	}
	var findings []model.Finding
	for _, user := range b.items {
		if user.built == nil || user.partial || user.id().Kind == model.CRDKind {
			continue
		}
		source.Walk(user.built.Data, nil, func(path source.Path, value any) {
			name, _ := value.(string)
			for _, it := range hashed[name] {
				if refersTo(it.id().Kind, user.built.Data, path) && b.misses(user.built, path, it.built) {
					findings = append(findings, unhashed(it, user.built, path))
				}
			}
		})
	}
	return findings
}

func (b *Build) hashedByOldName() map[string][]*item {
	hashed := map[string][]*item{}
	for _, it := range b.items {
		if it.built == nil || it.built.Name() == it.id().Name || hashSuffix.ReplaceAllString(it.built.Name(), "") != it.id().Name {
			continue
		}
		for _, id := range it.ids {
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
	key, word := strings.ToLower(lastKey(path)), strings.ToLower(kind)
	if key == "name" {
		if stated := textAt(data, path.Parent().Child("kind")...); stated != "" {
			return stated == kind
		}
		key = strings.ToLower(lastKey(path.Parent()))
	}
	return path[0] != "metadata" && path[0] != "data" && endsAsReference(key, word)
}

func endsAsReference(key, kind string) bool {
	return slices.ContainsFunc([]string{"", "s", "name", "ref", "keyref"}, func(end string) bool { return strings.HasSuffix(key, kind+end) })
}

// misses reports whether a reference is meant for a generated object, and is
// not met by another object that has the plain name.
func (b *Build) misses(user *model.Object, path source.Path, generated *model.Object) bool {
	namespace := cmp.Or(textAt(user.Data, path.Parent().Child("namespace")...), user.Namespace())
	mayShare := func(other *model.Object) bool {
		return namespace == "" || other.Namespace() == "" || other.Namespace() == namespace
	}
	// The Flux Kustomization that deploys this was not found, and may set one namespace for both.
	if strings.HasSuffix(user.Group(), ".fluxcd.io") && !b.request.Unrestricted && namespace != generated.Namespace() {
		return false
	}
	return mayShare(generated) && !slices.ContainsFunc(b.items, func(it *item) bool {
		// An operator's resource, such as a SealedSecret, makes an object of its own name.
		return it.built != nil && strings.HasSuffix(it.built.Kind(), generated.Kind()) && it.built.Name() == textAt(user.Data, path...) && mayShare(it.built)
	})
}

func unhashed(it *item, user *model.Object, path source.Path) model.Finding {
	reference := user.Origin.Locate(path, source.Value)
	finding := model.At(it.source().Origin.Locate(source.Path{"metadata", "name"}, source.Value), RuleUnhashed,
		fmt.Sprintf("%s gets a hash added to its name, but %s of a %s keeps the name without it",
			describe(resid.ResId{Gvk: it.id().Gvk, Name: it.ids[0].Name}), path, user.Kind()))
	finding.Notes = append(finding.Notes, source.Related{Span: reference.Span, Message: "is the reference"})
	finding.Help = `list the field under nameReference in a "configurations" file, or set disableNameSuffixHash`
	if user.Namespace() != it.built.Namespace() {
		finding.Help = "kustomize updates references only within one namespace; give both objects the same one"
	}
	return finding
}

// RuleUnhashed is for a reference that misses the hash of a generated name.
var RuleUnhashed = model.ForAuthors("unhashed-reference")
