package rulesdocs_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/rulesdocs"
)

// Package driver runs the pages' examples.
func TestPagesHaveTheirParts(t *testing.T) {
	kebab := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	for _, page := range rulesdocs.All() {
		if !kebab.MatchString(page.ID) || !strings.HasPrefix(page.Markdown, "# "+page.ID+"\n") {
			t.Errorf("%s: the file's name and its heading must be one id in kebab case", page.ID)
		}
		if !slices.Contains([]string{"error", "warning", "note"}, page.Level) {
			t.Errorf("%s: the default level is %q", page.ID, page.Level)
		}
		if !strings.HasSuffix(page.Summary, ".") || len(page.Summary) > 200 {
			t.Errorf("%s: the summary must be a short sentence, not %q", page.ID, page.Summary)
		}
	}
}
