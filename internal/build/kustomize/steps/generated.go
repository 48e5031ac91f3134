package steps

import (
	"maps"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Generated holds the places that write one generated ConfigMap or Secret,
// and is the origin of its fields.
type Generated struct {
	Entry
	Keys map[string]GeneratedKey
	// Shared is the kustomization's generatorOptions.
	Shared Entry
}

// A GeneratedKey holds the places of one key and of its value.
type GeneratedKey struct {
	Name  source.Origin
	Value source.Origin
	// EnvLine is the line that sets it, if an env file does. It may be a secret.
	EnvLine string
}

// AsBuilt stands for a generated value, which is whatever kustomize makes of it.
type AsBuilt struct{}

// Name returns the name without a hash.
func (g *Generated) Name() string { return g.Text("name") }

// Outline returns the fields that the generator sets.
func (g *Generated) Outline() map[string]any {
	metadata := map[string]any{"name": g.Name()}
	data := map[string]any{}
	for key := range g.Keys {
		data[key] = AsBuilt{}
	}
	outline := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data, "binaryData": data}
	if g.Field == "secretGenerator" {
		outline["kind"], outline["type"] = "Secret", AsBuilt{}
	}
	if namespace := g.Text("namespace"); namespace != "" {
		metadata["namespace"] = namespace
	}
	for _, field := range []string{"labels", "annotations"} {
		pairs := g.Shared.Child(field).Fields()
		maps.Copy(pairs, g.Child("options", field).Fields())
		if len(pairs) > 0 {
			metadata[field] = pairs
		}
	}
	return outline
}

// Locate implements source.Origin for the fields of outline.
func (g *Generated) Locate(path source.Path, part source.Part) source.Location {
	switch {
	case len(path) == 2 && path[0] != "metadata":
		key := g.Keys[path.Key()]
		if part == source.Key {
			return key.Name.Locate(nil, source.Value).AtMost(source.Derived)
		}
		return key.Value.Locate(nil, source.Value).AtMost(source.Derived)
	case len(path) > 1 && (path[1] == "labels" || path[1] == "annotations"):
		if own := g.Child("options").Child(path[1:]...); own.Value != nil {
			return own.Origin.Locate(nil, part)
		}
		return g.Shared.Origin.Locate(path[1:], part)
	case len(path) > 0 && g.Child(path.Key()).Value != nil:
		return g.Origin.Locate(source.Path{path.Key()}, part)
	}
	return g.At().AtMost(source.Derived)
}
