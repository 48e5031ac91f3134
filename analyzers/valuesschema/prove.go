package valuesschema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// prove renders the two sorts of witness that a conflict needs: a value that
// the schema refuses and that arrives as a valid field, and, for each type that
// the schema accepts, values that do not. It returns the note that shows the
// template line.
func (p *prober) prove(from landing, found conflict) (source.Related, bool) {
	// The batch's other markers and switches may have moved the field.
	objects, _ := p.probe(from.trial.with(from.trial.marker()))
	alone := p.landings(from.trial, sightings(objects))
	at := slices.IndexFunc(alone, func(other landing) bool { return other.kind == from.kind })
	if at < 0 {
		return source.Related{}, false
	}
	target := alone[at]

	good := sample(p.release, found.kind)
	if field, rendered := p.witness(target, found, good); !rendered || !fits(p.release, target.kind, field) || !contains(field, chartvalues.Put(nil, found.below, good)) {
		return source.Related{}, false
	}
	for _, value := range accepted(found.allowed, good) {
		if field, rendered := p.witness(target, found, value); rendered && fits(p.release, target.kind, field) {
			return source.Related{}, false
		}
	}
	return source.Related{
		Span:    target.object.Origin.Locate(target.token, source.Value).Span,
		Message: fmt.Sprintf("writes it to %s of %s", target.field, target.object),
	}, true
}

// accepted returns values of the types that the schema allows. It includes the
// forms that a template could turn into a good value: its text, or a wrapping.
func accepted(types []string, good any) []any {
	var values []any
	for _, name := range types {
		if plain := plainSamples[name]; plain != nil {
			values = append(values, plain)
		}
		switch name {
		case "string":
			text, _ := json.Marshal(good) // samples hold only what JSON has
			values = append(values, string(text))
		case "array":
			values = append(values, []any{good})
		}
	}
	return values
}

// witness renders the chart with a value in the part at conflict, and returns
// the field. It returns false if the value broke the object instead.
func (p *prober) witness(target landing, found conflict, value any) (field any, rendered bool) {
	objects, _ := p.probe(target.trial.with(chartvalues.Put(nil, found.below, value)))
	at := slices.IndexFunc(objects, func(object *model.Object) bool { return object.String() == target.object.String() })
	if at < 0 {
		return nil, false
	}
	// A key that is left empty has lost the value to the keys beside it.
	field, isWritten := target.field.Lookup(objects[at].Data)
	return field, field != nil || !isWritten
}

// contains reports whether a field holds all of a value, beside whatever the
// template and the defaults add.
func contains(field, value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if !contains(source.Get[any](field, key), inner) {
				return false
			}
		}
		return true
	case []any:
		return slices.ContainsFunc(source.Get[[]any](field), func(item any) bool { return contains(item, value[0]) })
	}
	return field == value
}
