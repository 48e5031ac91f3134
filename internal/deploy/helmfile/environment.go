package helmfile

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// stateValues are what templates see as .Values. No chart gets them by itself.
type stateValues struct {
	// Each list is lowest first, and overrides the one before it.
	defaults, environment, passed []deploy.Field
	// passedIn are the files of the helmfiles that pass values.
	passedIn []string
	// open is set when something unread may add keys.
	open bool
}

func (v stateValues) layers() []deploy.Field {
	return slices.Concat(v.defaults, v.environment, v.passed)
}

// concealed are state values, whose secrets a template may hand on under any name.
type concealed []deploy.Field

// StageName implements model.Stage.
func (concealed) StageName() string { return "conceal" }

// Secrets implements model.SecretHolder.
func (c concealed) Secrets() (known secret.Known) {
	for _, layer := range c {
		known.Objects = append(known.Objects, secret.Object{Data: layer.Value, Origin: layer.Origin})
	}
	return known
}

// writer returns the field that sets a value last.
func (v stateValues) writer(names []string) deploy.Field {
	for _, layer := range slices.Backward(v.layers()) {
		if field := layer.Get(stepsOf(names)...); field.IsSet() {
			return field
		}
	}
	return deploy.Field{}
}

// merged returns a copy, which templates may change.
func merged(layers []deploy.Field) map[string]any {
	all := map[string]any{}
	for _, layer := range layers {
		all = overlaid(all, layer.Map()).(map[string]any)
	}
	return templates.Copy(all)
}

// overlaid merges maps. A list replaces another, unless a null in it keeps an item.
func overlaid(lower, upper any) any {
	switch upper := upper.(type) {
	case map[string]any:
		fields := map[string]any{}
		maps.Copy(fields, source.Get[map[string]any](lower))
		for key, value := range upper {
			fields[key] = overlaid(fields[key], value)
		}
		return fields
	case []any:
		if items := slices.Clone(source.Get[[]any](lower)); slices.Contains(upper, nil) {
			items = append(items, make([]any, max(len(upper)-len(items), 0))...)
			for i, item := range upper {
				if item != nil {
					items[i] = overlaid(items[i], item)
				}
			}
			return items
		}
	}
	return upper
}

// templateData returns what the dot is at first. What the command line may set is unknown.
func (s *state) templateData() map[string]any {
	values := merged(s.values.layers())
	return map[string]any{
		"Values": values, "StateValues": values, "Namespace": deploy.Unknown, "KubeContext": deploy.Unknown, "Chart": deploy.Unknown,
		"Environment": map[string]any{"Name": s.environment, "Values": values, "KubeContext": cmp.Or(s.kubeContext, deploy.Unknown)},
	}
}

// loadValues adds the state values that one part of a helmfile gives.
func (s *state) loadValues(part deploy.Field) {
	declared := part.Get("environments", s.environment)
	handler := declared.Get("missingFileHandler")
	layers, complete := s.readValues(declared.Get("values"), handler)
	if declared.Get("mergeStrategy").Text() == "fallback" {
		slices.Reverse(layers)
	}
	for _, named := range declared.Get("secrets").Items() {
		secrets, allKeys := s.readSecrets(named, handler.Or(part.Get("missingFileHandler")), &s.problems)
		layers, complete = append(layers, secrets...), complete && allKeys
	}
	defaults, allDefaults := s.readValues(part.Get("values"), deploy.Field{})
	s.values.defaults, s.values.environment = slices.Concat(s.values.defaults, defaults), slices.Concat(s.values.environment, layers)
	s.values.open = s.values.open || !complete || !allDefaults || hasHole(part) || hasHole(declared) || hasHole(part.Get("environments"))
	s.kubeContext = cmp.Or(declared.Get("kubeContext").Text(), s.kubeContext)
}

// hasHole reports whether a map may have further keys, or a list further items.
func hasHole(field deploy.Field) bool {
	return isUnknown(field.Value) || slices.ContainsFunc(field.Keys(), isHidden) || slices.ContainsFunc(field.Texts(), isHidden)
}

// readValues reads a list of maps and files.
func (s *state) readValues(entries, handler deploy.Field) (layers []deploy.Field, complete bool) {
	complete = !isUnknown(entries.Value)
	add := func(layer deploy.Field) {
		var open bool
		layer.Value, open = deploy.Settle(layer.Value, isHidden)
		layers, complete = append(layers, layer), complete && !open && !isUnknown(layer.Value)
	}
	for _, entry := range entries.Items() {
		if entry.Map() != nil {
			add(entry)
			continue
		}
		files, allFiles := s.resolve(entry, handler, deploy.RuleMissingValues, &s.problems)
		complete = complete && allFiles
		for _, file := range files {
			layer, isWhole := s.readValuesFile(file, entry)
			complete = complete && isWhole
			add(layer)
		}
	}
	return layers, complete
}

func (s *state) readValuesFile(file *source.File, named deploy.Field) (values deploy.Field, complete bool) {
	values = named.Derive(nil)
	if path.Ext(file.Path) == ".hcl" {
		s.report(named.Finding(model.RuleNotChecked, "values in HCL are not read, so what depends on them is not checked"))
		return values, false
	}
	open := false
	if path.Ext(file.Path) == ".gotmpl" {
		if file, open = s.rendered(file, s.templateData(), &s.problems); file == nil {
			return values, false
		}
	}
	documents := documentsOf(file)
	if len(documents) == 0 {
		return values, !open
	} else if documents[0].Err != nil {
		s.report(s.syntaxFault(documents[0]))
		return values, false
	}
	return deploy.Field{Value: dataOf(documents[0]), Origin: documents[0]}, !open && documents[0].Fields() != nil
}

// readSecrets decrypts nothing, but SOPS leaves the keys in the clear.
func (s *state) readSecrets(named, handler deploy.Field, problems *[]model.Finding) (layers []deploy.Field, complete bool) {
	files, complete := s.resolve(named, handler, deploy.RuleMissingValues, problems)
	for _, file := range files {
		*problems = append(*problems, named.Finding(model.RuleNotChecked, "secrets are not decrypted, so what depends on their values is not checked"))
		if keys := secretKeys(file); keys.IsSet() {
			layers = append(layers, keys)
		} else {
			complete = false
		}
	}
	return layers, complete
}

func (s *state) syntaxFault(document *source.Document) model.Finding {
	finding := model.SyntaxFinding(document.Err)
	if isUnknown(document.File.Text) {
		finding.Rule, finding.Message = model.RuleNotChecked, "this file is not checked, because its layout depends on something that is not known offline"
	}
	return s.doubted(finding, false)
}
