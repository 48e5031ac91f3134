package source

import (
	"errors"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source/simpleyaml"
)

// decode gives the document the meaning that sigs.k8s.io/yaml gives it.
func (d *Document) decode(aliases *aliasBudget) error {
	if err := checkItems(d.Text()); err != nil {
		return err
	}
	var simple bool
	if d.Data, simple = simpleyaml.Read(d.Text()); simple {
		return nil
	}
	text := []byte(d.Text())
	if !strings.HasSuffix(d.Text(), "\n") {
		text = append(text, '\n')
	}
	if err := aliases.spend(text); err != nil {
		return err
	}
	// This first pass finds repeated keys, and nesting that later steps could not walk.
	var parsed any
	err := yamlv2.UnmarshalStrict(text, &parsed)
	if _, repeats := errors.AsType[*yamlv2.TypeError](err); repeats {
		d.mayRepeatKeys, parsed = true, nil
		err = yamlv2.Unmarshal(text, &parsed)
	}
	if err != nil {
		return err
	}
	if isDeeper(parsed, limits.Nesting) {
		return errTooDeep
	}
	d.mayRepeatKeys = d.mayRepeatKeys || hasTypedKeys(parsed)
	asJSON, err := sigsyaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(asJSON, &d.Data)
}

// hasTypedKeys finds the keys, such as 1 or yes, that can collide with a string
// once they are printed.
func hasTypedKeys(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasTypedKeys)
	case map[any]any:
		for key, item := range value {
			if _, isString := key.(string); !isString || hasTypedKeys(item) {
				return true
			}
		}
	}
	return false
}
