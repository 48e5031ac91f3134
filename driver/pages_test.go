package driver_test

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

// withoutExample holds the rules that no text in a file can bring about.
var withoutExample = []string{"internal-error", "unreadable-file"}

var exampleFile = regexp.MustCompile("(?ms)^`([^`\n]+)`([^\n]*):\n\n```\\w*\n(.*?)^```$")

func TestRulePages(t *testing.T) {
	for _, page := range rulesdocs.All() {
		if slices.Contains(withoutExample, page.ID) {
			continue
		}
		t.Run(page.ID, func(t *testing.T) {
			t.Parallel()
			_, examples, _ := strings.Cut(page.Markdown, "\n## Bad\n")
			bad, good, _ := strings.Cut(examples, "\n## Good\n")
			base, files := map[string]string{}, map[string]string{}
			addExampleFiles(t, bad, base, files)
			if found := findingsSince(t, base, files); !slices.ContainsFunc(found, func(f finding) bool { return f.Rule == page.ID && f.Level == page.Level }) {
				t.Errorf("Bad gives no %s of this rule, but %+v", page.Level, found)
			}
			addExampleFiles(t, good, base, files)
			for _, f := range findingsSince(t, base, files) {
				if f.Rule == page.ID || f.Level != "note" {
					t.Errorf("Good gives %+v", f)
				}
			}
		})
	}
}

// addExampleFiles adds to both states a file that is labelled as "in the base".
func addExampleFiles(t *testing.T, section string, base, files map[string]string) {
	t.Helper()
	matches := exampleFile.FindAllStringSubmatch(section, -1)
	if len(matches) == 0 {
		t.Fatal("the page needs a Bad and a Good section, each with a file")
	}
	for _, match := range matches {
		if files[match[1]] = match[3]; match[2] == ", in the base" {
			base[match[1]] = match[3]
		}
	}
}

type finding struct {
	Rule, Level, Path, Message string
	Line                       int
}

func findingsIn(t *testing.T, files map[string]string) []finding {
	t.Helper()
	return findingsSince(t, nil, files)
}

func findingsSince(t *testing.T, base, files map[string]string) []finding {
	t.Helper()
	command := commandIn(t, files, "--format", "json", "--fail-on", "none")
	if len(base) > 0 {
		command.Dir, command.Args = t.TempDir(), append(command.Args, "--base", "HEAD")
		remotetest.Git(t, command.Dir, "init", "--initial-branch=main")
		remotetest.Commit(t, command.Dir, base)
		remotetest.WriteFiles(t, command.Dir, files)
	}
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	var report struct{ Findings []finding }
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

// commandIn prepares a run of kval-lint, which TestMain has put on the PATH, in
// a new repository.
func commandIn(t *testing.T, files map[string]string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), "kval-lint", args...)
	command.Dir = repositoryOf(t, files)
	// An empty home keeps the user's cache of remote inputs out of the run.
	command.Env = append(command.Environ(), "HOME="+t.TempDir(), "XDG_CACHE_HOME="+t.TempDir())
	return command
}
