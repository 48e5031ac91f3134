//go:build unix

package driver_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

const (
	faultyText   = "# é😀\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutible: true\t# stays\ndata: {é: a, port: 80}\nbinaryData: {}"
	repairedText = "# é😀\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutable: true\t# stays\ndata: {é: a, port: \"80\"}\nbinaryData: {}"
)

// savings are the ways in which editors save the same text.
var savings = map[string]func(string) string{
	"no final newline": func(text string) string { return text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text+"\n", "\n", "\r\n") },
	"mixed":            func(text string) string { return strings.Replace(text+"\n", "\n", "\r\n", 5) },
	"BOM":              func(text string) string { return "\ufeff" + text + "\n" },
	"UTF-16": func(text string) string {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return saved
	},
}

func savedEachWay(text string) map[string]string {
	files := map[string]string{}
	for name, save := range savings {
		files[name+".yaml"] = save(text)
	}
	return files
}

func wantFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, want := range files {
		if got := readText(t, filepath.Join(dir, name)); got != want {
			t.Errorf("%s holds\n%q, want\n%q", name, got, want)
		}
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != len(files) {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestFixKeepsHowAFileIsSaved(t *testing.T) {
	t.Parallel()
	dir := repositoryOf(t, savedEachWay(faultyText))
	modes := map[string]fs.FileMode{"CRLF.yaml": 0o600, "BOM.yaml": 0o777, "mixed.yaml": 0o444}
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234 // only root can own a file as another user
	}
	for name, mode := range modes {
		remotetest.Must(t, os.Chmod(filepath.Join(dir, name), mode))
		remotetest.Must(t, os.Chown(filepath.Join(dir, name), owner, -1))
	}
	wantText(t, kvalLint(t, dir, "--fix").stdout, "fixed 10 findings in 5 files")
	wantText(t, kvalLint(t, dir, "--fix").stdout, "fixed nothing")
	wantFiles(t, dir, savedEachWay(repairedText))
	for name, mode := range modes {
		info, err := os.Stat(filepath.Join(dir, name))
		remotetest.Must(t, err)
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != mode || uid != owner {
			t.Errorf("%s has mode %v and owner %d, want %v and %d", name, info.Mode(), uid, mode, owner)
		}
	}
}

func TestDiffAppliesAsAPatch(t *testing.T) {
	t.Parallel()
	files := func(text string) map[string]string {
		files := savedEachWay(text)
		delete(files, "UTF-16.yaml") // git takes it for binary
		files["odd \"é\" #1\t.yaml"] = text
		files["hosts.yaml"] = text + "\n---\n# ##[group] is spelt out, so it cannot be context\n"
		return files
	}
	dir := repositoryOf(t, files(faultyText))
	apply := exec.Command(remotetest.Program(t, "git"), "apply")
	apply.Dir, apply.Stdin = dir, strings.NewReader(kvalLint(t, dir, "--diff").stdout)
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, output)
	}
	wantFiles(t, dir, files(repairedText))
}

// A limit on the size of files fails a write part of the way, as a full disk does.
func TestFailedWriteKeepsTheEarlierFile(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"a.yaml":     faultyText + strings.Repeat("\n---\n"+faultyText, 30) + "\n" + strings.Repeat("k", 3000) + "\n",
		"known.json": `{"version": 1, "findings": []}`, "r.sarif": "earlier",
	}
	for _, name := range []string{"b", "c", "d", "e", "f", "g"} {
		files[name+".yaml"] = faultyText
	}
	for flag, message := range map[string]string{
		"--fix":                       "cannot fix a.yaml: file too large (fixed 0 files before it)",
		"--write-baseline=known.json": "cannot write known.json: file too large",
		"--format=sarif:r.sarif":      "cannot write r.sarif: file too large",
	} {
		command := exec.Command("sh", "-c", `ulimit -f 1 && exec kval-lint "$0"`, flag)
		command.Dir = repositoryOf(t, files)
		output, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: got %v", flag, err)
		}
		wantText(t, string(output), message)
		wantFiles(t, command.Dir, files)
	}
}
