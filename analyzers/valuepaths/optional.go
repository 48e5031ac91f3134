package valuepaths

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// This file holds the signs that a key which values.yaml lacks is an optional one.

// wordsOf returns the words of the comments, the schema, the README and other files.
func wordsOf(chart *helm.Chart) map[string]bool {
	words := map[string]bool{}
	add := func(text string) {
		isBreak := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for word := range strings.FieldsFuncSeq(text, isBreak) {
			words[word] = true
		}
	}
	for _, data := range chart.Files() {
		add(string(data))
	}
	for _, file := range []*source.File{chart.Schema, chart.Defaults.Origin.Locate(nil, source.Value).Span.File} {
		if file != nil {
			add(file.Text)
		}
	}
	return words
}

// isSetElsewhere reports whether a file outside the chart's folder names the chart
// and sets a key. Respelling the template would then break that release.
func (c check) isSetElsewhere(key string) bool {
	files, folder := c.in.Server.Files, path.Dir(c.chart.Metadata.Path)
	setting := regexp.MustCompile(`(?m)(^|[\s{,."'])` + regexp.QuoteMeta(strings.ToValidUTF8(key, "")) + `["']?\s*[:=]`)
	return slices.ContainsFunc(inventory.Containing(files, key), func(name string) bool {
		file, err := files.File(name)
		return err == nil && !snapshot.Within(folder, name) &&
			(strings.Contains(name, c.chart.Name) || strings.Contains(file.Text, c.chart.Name)) && setting.MatchString(file.Text)
	})
}
