//go:build unix

package driver_test

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

const (
	// Each part would act on a terminal, a runner, a Markdown page or an XML reader.
	hostileText = "::warning::a,b%0A\x1b[2J\u009b\u202e ##[error] ##vso[task.debug] `|<img src=x>&]]> [l](https://a.test) @b"
	hostilePath = "::warning::x\n::notice::y,line=9%0A\r\x1b[2J ##[error]`|<b>.yaml"
)

// hostileFiles puts hostileText in a path, a message and an excerpt.
func hostileFiles(t *testing.T) map[string]string {
	key, err := json.Marshal("\n" + hostileText)
	remotetest.Must(t, err)
	comment := strings.NewReplacer("\x1b", "", "\u009b", "").Replace(hostileText) // YAML refuses these
	return map[string]string{
		hostilePath:   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" + strings.ReplaceAll(string(key), "\u009b", `\x9b`) + ": 1\nimmutible: true # " + comment + "\n",
		"broken.yaml": goodConfigMap + hostileText + "\n",
	}
}

var (
	activeText = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]|##(vso)?\[`)
	logCommand = regexp.MustCompile(`(?m)^\s*::.*$`)
	annotation = regexp.MustCompile(`^::error file=([^,:]+),line=\d+,endLine=\d+,col=\d+,endColumn=\d+,title=kval-lint [a-z-]+::`)
)

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	dir, outputs := repositoryOf(t, hostileFiles(t)), map[string]string{}
	inert := func(args ...string) string {
		got := kvalLint(t, dir, args...)
		if active := activeText.FindString(got.stdout + got.stderr); active != "" || got.status == 0 {
			t.Errorf("%q: exit status %d, and the output holds %q", args, got.status, active)
		}
		if commands := logCommand.FindAllString(got.stdout+got.stderr, -1); len(commands) > 0 && args[1] != report.GitHub {
			t.Errorf("%q: a runner would obey %q", args, commands)
		}
		return got.stdout
	}
	for _, format := range report.FormatNames() {
		outputs[format] = inert("--format", format)
		wantText(t, outputs[format], "broken.yaml", "task.debug")
	}
	wantText(t, inert("--diff", "./..."), "+immutable: true")
	inert("--", "gone"+hostileText)

	annotations := logCommand.FindAllString(outputs["github"], -1)
	if len(annotations) != 3 || strings.Count(outputs["github"], "\n") != 3 {
		t.Errorf("want one annotation for each of three findings, got %q", annotations)
	}
	for _, line := range annotations {
		if !annotation.MatchString(line) {
			t.Errorf("the properties of %q are not kval-lint's own", line)
		}
	}

	for _, format := range []string{"junit", "checkstyle"} {
		var doc struct {
			Files []struct {
				Name string `xml:"name,attr"`
			} `xml:",any"`
		}
		if err := xml.Unmarshal([]byte(outputs[format]), &doc); err != nil || len(doc.Files) != 2 || !strings.HasSuffix(doc.Files[0].Name, "`|<b>.yaml") {
			t.Errorf("%s reads back as %+v (%v)", format, doc, err)
		}
	}

	// Programs get the path exactly.
	var asJSON struct{ Findings []finding }
	var asGitLab []struct{ Location struct{ Path string } }
	remotetest.Must(t, json.Unmarshal([]byte(outputs["json"]), &asJSON))
	remotetest.Must(t, json.Unmarshal([]byte(outputs["gitlab"]), &asGitLab))
	uri, err := url.Parse(sarifOf(t, dir).Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI)
	remotetest.Must(t, err)
	for _, path := range []string{asJSON.Findings[0].Path, asGitLab[0].Location.Path, uri.Path} {
		if path != hostilePath {
			t.Errorf("the path reads back as %q", path)
		}
	}

	// A block's fences pair up as those of a span do.
	if markup := strings.Fields(withoutCodeSpans(outputs["markdown"])); strings.Join(markup, " ") != "## kval-lint failed: 3 errors ### **error** **error** ### **error**" {
		t.Errorf("outside its code, the summary holds %q", markup)
	}
}

// withoutCodeSpans follows CommonMark: a span ends at the next run of as many backticks.
func withoutCodeSpans(markdown string) (rest string) {
	open := ""
	for _, token := range regexp.MustCompile("`+|[^`]+").FindAllString(markdown, -1) {
		switch {
		case token == open:
			open = ""
		case open != "":
		case token[0] == '`':
			open = token
		default:
			rest += token
		}
	}
	return rest
}

func TestSameInputGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	files := map[string]string{"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": badConfigMap + "immutible: true\nother: 1\n"}
	for _, overlay := range []string{"a", "b", "c", "d"} {
		files[overlay+"/kustomization.yaml"] = "resources: [../base]\nnamePrefix: " + overlay + "\n"
	}
	maps.Copy(files, chartFiles)
	maps.Copy(files, editorFiles)
	reports := func(jobs string) map[string]string {
		out, args := t.TempDir(), []string{"--jobs", jobs}
		for _, format := range report.FormatNames() {
			args = append(args, "--format", format+":"+out+"/"+format)
		}
		written := map[string]string{"summary": kvalLint(t, repositoryOf(t, files), args...).stderr}
		for _, format := range report.FormatNames() {
			written[format] = readText(t, out+"/"+format)
			wantText(t, written[format], "base/web.yaml", "my chart/", "twice.yaml")
		}
		return written
	}
	first := reports("1")
	for _, jobs := range []string{"2", "8"} {
		for format, text := range reports(jobs) {
			if text != first[format] {
				t.Errorf("with %s jobs in another folder, %s went from\n%s\nto\n%s", jobs, format, first[format], text)
			}
		}
	}
}
