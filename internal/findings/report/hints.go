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

// clusterFiles is the number of files with errors from which a folder may be one
// of examples that are wrong on purpose.
const clusterFiles = 3

// plainPath matches the paths that can be pasted into a shell as a pattern.
var plainPath = regexp.MustCompile(`^[\w./][\w./-]*$`)

// excludeHint names the deepest folder that holds most of the files with errors,
// if most of its files have one and it is not all that was checked.
func (r *Report) excludeHint() []string {
	faulty := map[string]bool{}
	for _, finding := range r.Findings {
		if finding.Level == model.Error {
			faulty[finding.path()] = true
		}
	}
	if len(faulty) < clusterFiles {
		return nil
	}
	faultyIn, checkedIn := countByFolder(slices.Collect(maps.Keys(faulty))), countByFolder(r.Files)
	cluster := ""
	for dir, n := range faultyIn {
		// Folders that each hold over half are nested, so the longest is unique.
		if n >= clusterFiles && 3*n >= 2*len(faulty) && 2*n > checkedIn[dir] && checkedIn[dir] < len(r.Files) && len(dir) > len(cluster) {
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
	return []string{fmt.Sprintf("%d of the %d files with errors are in one folder; if they are wrong on purpose, add --exclude %s",
		faultyIn[cluster], len(faulty), shown)}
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
