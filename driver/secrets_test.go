//go:build unix

package driver_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

var (
	planted = regexp.MustCompile(`(?i)Zq7|27182|2\.7182`)
	// keyAndValue splits a line of YAML, JSON, HCL or an env file.
	keyAndValue = regexp.MustCompile(`^([ -]*)([\w."]+)(: | *= *)(.+)$`)
)

// slips break a line as people do. None removes the word that tells a secret.
var slips = map[string]func(line string) string{
	"indent":  func(line string) string { return " " + line },
	"outdent": func(line string) string { return strings.TrimPrefix(line, "  ") },
	"tab":     func(line string) string { return "\t" + strings.TrimLeft(line, " ") },
	"twice":   func(line string) string { return line + "\n" + strings.Replace(line, "- ", "  ", 1) },
	"colon":   respelt("$0: x"),
	"ignore":  func(line string) string { return line + " # kval-lint:ignore removed-api" },
	"space":   respelt("$1$2 $4"),
	"glued":   respelt("$1$2:$4"),
	"alias":   respelt("$1$2$3*$4"),
	"at":      respelt("$1$2$3@$4"),
	"tag":     respelt("$1$2$3!$4"),
	"quote":   respelt(`$1$2$3"$4`),
	"list":    respelt("$1$2$3[$4]"),
	"map":     respelt("$1$2$3{$4}"),
}

func respelt(template string) func(string) string {
	return func(line string) string { return keyAndValue.ReplaceAllString(line, template) }
}

// plantedFiles has a folder for each place, and one more for each slip on or beside
// a line with a secret. What is inline in a deployer's object is secret only for where
// it goes, and once broken it goes nowhere.
func plantedFiles(t *testing.T) (files map[string]string, places []string) {
	archive, err := txtar.ParseFile("../testdata/secrets.txtar")
	remotetest.Must(t, err)
	files = map[string]string{}
	add := func(place, folder string, changed txtar.File) {
		for _, file := range archive.Files {
			if name, inside := strings.CutPrefix(file.Name, place+"/"); inside {
				if file.Name == changed.Name {
					file = changed
				}
				files[folder+"/"+name] = strings.ReplaceAll(string(file.Data), "HERE", folder)
			}
		}
	}
	for n, file := range archive.Files {
		place, _, _ := strings.Cut(file.Name, "/")
		add(place, place, file)
		places = append(places, place)
		lines := strings.Split(string(file.Data), "\n")
		for i, line := range lines {
			if line == "" || !slices.ContainsFunc(lines[max(i-1, 0):min(i+2, len(lines))], planted.MatchString) {
				continue
			}
			for name, slip := range slips {
				if broken := slip(line); broken != line && (name == "ignore" || !strings.HasPrefix(place, "inline")) {
					text := strings.Join(slices.Concat(lines[:i], []string{broken}, lines[i+1:]), "\n")
					add(place, fmt.Sprintf("%s-%d-%d-%s", place, n, i+1, name), txtar.File{Name: file.Name, Data: []byte(text)})
				}
			}
		}
	}
	return files, slices.Compact(places)
}

func TestNoKeptResultHoldsASecret(t *testing.T) {
	t.Parallel()
	files, _ := plantedFiles(t)
	dir, cache := repositoryOf(t, files), t.TempDir()
	var outputs [2][]byte
	for i := range outputs {
		command := exec.Command("kval-lint", "--cache-dir", cache, "--verbose", "--fail-on", "none")
		command.Dir, command.Env = dir, append(command.Environ(), cacheVariable+"=")
		var err error
		outputs[i], err = command.Output()
		remotetest.Must(t, err)
	}
	if !slices.Equal(outputs[0], outputs[1]) {
		t.Error("the second run says something else than the first")
	}
	records, err := filepath.Glob(filepath.Join(cache, "results", "[0-9a-f]*"))
	if err != nil || len(records) != 1 {
		t.Fatalf("want one record, got %q, %v", records, err)
	}
	// Digests are random bytes and digits, so a secret counts only with text around it.
	record := readText(t, records[0])
	for _, leak := range regexp.MustCompile(`(?s).{0,160}([ -~]{4}Zq7|Zq7[ -~]{4}|[^0-9a-f]2\.?7182).{0,60}`).FindAllString(record, 10) {
		t.Errorf("the record holds %q", leak)
	}
	if !strings.Contains(record, "invalid YAML") {
		t.Error("the record holds no findings")
	}
}

func TestNoOutputHoldsASecret(t *testing.T) {
	t.Parallel()
	files, places := plantedFiles(t)
	dir, out := repositoryOf(t, files), t.TempDir()
	run := func(program string, args ...string) string {
		command := exec.Command(program, args...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != 1) {
			t.Fatalf("%s %q: %v\n%s", program, args, err, output)
		}
		return string(output)
	}
	args := []string{"--verbose", "./..."}
	for _, format := range report.FormatNames() {
		args = append(args, "--format", format+":"+filepath.Join(out, format))
	}
	outputs := map[string]string{
		"summary": run("careless-lint", args...) + run("careless-lint", "--write-baseline", filepath.Join(out, "baseline"), "./..."),
		"diff":    run("kval-lint", "--diff", "./..."),
	}
	for _, name := range append(report.FormatNames(), "baseline") {
		outputs[name] = readText(t, filepath.Join(out, name))
	}
	for name, output := range outputs {
		lines, leaks := strings.Split(output, "\n"), 0
		for i, line := range lines {
			if planted.MatchString(line) {
				if leaks++; leaks <= 10 {
					t.Errorf("%s holds a secret:\n%.600s", name, strings.Join(lines[max(i-2, 0):i+1], "\n"))
				}
			}
		}
	}
	// Silence would pass too, so the rest must still be there.
	for _, place := range places {
		if !strings.Contains(outputs["text"], "\n"+place+"/") {
			t.Errorf("nothing is reported in %s", place)
		}
	}
	for name, text := range map[string]string{"text": "|           value: 8080", "json": `it is \"postgres://app:***@db/app\"`, "diff": `+          value: "8080"`} {
		if !strings.Contains(outputs[name], text) {
			t.Errorf("%s lacks %s", name, text)
		}
	}
}
