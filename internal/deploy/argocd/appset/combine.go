package appset

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// matrix pairs each row of one generator with each of another, which may use the first's.
func (e *expander) matrix(ctx context.Context, settings deploy.Field, outer row) (rows []row, ok bool) {
	children := settings.Get("generators").Items()
	if len(children) != 2 {
		e.fail(outer, settings.Finding(ruleGenerator, fmt.Sprintf("a matrix takes two generators, but this has %d", len(children))))
		return nil, false
	}
	firsts, ok := e.generate(ctx, children[0], outer)
	for _, first := range firsts {
		f := e.filler(first.under(outer))
		child := f.fillGenerator(children[1])
		var seconds []row
		if !f.failed {
			seconds, ok = e.generate(ctx, child, f.row)
		}
		for _, second := range seconds {
			if ok = e.GoTemplate || e.agree(settings, first, second); !ok {
				break
			}
			rows = append(rows, second.under(first))
		}
		if f.failed || !ok {
			if !first.uncertain {
				return nil, false
			}
			ok = true
		}
	}
	return rows, ok
}

// fillGenerator fills a row into a generator, but for what waits for that one's own rows.
func (f *filler) fillGenerator(generator deploy.Field) deploy.Field {
	kind := kindOf(generator)
	settings, entries := generator.Get(kind), map[string]deploy.Field{}
	// Without Go templates, what this row lacks is left for the later ones.
	f.quiet = !f.GoTemplate
	for _, key := range settings.Keys() {
		switch entry := settings.Get(key); key {
		case "values", "template":
			entries[key] = entry
		case "generators":
			entries[key] = entry.Each(f.fillGenerator)
		default:
			entries[key] = f.fill(entry, source.Path{"generators"})
		}
	}
	return generator.MapOf(map[string]deploy.Field{kind: settings.MapOf(entries), "selector": f.fill(generator.Get("selector"), source.Path{"generators"})})
}

// agree reports a parameter to which two rows of a matrix give different values.
func (e *expander) agree(matrix deploy.Field, first, second row) bool {
	for _, name := range second.params.Keys() {
		one, other := first.params.Get(name), second.params.Get(name)
		if !one.IsSet() || isUnknown(one.Value) || isUnknown(other.Value) || fmt.Sprint(one.Value) == fmt.Sprint(other.Value) {
			continue
		}
		finding := matrix.Finding(ruleGenerator, fmt.Sprintf("both generators of the matrix give the parameter %q, with different values", name))
		finding.Notes = append(finding.Notes, source.Related{Span: one.At().Span, Message: "gives one"}, source.Related{Span: other.At().Span, Message: "gives the other"})
		if name == "path" {
			finding.Help = "set pathParamPrefix on one of them"
		}
		e.fail(first.under(second), finding)
		return false
	}
	return true
}

// merge takes the rows of its first generator, and has those of the others
// override the ones with the same keys.
func (e *expander) merge(ctx context.Context, settings deploy.Field, outer row) (rows []row, ok bool) {
	children, keys := settings.Get("generators").Items(), settings.Get("mergeKeys").Texts()
	if len(children) < 2 || len(keys) == 0 {
		e.fail(outer, settings.Finding(ruleGenerator, "a merge takes mergeKeys and at least two generators"))
		return nil, false
	}
	for i, child := range children {
		own, ok := e.generate(ctx, child, outer)
		if !ok || !e.areDistinct(settings.Get("mergeKeys"), own) {
			return nil, false
		}
		if i == 0 {
			rows = own
		} else if rows, ok = e.override(rows, own, keys); !ok {
			return nil, false
		}
	}
	return rows, true
}

// identity returns a row's values for the merge keys, if they are known.
func identity(r row, keys []string) (_ string, known bool) {
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = r.params.Map()[key]
		if _, mayHave := lookUp(r.params, r.open, key); isUnknown(values[i]) || values[i] == nil && mayHave {
			return "", false
		}
	}
	text, _ := json.Marshal(values) // they were decoded from YAML or JSON
	return string(text), true
}

func (e *expander) areDistinct(mergeKeys deploy.Field, rows []row) bool {
	seen := map[string]row{}
	for _, r := range rows {
		id, known := identity(r, mergeKeys.Texts())
		if !known || r.uncertain || r.standIn {
			continue
		}
		if first, repeated := seen[id]; repeated {
			finding := mergeKeys.Finding(ruleGenerator, fmt.Sprintf("one generator of the merge gives two sets of parameters with the same %s", strings.Join(mergeKeys.Texts(), " and ")))
			finding.Notes = append(finding.Notes, gives(first.label), gives(r.label))
			e.fail(r, finding)
			return false
		}
		seen[id] = r
	}
	return true
}

// override merges rows by their keys. Where it is not known whether two match,
// both outcomes are kept, and neither is certain.
func (e *expander) override(bases, overrides []row, keys []string) (rows []row, ok bool) {
	byID, anywhere := map[string][]row{}, []row(nil)
	for _, over := range overrides {
		if id, known := identity(over, keys); known {
			byID[id] = append(byID[id], over)
		} else {
			anywhere = append(anywhere, over)
		}
	}
	for _, base := range bases {
		candidates := overrides
		id, known := identity(base, keys)
		if known {
			if sure := slices.IndexFunc(byID[id], func(r row) bool { return !r.uncertain && !r.standIn }); sure >= 0 {
				rows = append(rows, base.under(byID[id][sure]))
				continue
			}
			candidates = slices.Concat(byID[id], anywhere)
		}
		if !e.spend(len(candidates)) {
			return nil, false
		}
		base.uncertain = base.uncertain || len(candidates) > 0
		rows = append(rows, base)
		for _, over := range candidates {
			rows = append(rows, base.under(over.withoutUnknownIn(base)))
		}
	}
	return rows, true
}

// withoutUnknownIn drops the placeholders that would hide what another row knows
// of the same thing, such as a cluster's name.
func (r row) withoutUnknownIn(other row) row {
	entries := map[string]deploy.Field{}
	for name, value := range r.params.Map() {
		if value != any(placeholder(name)) || !other.params.Get(name).IsSet() {
			entries[name] = r.params.Get(name)
		}
	}
	r.params = r.params.MapOf(entries)
	return r
}
