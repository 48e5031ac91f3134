package appset

import (
	"context"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// kindOf returns the key under which a generator has its settings.
func kindOf(generator deploy.Field) string {
	keys := generator.Keys()
	if at := slices.IndexFunc(keys, func(key string) bool { return key != "selector" && generator.Get(key).Map() != nil }); at >= 0 {
		return keys[at]
	}
	return ""
}

// generate returns a generator's rows, and false if it fails. outer is the row of a
// matrix's first generator, where this is its second.
func (e *expander) generate(ctx context.Context, generator deploy.Field, outer row) (rows []row, ok bool) {
	kind := kindOf(generator)
	settings := generator.Get(kind)
	switch kind {
	case "list":
		rows, ok = e.list(settings, outer)
	case "git":
		rows, ok = e.git(settings, outer)
	case "clusters":
		rows, ok = e.clusters(ctx, settings, outer)
	case "matrix":
		rows, ok = e.matrix(ctx, settings, outer)
	case "merge":
		rows, ok = e.merge(ctx, settings, outer)
	case "":
		rows, ok = e.unknown(generator, "this generator is of no kind that is known"), true
	default:
		rows, ok = e.withValues(e.unknown(settings, fmt.Sprintf("a %s generator asks a server", kind)), settings, outer)
	}
	if !ok || !e.spend(len(rows)) {
		return nil, false
	}
	if !generator.Get("selector").IsSet() {
		return rows, true
	}
	var selected []row
	for _, r := range rows {
		if matches, sure := selects(generator.Get("selector"), flatten(r.params), r.open); matches {
			r.uncertain = r.uncertain || !sure
			selected = append(selected, r)
		}
	}
	return selected, true
}

// unknown notes a generator that cannot be run offline, and returns its stand-in.
func (e *expander) unknown(settings deploy.Field, why string) []row {
	e.report(settings.Finding(model.RuleNotChecked, "what hangs on this generator's parameters is not checked, because "+why))
	return []row{{params: settings.Derive(map[string]any{}), label: settings, open: true, standIn: true}}
}

// inDialect flattens nested parameters, unless Go templates are on.
func (e *expander) inDialect(params deploy.Field) deploy.Field {
	if e.GoTemplate {
		return params
	}
	return flatten(params)
}

// withValues adds a generator's "values", which are templates themselves.
func (e *expander) withValues(rows []row, settings deploy.Field, outer row) (_ []row, ok bool) {
	values := settings.Get("values")
	if len(values.Map()) == 0 {
		return rows, true
	}
	for i, r := range rows {
		f := e.filler(r.under(outer))
		filled := values.MapOf(map[string]deploy.Field{"values": f.fill(values, source.Path{"generators"})})
		if f.failed {
			return nil, false
		}
		rows[i].params, rows[i].textMaps = r.params.Patched(e.inDialect(filled)), append(slices.Clip(r.textMaps), source.Path{"values"})
	}
	return rows, true
}

func (e *expander) list(settings deploy.Field, outer row) (rows []row, ok bool) {
	for _, element := range settings.Get("elements").Items() {
		if element.Map() == nil {
			rows = append(rows, e.unknown(element, "this element is filled in later")...)
			continue
		}
		if !e.GoTemplate && !e.holdsOnlyText(element, outer) {
			return nil, false
		}
		rows = append(rows, row{params: e.inDialect(element), label: element})
	}
	text := settings.Get("elementsYaml")
	if text.Text() == "" {
		return rows, true
	}
	documents := source.ParseYAML(source.EmbedAt(text.Text(), text.Origin))
	if len(documents) == 0 {
		return rows, true
	}
	if _, isList := documents[0].Data.([]any); !isList && isUnknown(text.Value) {
		return append(rows, e.unknown(text, "its elements are not known offline")...), true
	} else if !isList {
		e.fail(outer, text.Finding(ruleGenerator, "elementsYaml is not a YAML list once it is filled in"))
		return nil, false
	}
	for _, element := range (deploy.Field{Value: documents[0].Data, Origin: documents[0]}).Items() {
		rows = append(rows, row{params: element, label: element})
	}
	return rows, true
}

// holdsOnlyText reports what a list element may hold only with Go templates.
func (e *expander) holdsOnlyText(element deploy.Field, outer row) (ok bool) {
	ok = true
	var check func(entries deploy.Field, isTop bool)
	check = func(entries deploy.Field, isTop bool) {
		for _, key := range entries.Keys() {
			entry := entries.Get(key)
			if isTop && key == "values" && entry.Map() != nil {
				check(entry, false)
			} else if _, isText := entry.Value.(string); !isText {
				finding := entry.Finding(ruleGenerator, fmt.Sprintf("%q must be a string: without goTemplate a list element holds nothing else", key))
				finding.Help = "put it in quotes, or set goTemplate"
				e.fail(outer, finding)
				ok = false
			}
		}
	}
	check(element, true)
	return ok
}
