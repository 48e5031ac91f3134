package flux

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const defaultValuesKey = "values.yaml"

// values layers valuesFrom in order, and the inline values over them.
func (r helmRelease) values(ctx context.Context) deploy.Values {
	var values deploy.Values
	inline := r.Spec().Get("values")
	var contested []source.Path
	for _, entry := range r.Spec().Get("valuesFrom").Items() {
		ref := r.valuesRef(entry)
		target := entry.Get("targetPath")
		if !target.IsSet() {
			ref.addTo(ctx, r.Consumer, &values)
			continue
		}
		content, problems := ref.content(ctx, r.Consumer)
		values.Problems = append(values.Problems, problems...)
		values.AddSetting(targetSetting(entry, content, ref.Kind == "Secret"))
		path := targetPath(target.Text())
		if _, alsoInline := path.Lookup(inline.Value); alsoInline {
			contested = append(contested, path)
		}
	}
	values.AddMap(inline, false)
	if len(contested) > 0 {
		// Flux's documentation and its code disagree on which of the two wins.
		values.Layers[len(values.Layers)-1].UnknownPaths = contested
	}
	return values
}

func (r helmRelease) valuesRef(entry deploy.Field) valuesRef {
	return valuesRef{Ref: refTo(r.Consumer, entry), entry: entry, key: entry.Get("valuesKey")}
}

func targetSetting(entry, content deploy.Field, sensitive bool) deploy.Setting {
	setting := deploy.Setting{Flag: helm.SetTyped, Name: entry.Get("targetPath"), Value: content, Sensitive: sensitive}
	text := content.Text()
	switch {
	case !content.IsSet():
		setting.Value = entry.Get("name").Derive("${value}")
	case entry.Get("literal").MayBeTrue():
		setting.Flag = helm.SetLiteral
	case len(text) >= 2 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1]:
		setting.Flag, setting.Value = helm.SetString, content.Derive(strings.Trim(text, `"'`))
	}
	return setting
}

// targetPath returns the map keys that a --set name leads through, up to any list.
func targetPath(name string) source.Path {
	const escapedDot = "\x00"
	name, _, _ = strings.Cut(strings.ReplaceAll(name, `\.`, escapedDot), "[")
	var path source.Path
	for key := range strings.SplitSeq(name, ".") {
		path = append(path, strings.ReplaceAll(key, escapedDot, "."))
	}
	return path
}

// A valuesRef names a key of a ConfigMap or Secret.
type valuesRef struct {
	deploy.Ref
	entry, key deploy.Field
}

// source identifies the values among those of all releases.
func (r valuesRef) source() any {
	type keyOf struct {
		deploy.Ref
		key string
	}
	return keyOf{r.Ref, cmp.Or(r.key.Text(), defaultValuesKey)}
}

func (r valuesRef) addTo(ctx context.Context, c deploy.Consumer, values *deploy.Values) {
	if content, problems := r.content(ctx, c); content.IsSet() {
		values.AddFrom(c.Site, r.source(), func() { values.AddFirstDocument(content, r.Kind == "Secret") })
	} else {
		values.AddUnknown(r.entry, problems...)
	}
}

// content returns the key's text, which is not set if it cannot be read offline.
func (r valuesRef) content(ctx context.Context, c deploy.Consumer) (deploy.Field, []model.Finding) {
	unknown := r.entry.Derive(nil)
	key, known := r.key.Known()
	object := c.Find(ctx, r.Ref, deploy.Anywhere)
	if object == nil || !known {
		return unknown, nil
	}
	key = cmp.Or(key, defaultValuesKey)
	content := deploy.FieldOf(object).Get("data", key)
	switch {
	case r.Kind == "Secret":
		// A Secret in git is often a shell that something else fills.
		if decoded, err := base64.StdEncoding.DecodeString(content.Text()); err == nil && len(decoded) > 0 {
			unknown = content.Derive(string(decoded))
		}
		return deploy.FieldOf(object).Get("stringData", key).Or(unknown), nil
	case content.IsSet() || c.Unsure || object.Partial || r.entry.Get("optional").MayBeTrue() || object.Data["data"] == nil:
		return content, nil
	}
	finding := r.key.Or(r.entry.Get("name")).Finding(deploy.RuleMissingValues, fmt.Sprintf("ConfigMap %q has no key %q", r.Name, key))
	finding.Help = "its keys are " + strings.Join(deploy.FieldOf(object).Get("data").Keys(), ", ")
	return content, []model.Finding{finding}
}
