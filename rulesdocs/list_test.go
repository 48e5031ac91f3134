package rulesdocs_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/rulesdocs"
)

var update = flag.Bool("update", false, "write docs/rules.md")

func TestTheManualListsEveryRule(t *testing.T) {
	const name = "../docs/rules.md"
	var list strings.Builder
	list.WriteString("# Rules\n\n`kval-lint explain RULE` shows a rule's page. `make golden` writes this list.\n")
	for _, level := range []string{"error", "warning", "note"} {
		fmt.Fprintf(&list, "\n## %ss by default\n\n| Rule | Finds |\n| --- | --- |\n", strings.ToUpper(level[:1])+level[1:])
		for _, page := range rulesdocs.All() {
			if page.Level == level {
				fmt.Fprintf(&list, "| [%s](../rulesdocs/%[1]s.md) | %s |\n", page.ID, strings.ReplaceAll(page.Summary, "|", `\|`))
			}
		}
	}
	if *update {
		if err := os.WriteFile(name, []byte(list.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(name); err != nil || string(written) != list.String() {
		t.Errorf("docs/rules.md is out of date; run `make golden` (%v)", err)
	}
}
