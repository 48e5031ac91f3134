package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTrimRemovesTheLeastRecentlyUsed(t *testing.T) {
	for name, limit := range map[string]struct {
		records int
		bytes   int64
	}{"by number": {2, 1 << 20}, "by size": {100, 2500}} {
		t.Run(name, func(t *testing.T) {
			folder, record := Folder(filepath.Join(t.TempDir(), "results")), strings.Repeat("x", 1000)
			for age := range 4 {
				if err := folder.Save(Sum(age), record); err != nil {
					t.Fatal(err)
				}
				if err := os.Chtimes(folder.path(Sum(age)), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
					t.Fatal(err)
				}
			}
			folder.Load(Sum(3), &record)
			folder.trim(limit.records, limit.bytes)
			for age, want := range []bool{true, false, false, true} {
				if found := folder.Load(Sum(age), &record); found != want {
					t.Errorf("record %d is kept: %v, want %v", age, found, want)
				}
			}
			if _, err := os.Stat(filepath.Join(string(folder), ignoreFile)); err != nil {
				t.Errorf("a file that is no record was removed: %v", err)
			}
		})
	}
}
