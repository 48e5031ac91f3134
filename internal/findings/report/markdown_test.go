package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func oddChanges(groups int) *Changes {
	const odd = "</code><img src=x>\n```\x1b[2J"
	field := FieldChange{Path: odd, Old: "a\n", New: odd, Lines: []string{"+ ````"}, Source: &SourceLine{Path: "a b)&.yaml", Line: 2}}
	group := ChangeGroup{Units: []ChangedUnit{{Name: odd}}, Objects: []ObjectChange{{Action: Changed, Kind: "ConfigMap", Names: []string{odd}, Fields: []FieldChange{field}}}}
	return &Changes{Changed: groups, Groups: slices.Repeat([]ChangeGroup{group}, groups)}
}

func TestUsersTextStaysTextAmongChanges(t *testing.T) {
	got := string(oddChanges(1).Markdown("https://git.example.com/"))
	for _, want := range []string{
		"<summary><code>&lt;/code&gt;&lt;img src=x&gt;", "- **changed** ```` ConfigMap </code>", "    `````diff\n", "(https://git.example.com/a%20b%29%26.yaml#L2)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if text := string(oddChanges(1).Text(fromRoot)); strings.Contains(got+text, "\x1b") || strings.Contains(got+text, "\n```\\") {
		t.Errorf("a name acts on the page or the terminal:\n%s\n%s", got, text)
	}
}

func TestManyFindingsLeaveRoomForTheChanges(t *testing.T) {
	r := reportOn("a.yaml", "b: always", strings.Repeat("long ", 150), slices.Repeat([]model.Level{model.Error}, 2000)...)
	r.Changes = oddChanges(3000)
	got := encodedAs(t, Markdown, r)
	if len(got) > maxMarkdownBytes || strings.Count(got, "has no room for") != 2 || !strings.Contains(got, "**changed**") {
		t.Errorf("the summary has %d bytes, and is cut %d times", len(got), strings.Count(got, "has no room for"))
	}
}
