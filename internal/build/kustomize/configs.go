package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// expandConfigs expands an entry of generators, transformers or validators.
func (x *expander) expandConfigs(e entry) {
	configs, ok := x.configs(e)
	if !ok {
		x.drop(e)
	}
	for _, object := range configs {
		config := entry{field: e.field, value: object.Data, origin: object.Origin}
		switch {
		case object.APIVersion() != "builtin" || object.Kind() == "ValueAddTransformer":
			x.drop(e, e.finding(model.RuleNotChecked, "plugin %s is never run, so what it makes or changes is not checked", object.Kind()))
		case e.field != "validators":
			x.expandBuiltin(config)
		}
	}
}

// configs returns the configurations that an entry holds or names.
func (x *expander) configs(e entry) (configs []*model.Object, ok bool) {
	var file *source.File
	if isInline(e.text()) {
		file = embed(e)
	} else if found, exists := x.find(e, e.text(), true); !exists {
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
		configs = append(configs, objectsIn(doc)...)
	}
	return configs, ok
}

// builtConfigs builds a folder whose objects are configurations.
func (x *expander) builtConfigs(e entry, dir place) (configs []*model.Object, ok bool) {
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
func (x *expander) expandBuiltin(config entry) {
	kind, first := config.text("kind"), len(x.scope.steps)
	wrap := func(given any) map[string]any { return entry{value: given}.fields() }
	switch kind {
	case "PatchTransformer":
		x.expandPatch(lenient[types.Patch](x, config).as("patches"))
	case "PatchJson6902Transformer":
		x.expandPatch(lenient[types.Patch](x, renamed(config, map[string]source.Path{"patch": {"jsonOp"}})).as("patchesJson6902"))
	case "PatchStrategicMergeTransformer":
		for _, e := range append(config.child("paths").items(), config.child("patches").items()...) {
			x.expandPatch(e.as("patchesStrategicMerge"))
		}
		wrap = func(given any) map[string]any { return map[string]any{"paths": []any{given}} }
	case "ReplacementTransformer":
		for _, e := range lenient[[]types.ReplacementField](x, config.child("replacements")).items() {
			x.expandReplacements(e.as("replacements"))
		}
		wrap = func(given any) map[string]any { return map[string]any{"replacements": []any{given}} }
	case "ConfigMapGenerator", "SecretGenerator":
		named := renamed(config, map[string]source.Path{"name": {"metadata", "name"}, "namespace": {"metadata", "namespace"}})
		x.expandGenerator(lenient[types.SecretArgs](x, named).as(strings.ToLower(kind[:1]) + kind[1:]))
	case "HelmChartInflationGenerator":
		x.expandChart(chart{entry: lenient[types.HelmChart](x, config).as("helmCharts"), home: config.text("chartHome")})
		return
	default:
		x.addTransformer(config)
	}
	for _, s := range x.scope.steps[first:] {
		s.listed, s.config = config.field, func(given any) map[string]any {
			fields := wrap(given)
			fields["kind"] = kind
			return fields
		}
	}
}

func (x *expander) addTransformer(config entry) {
	s, known := &step{entry: config, given: config.value}, false
	for _, effect := range effectFields {
		if effect.kind != config.text("kind") {
			continue
		}
		known = true
		if e := config.child(effect.path...).as(effect.field); e.field != "" && e.value != nil {
			s.effects = append(s.effects, e)
		}
	}
	if !known {
		x.drop(config, config.child("kind").finding(ruleBuild, "kustomize has no builtin named %q", config.text("kind")))
		return
	}
	x.add(s)
}

// lenient reads a configuration as kustomize does, without unknown fields.
func lenient[T any](x *expander, e entry) entry {
	checker := fieldChecker{lenient: true}
	checked := checkFields[T](&checker, e)
	x.report(checker.problems...)
	return checked
}

// renamed returns a map in which each field that it lacks is taken from another path.
func renamed(e entry, from map[string]source.Path) entry {
	fields, moved := e.fields(), map[any]source.Path{}
	for key, path := range from {
		if value, set := path.Lookup(e.value); set && fields[key] == nil {
			fields[key], moved[key] = value, path
		}
	}
	return entry{field: e.field, value: fields, origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		if len(path) > 0 && moved[path[0]] != nil {
			path = moved[path[0]].Child(path[1:]...)
		}
		return e.origin.Locate(path, part)
	})}
}

// expandReplacements adds a step for each replacement of an entry or its file.
func (x *expander) expandReplacements(e entry) {
	if e.text("path") == "" {
		x.add(&step{entry: e, given: e.value})
		return
	}
	if e.child("source").value != nil || e.child("targets").value != nil {
		x.drop(e, e.finding(ruleBuild, "a replacement can have a path, or a source and targets, but not both"))
		return
	}
	_, documents, ok := x.load(e.child("path"), false)
	if !ok {
		x.drop(e.as("transformers"))
		return
	}
	for _, doc := range documents[:min(len(documents), 1)] {
		for _, item := range (entry{field: e.field, value: doc.Data, origin: doc}).items() {
			replacement := lenient[types.Replacement](x, item)
			x.add(&step{entry: replacement, given: replacement.value})
		}
	}
}

// expandSettings adds a file that tunes kustomize's transformers.
func (x *expander) expandSettings(e entry) {
	name := e
	if e.field == "openapi" {
		if name = e.child("path"); name.value == nil {
			x.add(&step{entry: e, given: map[string]any{"version": e.text("version")}})
			return
		}
	}
	file, documents, ok := x.load(name, false)
	if ok && slices.ContainsFunc(documents, func(doc *source.Document) bool { return refersToItself(doc.Fields()) }) {
		x.report(name.finding(model.RuleNotChecked, "%q is not used, because kustomize would follow its $ref entries for ever", name.text()))
		ok = false
	}
	switch {
	case !ok:
		x.drop(e)
	case e.field == "openapi":
		x.add(&step{entry: e, given: map[string]any{"path": x.addFile(file.Text)}})
	default:
		x.add(&step{entry: e, given: x.addFile(file.Text)})
	}
}
