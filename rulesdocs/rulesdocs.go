// Package rulesdocs holds one page for each of kval-lint's rules. The page is
// the rule's only definition: it gives the default level, and the help that the
// terminal and SARIF show.
package rulesdocs

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed *.md
var pages embed.FS

// A Page documents one rule.
type Page struct {
	ID string
	// Summary is one sentence.
	Summary string
	// Level is the default level: "error", "warning" or "note".
	Level string
	// Markdown is the whole page.
	Markdown string
}

// All returns every page, sorted by ID.
func All() []Page {
	// Embedded files are always there to read.
	entries, _ := fs.ReadDir(pages, ".")
	all := make([]Page, len(entries))
	for i, entry := range entries {
		text, _ := pages.ReadFile(entry.Name())
		all[i] = parse(strings.TrimSuffix(entry.Name(), ".md"), string(text))
	}
	slices.SortFunc(all, func(a, b Page) int { return strings.Compare(a.ID, b.ID) })
	return all
}

func parse(id, markdown string) Page {
	_, body, _ := strings.Cut(markdown, "\n")
	summary, rest, _ := strings.Cut(body, "\nDefault level: ")
	level, _, _ := strings.Cut(rest, "\n")
	return Page{ID: id, Summary: strings.Join(strings.Fields(summary), " "), Level: level, Markdown: markdown}
}
