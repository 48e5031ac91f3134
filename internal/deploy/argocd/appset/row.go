package appset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A row is the parameters of one Application.
type row struct {
	// params are nested for Go templates, and else strings with dotted names.
	params deploy.Field
	// label is where the row comes from. Its text, if any, tells it from the others there.
	label deploy.Field
	files []string

	// open is set when it may have any other parameter.
	open bool
	// standIn is set when it stands for any number of rows, none included.
	standIn bool
	// uncertain is set when there may be no row like it.
	uncertain bool
	// textMaps are the paths of the maps that the controller holds as maps of strings,
	// in which a missing key is empty.
	textMaps []source.Path
}

// under returns the row with another one's parameters over its own.
func (r row) under(over row) row {
	if !over.params.IsSet() {
		return r
	}
	joined := row{
		params: r.params.Patched(over.params), label: r.label, files: slices.Concat(r.files, over.files),
		open: r.open || over.open, standIn: r.standIn || over.standIn, uncertain: r.uncertain || over.uncertain,
		textMaps: slices.Concat(r.textMaps, over.textMaps),
	}
	if over.label.Text() != "" || r.label.Text() == "" {
		joined.label = over.label
	}
	return joined
}

func placeholder(name string) string { return "${" + name + "}" }

func isUnknown(value any) (unknown bool) {
	source.Walk(value, nil, func(_ source.Path, inner any) {
		text, _ := inner.(string)
		unknown = unknown || model.Placeholder(text) != ""
	})
	return unknown
}

// flatten gives each scalar of a map a dotted name, and makes it a string.
func flatten(data deploy.Field) deploy.Field {
	entries := map[string]deploy.Field{}
	source.Walk(data.Value, nil, func(path source.Path, value any) {
		if source.IsCollection(value) || len(path) == 0 {
			return
		}
		steps := make([]string, len(path))
		for i, step := range path {
			steps[i] = fmt.Sprint(step)
		}
		entry := data.Get(path...)
		if number, isWhole := value.(int64); isWhole {
			entry = entry.Derive(fmt.Sprint(float64(number))) // as JSON gives it
		} else if _, isText := value.(string); !isText {
			entry = entry.Derive(fmt.Sprint(value))
		}
		entries[strings.Join(steps, ".")] = entry
	})
	return data.MapOf(entries)
}

// lookUp returns a parameter of a flattened row. It is a placeholder where the
// row may have it.
func lookUp(flat deploy.Field, open bool, name string) (value deploy.Field, found bool) {
	if _, isText := flat.Map()[name].(string); isText {
		return flat.Get(name), true
	}
	for i, c := range name {
		// A placeholder may stand for a whole map.
		if c == '.' && flat.Map()[name[:i]] == any(placeholder(name[:i])) {
			open = true
		}
	}
	return flat.Derive(placeholder(name)), open && !strings.ContainsAny(name, " {}")
}

// selects applies a label selector to flattened parameters. sure is false if it
// asks about one that is not known.
func selects(selector, flat deploy.Field, open bool) (matches, sure bool) {
	matches, sure = true, true
	require := func(key, operator string, values []string) {
		value, has := lookUp(flat, open, key)
		if has && isUnknown(value.Value) || model.AnyPlaceholder(values...) {
			sure = false
			return
		}
		isIn := has && slices.Contains(values, value.Text())
		matches = matches && map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": has, "DoesNotExist": !has}[operator]
	}
	for _, key := range selector.Get("matchLabels").Keys() {
		require(key, "In", []string{selector.Get("matchLabels", key).Text()})
	}
	for _, expression := range selector.Get("matchExpressions").Items() {
		require(expression.Get("key").Text(), expression.Get("operator").Text(), expression.Get("values").Texts())
	}
	return matches, sure
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize makes a text fit for the name of an object.
func normalize(text string) string {
	const longestName = 253
	text = notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), longestName)], "-.")
}
