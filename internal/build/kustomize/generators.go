package kustomize

import (
	"strings"
	"unicode"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const sopsValue = "ENC[AES256_GCM,"

func (x *expander) expandGenerator(e steps.Entry) {
	g := &steps.Generated{Entry: e, Keys: map[string]steps.GeneratedKey{}, Shared: x.scope.Child("generatorOptions")}
	given := e.Fields()
	delete(given, "env")
	var envs, literals, files []any
	whole := true
	take := func(list *[]any, item string) {
		if whole = whole && item != ""; item != "" {
			*list = append(*list, item)
		}
	}
	for _, env := range append(e.Child("envs").Items(), e.Child("env").Items()...) {
		take(&envs, x.envSource(g, env))
	}
	for _, literal := range e.Child("literals").Items() {
		take(&literals, x.literalSource(g, literal))
	}
	for _, file := range e.Child("files").Items() {
		take(&files, x.fileSource(g, file))
	}
	given["envs"], given["literals"], given["files"] = envs, literals, files
	x.add(&steps.Step{Entry: e, Given: given, Objects: []*model.Object{{Data: g.Outline(), Origin: g, Partial: !whole}}})
}

// The three kinds of source each return the entry that kustomize is given, or "".

func (x *expander) literalSource(g *steps.Generated, e steps.Entry) string {
	key, _, hasValue := strings.Cut(e.Text(), "=")
	if key == "" || !hasValue {
		x.report(e.Finding(steps.RuleBuild, "a literal must have the form KEY=value"))
		return ""
	}
	if !x.addKey(g, key, steps.GeneratedKey{Name: e.Origin, Value: e.Origin}) {
		return ""
	}
	return e.Text()
}

func (x *expander) fileSource(g *steps.Generated, e steps.Entry) string {
	key, name := splitFileSource(e.Text())
	if key == "" || strings.Contains(name, "=") {
		x.report(e.Finding(steps.RuleBuild, `a file must be given as "path" or "key=path"`))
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
	if !x.addKey(g, key, steps.GeneratedKey{Name: e.Origin, Value: start}) {
		return ""
	}
	return key + "=" + x.AddFile(found.saved())
}

func (x *expander) envSource(g *steps.Generated, e steps.Entry) string {
	found, ok := x.generatorInput(e, e.Text())
	// The keys of an encrypted file cannot all be told from SOPS's own.
	if !ok || strings.Contains(found.file.Text, sopsValue) {
		return ""
	}
	for line := 1; line <= found.file.LineCount(); line++ {
		text := strings.TrimLeftFunc(found.file.Line(line), unicode.IsSpace)
		key, _, _ := strings.Cut(text, "=")
		at := source.Location{Span: found.file.LineSpan(line)}
		if key != "" && key[0] != '#' {
			ok = x.addKey(g, key, steps.GeneratedKey{Name: at, Value: at, EnvLine: text}) && ok
		}
	}
	if !ok {
		return ""
	}
	return x.AddFile(found.saved())
}

func (x *expander) generatorInput(e steps.Entry, name string) (input, bool) {
	if e.Field == "secretGenerator" && isMisplacedLiteral(x.own.dir, e.Text(), name) {
		x.report(e.Finding(steps.RuleBuild, "this entry names a file that does not exist; KEY=value belongs under literals"))
		return input{}, false
	}
	found, ok := x.find(e, name, false)
	if ok && e.Field == "secretGenerator" {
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

func (x *expander) addKey(g *steps.Generated, key string, written steps.GeneratedKey) bool {
	if first, repeated := g.Keys[key]; repeated {
		// The key is not named, since it may be part of a secret.
		finding := steps.Entry{Origin: written.Name}.Finding(steps.RuleBuild, "generator %q already has this key", g.Name())
		finding.Notes = append(finding.Notes, source.Related{Span: first.Name.Locate(nil, source.Value).Span, Message: "sets it first"})
		x.report(finding)
		return false
	}
	g.Keys[key] = written
	return true
}
