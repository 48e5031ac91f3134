//go:build tables

package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var (
	groupName = regexp.MustCompile(`GroupName\s*=\s*"(.*)"`)
	milestone = regexp.MustCompile(`func \(in \*(\w+)\) APILifecycle(Deprecated|Removed)\(\).*\n\s*return 1, (\d+)`)
)

// readLifecycles adds the deprecation schedule of the types below dir, and the
// kinds that were gone before the oldest supported release.
func (t *tables) readLifecycles(dir string) error {
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "zz_generated.prerelease-lifecycle.go" {
			return err
		}
		markers, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		register, err := os.ReadFile(filepath.Join(filepath.Dir(file), "register.go"))
		if err != nil {
			return err
		}
		apiVersion := path.Join(string(groupName.FindSubmatch(register)[1]), filepath.Base(filepath.Dir(file)))
		t.addLifecycles(apiVersion, string(markers))
		return nil
	})
}

func (t *tables) addLifecycles(apiVersion, markers string) {
	for _, found := range milestone.FindAllStringSubmatch(markers, -1) {
		key, minor := [2]string{apiVersion, found[1]}, atoi(found[3])
		// Only kinds with a list can be stored; the rest are request bodies.
		if t.kinds[key] == nil && strings.Contains(markers, "*"+found[1]+"List)") && !strings.HasPrefix(apiVersion, "apidiscovery.") {
			t.kinds[key] = &kindRow{}
		}
		switch {
		case t.kinds[key] == nil:
		case found[2] == "Deprecated":
			t.kinds[key].deprecated = minor
		default:
			t.kinds[key].removed = minor
		}
	}
}

// atoi reads digits that a pattern has already matched.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
