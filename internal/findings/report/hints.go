package report

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func (r *Report) fixHint() []string {
	fixable := 0
	for _, finding := range r.Findings {
		if len(finding.Edits) > 0 {
			fixable++
		}
	}
	if fixable == 0 || r.Summary.Fixing {
		return nil
	}
	return []string{"--fix can repair " + Count(fixable, "finding")}
}

// plainPath matches the paths that can be pasted into a shell as a pattern.
var plainPath = regexp.MustCompile(`^[\w./][\w./-]*$`)

// fewestFaulty is the number of files with errors from which a folder may be one of
// examples that are wrong on purpose, in a repository that has no deployer to tell by.
const fewestFaulty = 3

// excludeHint names the deepest folder that holds most of the files with errors
// that nothing deploys. It must be unlike the rest: others are deployed, or most of
// its own files have an error.
func (r *Report) excludeHint() []string {
	faulty := map[string]bool{}
	for _, finding := range r.Findings {
		if finding.Level == model.Error && !r.Deployed[finding.path()] {
			faulty[finding.path()] = true
		}
	}
	faultyIn, checkedIn := countByFolder(slices.Collect(maps.Keys(faulty))), countByFolder(r.Files)
	deployedIn := countByFolder(slices.Collect(maps.Keys(r.Deployed)))
	cluster := ""
	for dir, n := range faultyIn {
		isUnlike := len(r.Deployed) > 0 || n >= fewestFaulty && 2*n > checkedIn[dir]
		// Folders that each hold over half are nested, so the longest is unique.
		if isUnlike && deployedIn[dir] == 0 && 3*n >= 2*len(faulty) && checkedIn[dir] < len(r.Files) && len(dir) > len(cluster) {
			cluster = dir
		}
	}
	shown := r.Display(cluster)
	if cluster == "" || !plainPath.MatchString(shown) {
		return nil
	}
	if !strings.Contains(shown, "/") {
		shown = "./" + shown
	}
	return []string{fmt.Sprintf("nothing here deploys %s, which has errors in %s; if nobody applies it, add --exclude %[1]s", shown, Count(faultyIn[cluster], "file"))}
}

func countByFolder(files []string) map[string]int {
	counts := map[string]int{}
	for _, file := range files {
		for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
			counts[dir]++
		}
	}
	return counts
}
