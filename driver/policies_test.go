package driver_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheManualsOwnRulesFindWhatItSays(t *testing.T) {
	page := readText(t, "../docs/own-rules.md")
	table := "| --- | --- | --- | --- |\n"
	files := map[string]string{}
	addExampleFiles(t, page, map[string]string{}, files)
	for _, f := range findingsIn(t, files) {
		table += fmt.Sprintf("| %d | %s | `%s` | %s |\n", f.Line, f.Level, f.Rule, f.Message)
	}
	if !strings.Contains(page, table+"\n") {
		t.Errorf("the page lacks the table of what is found:\n%s", table)
	}
}
