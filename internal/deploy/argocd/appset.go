package argocd

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// parameter is an action that only prints a parameter, in either dialect.
	parameter = regexp.MustCompile(`^\{\{\s*\.?([\w-]+(?:\.[\w-]+)*)\s*\}\}$`)
	// control is an action that decides which text there is around it.
	control = regexp.MustCompile(`\{\{-|-\}\}|\{\{\s*(if|range|with|define|block|template|/\*|\$\w*\s*:?=)`)
)

// expand returns an ApplicationSet's Applications: one for each element of a
// list generator, and one with unknown parameters for any other generator.
func expand(set deploy.Consumer) []application {
	spec := set.Spec()
	var apps []application
	for _, generator := range spec.Get("generators").Items() {
		elements := generator.Get("list", "elements").Items()
		if len(elements) == 0 || generator.Get("selector").IsSet() {
			elements = []deploy.Field{generator.Derive(nil)}
		}
		for _, element := range elements {
			filled := fill(spec.Get("template"), element)
			app := application{set.Generated(&model.Object{Origin: filled.Origin, Data: map[string]any{
				"kind": "Application", "metadata": filled.Get("metadata").Value, "spec": filled.Get("spec").Value,
			}})}
			// Both can change anything in the template.
			app.Unsure = set.Unsure || spec.Get("templatePatch").IsSet() || overridesTemplate(generator)
			apps = append(apps, app)
		}
	}
	return apps
}

func overridesTemplate(generator deploy.Field) bool {
	for kind := range generator.Map() {
		if generator.Get(kind, "template").IsSet() {
			return true
		}
	}
	return false
}

// fill puts an element's parameters into a template. A field that is just one
// parameter leads to the element.
func fill(template, element deploy.Field) deploy.Field {
	origin := source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		written := template.Origin.Locate(path, part)
		text := source.Get[string](template.Value, path...)
		if part == source.Key || !action.MatchString(text) {
			return written
		}
		if value, known := lookup(element, text); known {
			location := value.At().AtMost(source.Derived)
			location.Via = append([]source.Related{{Span: written.Span, Message: "uses it in the template"}}, location.Via...)
			return location
		}
		return written.AtMost(source.Derived)
	})
	return deploy.Field{Value: fillValue(template.Value, element), Origin: origin}
}

func fillValue(value any, element deploy.Field) any {
	switch value := value.(type) {
	case string:
		return fillText(value, element)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = fillValue(item, element)
		}
		return filled
	case map[string]any:
		filled := make(map[string]any, len(value))
		for key, item := range value {
			filled[fillText(key, element)] = fillValue(item, element)
		}
		return filled
	}
	return value
}

// fillText leaves a placeholder for each action that is more than a known
// parameter. Templates are never run.
func fillText(text string, element deploy.Field) string {
	if control.MatchString(text) {
		return "${template}"
	}
	return action.ReplaceAllStringFunc(text, func(action string) string {
		if value, known := lookup(element, action); known {
			return fmt.Sprint(value.Value)
		}
		if match := parameter.FindStringSubmatch(action); match != nil {
			return "${" + match[1] + "}"
		}
		return "${template}"
	})
}

// lookup returns the scalar of the element that an action prints.
func lookup(element deploy.Field, action string) (deploy.Field, bool) {
	match := parameter.FindStringSubmatch(action)
	if match == nil {
		return element, false
	}
	value := element
	for key := range strings.SplitSeq(match[1], ".") {
		value = value.Get(key)
	}
	value = element.Get(match[1]).Or(value)
	switch value.Value.(type) {
	case string, bool, int64:
		return value, true
	}
	return element, false
}
