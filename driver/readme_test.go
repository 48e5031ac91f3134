package driver_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReadmeShowsTheRealOutput(t *testing.T) {
	const example = "testdata/example"
	output := kvalLint(t, "..", example+"/...").stdout
	wantText(t, readText(t, "../README.md"),
		"```yaml\n"+readText(t, "../"+example+"/prod/memory.yaml")+"```",
		"$ go run ./cmd/kval-lint "+example+"/...\n"+output+"```")
}

var relativeLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md") // the pattern is well formed
	for _, page := range append(pages, "../README.md") {
		for _, link := range relativeLink.FindAllStringSubmatch(readText(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", strings.TrimPrefix(page, "../"), link[1])
			}
		}
	}
}
