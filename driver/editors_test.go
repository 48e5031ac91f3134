package driver_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// A problem is a finding as an editor sees it.
type problem struct {
	Path, Level, Message, Rule string
	Line, Column               int
}

// editorFiles has a finding of each level. One stands after letters of two
// bytes, on a line that itself reads like a finding.
var editorFiles = map[string]string{
	"my app/web.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, annotations: {a: déjà}, lables: {}} # x.yaml:1:1: error: no [rule]\n",
	"twice.yaml":      "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n",
	"widget.yaml":     "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\n",
}

// editorRepository returns a folder and, from the JSON report, its problems.
func editorRepository(t *testing.T) (string, []problem) {
	dir := repositoryOf(t, editorFiles)
	var report struct{ Findings []problem }
	remotetest.Must(t, json.Unmarshal([]byte(kvalLint(t, dir, "--format", "json", "./...").stdout), &report))
	var levels []string
	for _, finding := range report.Findings {
		levels = append(levels, finding.Level)
	}
	if !slices.Equal(levels, []string{"error", "warning", "note"}) {
		t.Fatalf("want a finding of each level, got %v", report.Findings)
	}
	return dir, report.Findings
}

// A pattern is written the same for GitHub and VS Code. Both use JavaScript's
// expressions, which Go's match for all that these use.
type pattern struct {
	Regexp                                      string
	File, Line, Column, Severity, Message, Code int
}

func (p pattern) match(output, defaultLevel string) (found []problem) {
	for _, line := range strings.Split(output, "\n") {
		if groups := regexp.MustCompile(p.Regexp).FindStringSubmatch(line); groups != nil {
			groups[0] = defaultLevel // where there is no group for it
			one := problem{Path: groups[p.File], Level: groups[p.Severity], Message: groups[p.Message], Rule: groups[p.Code]}
			_, _ = fmt.Sscan(groups[p.Line]+" "+groups[p.Column], &one.Line, &one.Column)
			found = append(found, one)
		}
	}
	return found
}

func wantProblems(t *testing.T, got, want []problem) {
	t.Helper()
	slices.SortFunc(got, func(a, b problem) int { return cmp.Compare(a.Path, b.Path) })
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestGitHubProblemMatcher(t *testing.T) {
	var file struct {
		ProblemMatcher []struct {
			Severity string
			Pattern  []pattern
		}
	}
	remotetest.Must(t, json.Unmarshal([]byte(readText(t, "../docs/editors/github-matcher.json")), &file))
	dir, want := editorRepository(t)
	want[2].Level = "notice" // the runner drops a match whose level is "note"
	output := kvalLint(t, dir, "./...")
	var got []problem
	for _, matcher := range file.ProblemMatcher {
		got = append(got, matcher.Pattern[0].match(output.stdout+output.stderr, matcher.Severity)...)
	}
	wantProblems(t, got, want)
}

func TestVSCodeTask(t *testing.T) {
	var file struct {
		Tasks []struct {
			Args           []string
			ProblemMatcher struct{ Pattern pattern }
		}
	}
	remotetest.Must(t, json.Unmarshal([]byte(readText(t, "../docs/editors/tasks.json")), &file))
	dir, want := editorRepository(t)
	output := kvalLint(t, dir, file.Tasks[0].Args...)
	wantProblems(t, file.Tasks[0].ProblemMatcher.Pattern.match(output.stdout+output.stderr, ""), want)
}

// vimScript runs a command, then visits each entry of the quickfix list and
// writes down where the cursor lands.
const vimScript = `
set encoding=utf-8 hidden nomore runtimepath^=vim
compiler! kval-lint
%s
let seen = []
for entry in getqflist()
  execute 'silent cc' len(seen) + 1
  call add(seen, {'Path': @%%, 'Line': line('.'), 'Column': getcursorcharpos()[2], 'Level': entry.type, 'Message': entry.text})
endfor
call writefile([json_encode(seen)], 'vim/seen')
qall!
`

func vimSees(t *testing.T, dir, command string) (seen []problem) {
	remotetest.WriteFiles(t, dir, map[string]string{
		"vim/compiler/kval-lint.vim": readText(t, "../docs/editors/kval-lint.vim"),
		"vim/script":                 fmt.Sprintf(vimScript, command),
	})
	vim := exec.Command(remotetest.Program(t, "vim"), "-u", "NONE", "-i", "NONE", "-N", "-n", "-es", "-V1", "-S", "vim/script")
	vim.Dir = dir
	if output, err := vim.CombinedOutput(); err != nil {
		t.Fatalf("vim: %v\n%s", err, output)
	}
	remotetest.Must(t, json.Unmarshal([]byte(readText(t, filepath.Join(dir, "vim/seen"))), &seen))
	return seen
}

func TestVim(t *testing.T) {
	dir, want := editorRepository(t)
	for i, p := range want {
		want[i] = problem{Path: p.Path, Line: p.Line, Column: p.Column, Level: p.Level[:1], Message: p.Message + " [" + p.Rule + "]"}
	}
	wantProblems(t, vimSees(t, dir, "silent make! ./..."), want)

	// The manual's command for a buffer that is not saved.
	unsaved := regexp.MustCompile(`(?m)^:(cexpr .*)$`).FindStringSubmatch(readText(t, "../docs/editors.md"))
	want[1].Line++
	wantProblems(t, vimSees(t, dir, "edit twice.yaml\ncall append(0, '# unsaved')\nsilent "+unsaved[1]), want[1:2])
}

func TestPreCommitHooks(t *testing.T) {
	var hooks []struct{ ID, Entry, Files string }
	remotetest.Must(t, yaml.Unmarshal([]byte(readText(t, "../.pre-commit-hooks.yaml")), &hooks))
	dir, _ := editorRepository(t)
	remotetest.WriteFiles(t, dir, map[string]string{"README.md": "", "package.json": "{}", "ci.yml": "on: push\n"})
	for _, hook := range hooks {
		others := func(name string) bool { return !regexp.MustCompile(hook.Files).MatchString(name) }
		command := append(strings.Fields(hook.Entry), slices.DeleteFunc([]string{"README.md", "package.json", "ci.yml", "my app/web.yaml"}, others)...)
		got := kvalLint(t, dir, command[1:]...)
		if got.status != 1 || strings.Count(got.stdout, ": error: unknown field") != 1 || strings.Contains(got.stdout, "twice.yaml") {
			t.Errorf("%s ran %q and got %+v", hook.ID, command, got)
		}
	}

	// pre-commit runs "go install ./...", which installs every command in the module.
	commands, err := exec.Command("go", "list", "-find", "-f", `{{if eq .Name "main"}}{{.ImportPath}}{{end}}`, "../...").Output()
	if got := strings.TrimSpace(string(commands)); got != "github.com/kval-lint/kval-lint/cmd/kval-lint" {
		t.Errorf("the module's commands are %q, %v", got, err)
	}
}
