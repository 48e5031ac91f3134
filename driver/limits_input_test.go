//go:build unix

package driver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

func TestOversizedManifestIsAnErrorInAnyEncoding(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"utf8.yaml":  goodConfigMap,
		"utf16.yaml": "\xff\xfe" + strings.Join(strings.Split(goodConfigMap, ""), "\x00") + "\x00",
	}
	dir := repositoryOf(t, files)
	for name := range files {
		remotetest.Must(t, os.Truncate(filepath.Join(dir, name), limits.FileBytes+2))
	}
	got := kvalLint(t, dir, "./...").stdout
	wantText(t, got, "utf8.yaml:1:1: error: ", "utf16.yaml:1:1: error: ")
	if n := strings.Count(got, "[limit-exceeded]"); n != len(files) {
		t.Errorf("%d files are past the limit", n)
	}
}
