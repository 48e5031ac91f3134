package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// expandConfigs expands an entry of generators, transformers or validators.
func (x *expander) expandConfigs(e steps.Entry) {
	configs, ok := x.configs(e)
	if !ok {
		x.drop(e)
	}
	for _, object := range configs {
		config := steps.Entry{Field: e.Field, Value: object.Data, Origin: object.Origin}
		switch {
		case object.APIVersion() != "builtin" || object.Kind() == "ValueAddTransformer":
			x.drop(e, e.Finding(model.RuleNotChecked, "plugin %s is never run, so what it makes or changes is not checked", object.Kind()))
		case e.Field != "validators":
			x.expandBuiltin(config)
		}
	}
}

// configs returns the configurations that an entry holds or names.
func (x *expander) configs(e steps.Entry) (configs []*model.Object, ok bool) {
	var file *source.File
	if isInline(e.Text()) {
		file = embed(e)
	} else if found, exists := x.find(e, e.Text(), true); !exists {
		return nil, false
	} else if file = found.file; file == nil {
		return x.builtConfigs(e, found.place)
	}
	ok = true
	for _, doc := range source.ParseYAML(file) {
		if doc.Err != nil {
			x.report(syntaxFinding(doc))
			ok = false
			continue
		}
		x.report(identityFaults(doc, "configuration")...)
		configs = append(configs, steps.ObjectsIn(doc)...)
	}
	return configs, ok
}

// builtConfigs builds a folder whose objects are configurations.
func (x *expander) builtConfigs(e steps.Entry, dir place) (configs []*model.Object, ok bool) {
	if x.enter(e, dir) == nil {
		return nil, false
	}
	build := x.builder.expand(x.ctx, Request{Repo: dir.repo, Dir: dir.path, Unrestricted: x.request.Unrestricted}, x)
	unit := build.unit()
	x.report(unit.Problems...)
	return unit.Objects, len(unit.Problems) == 0
}

// effectFields maps the fields of builtin transformers that read no files to the
// kustomization fields that do the same.
var effectFields = []struct {
	kind, field string
	path        source.Path
}{
	{"NamespaceTransformer", "namespace", source.Path{"metadata", "namespace"}},
	{"PrefixTransformer", "namePrefix", source.Path{"prefix"}},
	{"SuffixTransformer", "nameSuffix", source.Path{"suffix"}},
	{"PrefixSuffixTransformer", "namePrefix", source.Path{"prefix"}},
	{"PrefixSuffixTransformer", "nameSuffix", source.Path{"suffix"}},
	{"LabelTransformer", "commonLabels", source.Path{"labels"}},
	{"AnnotationsTransformer", "commonAnnotations", source.Path{"annotations"}},
	{"ImageTagTransformer", "images", source.Path{"imageTag"}},
	{"ReplicaCountTransformer", "replicas", source.Path{"replica"}},
	{"HashTransformer", "", nil},
	{"IAMPolicyGenerator", "", nil},
}

// expandBuiltin expands a builtin's configuration. Those that read files are
// taken apart like the kustomization's own entries, so that no path or address
// reaches kustomize.
func (x *expander) expandBuiltin(config steps.Entry) {
	kind, first := config.Text("kind"), len(x.scope.Steps)
	wrap := func(given any) map[string]any { return steps.Entry{Value: given}.Fields() }
	switch kind {
	case "PatchTransformer":
		x.expandPatch(lenient[types.Patch](x, config).As("patches"))
	case "PatchJson6902Transformer":
		x.expandPatch(lenient[types.Patch](x, renamed(config, map[string]source.Path{"patch": {"jsonOp"}})).As("patchesJson6902"))
	case "PatchStrategicMergeTransformer":
		for _, e := range append(config.Child("paths").Items(), config.Child("patches").Items()...) {
			x.expandPatch(e.As("patchesStrategicMerge"))
		}
		wrap = func(given any) map[string]any { return map[string]any{"paths": []any{given}} }
	case "ReplacementTransformer":
		for _, e := range lenient[[]types.ReplacementField](x, config.Child("replacements")).Items() {
			x.expandReplacements(e.As("replacements"))
		}
		wrap = func(given any) map[string]any { return map[string]any{"replacements": []any{given}} }
	case "ConfigMapGenerator", "SecretGenerator":
		named := renamed(config, map[string]source.Path{"name": {"metadata", "name"}, "namespace": {"metadata", "namespace"}})
		x.expandGenerator(lenient[types.SecretArgs](x, named).As(strings.ToLower(kind[:1]) + kind[1:]))
	case "HelmChartInflationGenerator":
		x.expandChart(chart{Entry: lenient[types.HelmChart](x, config).As("helmCharts"), home: config.Text("chartHome")})
		return
	default:
		x.addTransformer(config)
	}
	for _, s := range x.scope.Steps[first:] {
		s.Listed, s.Config = config.Field, func(given any) map[string]any {
			fields := wrap(given)
			fields["kind"] = kind
			return fields
		}
	}
}

func (x *expander) addTransformer(config steps.Entry) {
	s, known := &steps.Step{Entry: config, Given: config.Value}, false
	for _, effect := range effectFields {
		if effect.kind != config.Text("kind") {
			continue
		}
		known = true
		if e := config.Child(effect.path...).As(effect.field); e.Field != "" && e.Value != nil {
			s.Effects = append(s.Effects, e)
		}
	}
	if !known {
		x.drop(config, config.Child("kind").Finding(steps.RuleBuild, "kustomize has no builtin named %q", config.Text("kind")))
		return
	}
	x.add(s)
}

// lenient reads a configuration as kustomize does, without unknown fields.
func lenient[T any](x *expander, e steps.Entry) steps.Entry {
	checker := fieldChecker{lenient: true}
	checked := checkFields[T](&checker, e)
	x.report(checker.problems...)
	return checked
}

// renamed returns a map in which each field that it lacks is taken from another path.
func renamed(e steps.Entry, from map[string]source.Path) steps.Entry {
	fields, moved := e.Fields(), map[any]source.Path{}
	for key, path := range from {
		if value, set := path.Lookup(e.Value); set && fields[key] == nil {
			fields[key], moved[key] = value, path
		}
	}
	return steps.Entry{Field: e.Field, Value: fields, Origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		if len(path) > 0 && moved[path[0]] != nil {
			path = moved[path[0]].Child(path[1:]...)
		}
		return e.Origin.Locate(path, part)
	})}
}

// expandReplacements adds a step for each replacement of an entry or its file.
func (x *expander) expandReplacements(e steps.Entry) {
	if e.Text("path") == "" {
		x.add(&steps.Step{Entry: e, Given: e.Value})
		return
	}
	if e.Child("source").Value != nil || e.Child("targets").Value != nil {
		x.drop(e, e.Finding(steps.RuleBuild, "a replacement can have a path, or a source and targets, but not both"))
		return
	}
	_, documents, ok := x.load(e.Child("path"), false)
	if !ok {
		x.drop(e.As("transformers"))
		return
	}
	for _, doc := range documents[:min(len(documents), 1)] {
		for _, item := range (steps.Entry{Field: e.Field, Value: doc.Data, Origin: doc}).Items() {
			replacement := lenient[types.Replacement](x, item)
			x.add(&steps.Step{Entry: replacement, Given: replacement.Value})
		}
	}
}

// expandSettings adds a file that tunes kustomize's transformers.
func (x *expander) expandSettings(e steps.Entry) {
	name := e
	if e.Field == "openapi" {
		if name = e.Child("path"); name.Value == nil {
			x.add(&steps.Step{Entry: e, Given: map[string]any{"version": e.Text("version")}})
			return
		}
	}
	file, documents, ok := x.load(name, false)
	if ok && slices.ContainsFunc(documents, func(doc *source.Document) bool { return refersToItself(doc.Fields()) }) {
		x.report(name.Finding(model.RuleNotChecked, "%q is not used, because kustomize would follow its $ref entries for ever", name.Text()))
		ok = false
	}
	switch {
	case !ok:
		x.drop(e)
	case e.Field == "openapi":
		x.add(&steps.Step{Entry: e, Given: map[string]any{"path": x.AddFile(file.Text)}})
	default:
		x.add(&steps.Step{Entry: e, Given: x.AddFile(file.Text)})
	}
}
