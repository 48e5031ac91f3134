package terraform

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var ruleUnread = model.ForAuthors("ignored-text")

// A manifest is one instance of a kubernetes_manifest or a kubectl_manifest.
type manifest struct {
	body
	site *deploy.Site
	unit *model.Unit
	job  *job.Job
}

func (m manifest) plan() proposal {
	m.unit = &model.Unit{Name: m.unitName()}
	planned := &job.Job{Build: func(context.Context) *model.Unit { return m.unit }}
	m.job, planned.Provides = planned, planned
	planned.At, planned.Apply = source.Location{Span: m.span(m.block.DefRange())}, model.Apply{Method: model.ServerSide, Prune: true}
	if m.block.Labels[0] == kubernetesManifest {
		written := m.attribute("manifest")
		if arguments := written.definition().call("yamldecode"); len(arguments) == 1 {
			m.addText(arguments[0], false)
		} else {
			m.addObject(written.field(), false)
		}
	} else {
		m.addText(m.attribute("yaml_body"), true)
		if planned.Apply.Force = m.attribute("force_new").text() == "true"; m.attribute("server_side_apply").text() != "true" {
			planned.Apply.Method = model.ClientSide
		}
	}
	content := []any{len(m.unit.Problems)}
	for _, object := range m.unit.Objects {
		content = append(content, object.Data)
	}
	return proposal{Job: planned, content: fmt.Sprint(content)}
}

func (m manifest) note(findings ...model.Finding) {
	m.unit.Problems = append(m.unit.Problems, findings...)
}

func (m manifest) noteUnknown(at source.Location) {
	m.note(model.At(at, model.RuleNotChecked, "this manifest is not checked, because it depends on something that is not known offline"))
}

// addText adds the first document of some YAML. kubectl_manifest drops any others, and yamldecode refuses them.
func (m manifest) addText(e expression, dropsOthers bool) {
	e = e.definition()
	if arguments := e.call("yamlencode", "jsonencode"); len(arguments) == 1 {
		m.addObject(arguments[0].field(), false)
		return
	}
	if arguments := e.call("file", "templatefile"); len(arguments) > 0 {
		file := m.readFile(arguments[0].text())
		if file == nil {
			m.note(m.whyUnread(arguments[0].textField(), "manifest", deploy.RuleMissingSource))
			return
		}
		m.replaced[file.Path], m.job.Inputs = true, []string{file.Path}
	}
	text := e.written()
	documents := source.ParseYAML(text.File)
	switch m.note(text.problems...); {
	case len(documents) > 0 && documents[0].Err != nil && text.isSurelyBroken():
		m.note(text.explained(model.SyntaxFinding(documents[0].Err)))
	case len(documents) == 0 || documents[0].Fields() == nil:
		m.noteUnknown(e.location())
	default:
		m.addObject(deploy.Field{Value: documents[0].Data, Origin: documents[0]}, text.open)
		if !isUnknown(text.Text) {
			m.unit.Documents = documents[:1]
		}
	}
	if len(documents) > 1 && documents[1].Fields()["kind"] != nil {
		finding := model.At(documents[1].Locate(source.Path{"kind"}, source.Key), ruleUnread, "kubectl_manifest applies only the first YAML document, so this object is never applied")
		if !dropsOthers {
			finding.Rule, finding.Message = model.RuleSyntax, "yamldecode takes only one YAML document, and this is a second"
		}
		finding.Notes, finding.Help = append(finding.Notes, source.Related{Span: e.location().Span, Message: "reads it"}), "give each object a resource of its own"
		m.note(finding)
	}
}

func (m manifest) addObject(object deploy.Field, open bool) {
	data, hasHoles := deploy.Settle(object.Value, isUnknown)
	object.Value = data
	apiVersion, kind := object.Get("apiVersion").Text(), object.Get("kind").Text()
	if object.Map() == nil || isUnknown(apiVersion+kind) || (hasHoles || open) && (apiVersion == "" || kind == "") {
		m.noteUnknown(object.At())
		return
	}
	if m.block.Labels[0] == kubernetesManifest {
		object = m.converted(object, m.site.API.Kind(apiVersion, kind))
	}
	if namespace := m.attribute("override_namespace").textField(); namespace.Text() != "" {
		object = withField(object, source.Path{"metadata", "namespace"}, namespace)
	}
	for _, item := range m.attribute("sensitive_fields").items() {
		var at source.Path
		for name := range strings.SplitSeq(item.text(), ".") {
			at = append(at, name)
		}
		m.concealField(object.Get(at...))
	}
	for _, built := range model.Objects(object.Map(), object.Origin) {
		built.Partial = open || hasHoles || m.isOverridden()
		m.unit.Objects = append(m.unit.Objects, built)
	}
}

func (m manifest) concealField(field deploy.Field) {
	source.Walk(field.Value, nil, func(at source.Path, value any) {
		if value != nil && !source.IsCollection(value) {
			written := field.Get(at...).At()
			m.secretLines = append(m.secretLines, written.Span)
			m.addSecret(value, written)
		}
	})
}

// withField returns an object in which one field is another's.
func withField(object deploy.Field, at source.Path, field deploy.Field) deploy.Field {
	if len(at) == 0 {
		return field
	} else if object.Map() == nil {
		return object
	}
	inner, data := withField(object.Get(at[0]), at[1:], field), maps.Clone(object.Map())
	data[at[:1].Key()] = inner.Value
	return deploy.Field{Value: data, Origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		if len(path) > 0 && path[0] == at[0] {
			return inner.Origin.Locate(path[1:], part)
		}
		return object.Origin.Locate(path, part)
	})}
}

// converted gives scalars the types of the kind's schema, as the provider does. For a
// custom resource that is not at hand here, so a value that it may convert is unknown.
func (m manifest) converted(object deploy.Field, kind *api.Kind) deploy.Field {
	var schema *api.Type
	if kind != nil {
		schema = kind.Type
	}
	release, data := m.site.API, object.Value
	var convert func(value any, at source.Path) any
	convert = func(value any, at source.Path) any {
		switch value := value.(type) {
		case map[string]any:
			maps.DeleteFunc(value, func(_ string, item any) bool { return item == nil })
			for key, item := range value {
				value[key] = convert(item, at.Child(key))
			}
		case []any:
			for i, item := range value {
				value[i] = convert(item, at.Child(i))
			}
		default:
			if wanted := release.TypeAt(schema, at); wanted != nil {
				return asShape(value, wanted.Shape)
			} else if len(at) > 1 && at[0] == "metadata" && (at[1] == "labels" || at[1] == "annotations") {
				return asShape(value, api.String)
			}
		}
		return value
	}
	convert(data, nil)
	if schema != nil {
		return object
	}
	return deploy.Field{Value: data, Origin: source.OriginFunc(func(at source.Path, part source.Part) source.Location {
		location := object.Origin.Locate(at, part)
		value, _ := at.Lookup(data)
		converts := func(shape api.Shape) bool { return asShape(value, shape) != value }
		if part == source.Value && !source.IsCollection(value) && slices.ContainsFunc([]api.Shape{api.String, api.Bool, api.Int64}, converts) {
			return location.AtMost(source.Unknown)
		}
		return location
	})}
}

// asShape leaves alone a scalar that cannot be converted.
func asShape(value any, shape api.Shape) any {
	text := fmt.Sprint(value)
	switch {
	case value == nil:
	case shape == api.String:
		return text
	case shape == api.Bool && (text == "true" || text == "false"):
		return text == "true"
	case shape == api.Int32 || shape == api.Int64 || shape == api.IntOrString:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number
		}
	}
	return value
}
