package kustomize

import (
	"maps"
	"strings"
	"unicode"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A generated holds the places that write one generated ConfigMap or Secret,
// and is the origin of its fields.
type generated struct {
	entry
	keys map[string]generatedKey
	// shared is the kustomization's generatorOptions.
	shared entry
}

type generatedKey struct {
	name  source.Origin
	value source.Origin
}

// asBuilt stands for a generated value, which is whatever kustomize makes of it.
type asBuilt struct{}

const sopsValue = "ENC[AES256_GCM,"

func (x *expander) expandGenerator(e entry) {
	g := &generated{entry: e, keys: map[string]generatedKey{}, shared: x.scope.child("generatorOptions")}
	given := e.fields()
	delete(given, "env")
	var envs, literals, files []any
	whole := true
	take := func(list *[]any, item string) {
		if whole = whole && item != ""; item != "" {
			*list = append(*list, item)
		}
	}
	for _, env := range append(e.child("envs").items(), e.child("env").items()...) {
		take(&envs, x.envSource(g, env))
	}
	for _, literal := range e.child("literals").items() {
		take(&literals, x.literalSource(g, literal))
	}
	for _, file := range e.child("files").items() {
		take(&files, x.fileSource(g, file))
	}
	given["envs"], given["literals"], given["files"] = envs, literals, files
	x.add(&step{entry: e, given: given, objects: []*model.Object{{Data: g.outline(), Origin: g, Partial: !whole}}})
}

// The three kinds of source each return the entry that kustomize is given, or "".

func (x *expander) literalSource(g *generated, e entry) string {
	key, _, hasValue := strings.Cut(e.text(), "=")
	if key == "" || !hasValue {
		x.report(e.finding(ruleBuild, "a literal must have the form KEY=value"))
		return ""
	}
	if !x.addKey(g, key, e.origin, e.origin) {
		return ""
	}
	return e.text()
}

func (x *expander) fileSource(g *generated, e entry) string {
	key, name := splitFileSource(e.text())
	if key == "" || strings.Contains(name, "=") {
		x.report(e.finding(ruleBuild, `a file must be given as "path" or "key=path"`))
		return ""
	}
	found, ok := x.generatorInput(e, name)
	if !ok {
		return ""
	}
	start := source.Location{Span: found.file.Span(0, 0)}
	if strings.Contains(found.file.Text, sopsValue) {
		start.Trust = source.Unknown
	}
	if !x.addKey(g, key, e.origin, start) {
		return ""
	}
	return key + "=" + x.addFile(found.saved())
}

func (x *expander) envSource(g *generated, e entry) string {
	found, ok := x.generatorInput(e, e.text())
	// The keys of an encrypted file cannot all be told from SOPS's own.
	if !ok || strings.Contains(found.file.Text, sopsValue) {
		return ""
	}
	for line := 1; line <= found.file.LineCount(); line++ {
		key, _, _ := strings.Cut(strings.TrimLeftFunc(found.file.Line(line), unicode.IsSpace), "=")
		at := source.Location{Span: found.file.LineSpan(line)}
		if key != "" && key[0] != '#' {
			ok = x.addKey(g, key, at, at) && ok
		}
	}
	if !ok {
		return ""
	}
	return x.addFile(found.saved())
}

func (x *expander) generatorInput(e entry, name string) (input, bool) {
	if e.field == "secretGenerator" && isMisplacedLiteral(x.scope.dir, e.text(), name) {
		x.report(e.finding(ruleBuild, "this entry names a file that does not exist; KEY=value belongs under literals"))
		return input{}, false
	}
	found, ok := x.find(e, name, false)
	if ok && e.field == "secretGenerator" {
		x.secrets.Files = append(x.secrets.Files, found.file)
	}
	return found, ok && x.spend(e, len(found.file.Text))
}

// isMisplacedLiteral reports an entry whose file name is more likely a value,
// which a message about a missing file would print.
func isMisplacedLiteral(dir place, text, name string) bool {
	_, err := dir.resolve(name)
	return err != nil && strings.Contains(text, "=") && !strings.ContainsAny(name, "./") && model.Placeholder(name) == ""
}

func (x *expander) addKey(g *generated, key string, name, value source.Origin) bool {
	if first, repeated := g.keys[key]; repeated {
		// The key is not named, since it may be part of a secret.
		finding := entry{origin: name}.finding(ruleBuild, "generator %q already has this key", g.name())
		finding.Notes = append(finding.Notes, source.Related{Span: first.name.Locate(nil, source.Value).Span, Message: "sets it first"})
		x.report(finding)
		return false
	}
	g.keys[key] = generatedKey{name: name, value: value}
	return true
}

func (g *generated) name() string { return g.text("name") }

// outline returns the fields that the generator sets.
func (g *generated) outline() map[string]any {
	metadata := map[string]any{"name": g.name()}
	data := map[string]any{}
	for key := range g.keys {
		data[key] = asBuilt{}
	}
	outline := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data, "binaryData": data}
	if g.field == "secretGenerator" {
		outline["kind"], outline["type"] = "Secret", asBuilt{}
	}
	if namespace := g.text("namespace"); namespace != "" {
		metadata["namespace"] = namespace
	}
	for _, field := range []string{"labels", "annotations"} {
		pairs := g.shared.child(field).fields()
		maps.Copy(pairs, g.child("options", field).fields())
		if len(pairs) > 0 {
			metadata[field] = pairs
		}
	}
	return outline
}

// Locate implements source.Origin for the fields of outline.
func (g *generated) Locate(path source.Path, part source.Part) source.Location {
	switch {
	case len(path) == 2 && path[0] != "metadata":
		key := g.keys[path.Key()]
		if part == source.Key {
			return key.name.Locate(nil, source.Value).AtMost(source.Derived)
		}
		return key.value.Locate(nil, source.Value).AtMost(source.Derived)
	case len(path) > 1 && (path[1] == "labels" || path[1] == "annotations"):
		if own := g.child("options").child(path[1:]...); own.value != nil {
			return own.origin.Locate(nil, part)
		}
		return g.shared.origin.Locate(path[1:], part)
	case len(path) > 0 && g.child(path.Key()).value != nil:
		return g.origin.Locate(source.Path{path.Key()}, part)
	}
	return g.at().AtMost(source.Derived)
}
