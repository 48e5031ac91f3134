package snapshot

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/sync/errgroup"
)

// skippedDirs are left out unless they are named: testdata as the go command
// does, the others because tools fill them with copies of other projects.
var skippedDirs = []string{".git", "testdata", "node_modules", ".terraform"}

// Discover lists the repository's files for Names. It leaves out skippedDirs and
// what git ignores, except on the way to a named path. Links to folders are not
// followed, so each real file is listed once.
func (r *Files) Discover(named []string) {
	w := &walker{repo: r, named: named, wanted: map[string]bool{}}
	for _, name := range named {
		for ; name != "."; name = path.Dir(name) {
			w.wanted[name] = true
		}
	}
	r.unreadable, r.skipped, r.links = map[string]error{}, map[string]string{}, nil
	w.spare.SetLimit(runtime.GOMAXPROCS(0) - 1)
	w.walk(".", nil)
	_ = w.spare.Wait() // failures are in unreadable
	slices.Sort(w.files)
	slices.SortFunc(r.links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) })
	r.named, r.names = named, slices.Compact(w.files)
}

// A Link is a link to a folder or data file in the repository.
type Link struct{ Name, Target string }

// Links lists, sorted, the links that Discover met.
func (r *Files) Links() []Link {
	r.record(".", listing)
	return r.links
}

// Skipped returns the files and folders that Discover left out, each with the reason.
func (r *Files) Skipped() map[string]string {
	r.record(".", listing)
	return r.skipped
}

// Track tells Discover which files git tracks, sorted, since .gitignore does not
// apply to those. It is asked only if something is ignored.
func (r *Files) Track(tracked func() []string) { r.tracked = sync.OnceValue(tracked) }

func (t *tree) tracks(name string) bool {
	if t.tracked == nil {
		return false
	}
	_, isFile := slices.BinarySearch(t.tracked(), name)
	return isFile || len(below(t.tracked(), name)) > 0
}

// Ignores reports whether .gitignore hides a file, which need not exist.
func (r *Files) Ignores(name string) bool {
	steps := strings.Split(name, "/")
	var patterns []gitignore.Pattern
	for i := range steps {
		own, _ := r.ignorePatterns(path.Join(".", path.Join(steps[:i]...))) // Discover reports a file that cannot be read
		patterns = append(patterns, own...)
	}
	return gitignore.NewMatcher(patterns).Match(steps, false)
}

type walker struct {
	repo   *Files
	named  []string
	wanted map[string]bool // the named paths and their parents
	spare  errgroup.Group  // the workers besides the first

	mu    sync.Mutex // guards files, and what is written to repo
	files []string
}

func (w *walker) add(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, name)
}

func (w *walker) fail(name string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.repo.unreadable[name] = err
}

func (w *walker) skip(name, why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.repo.skipped[name] = why
}

func (w *walker) walk(dir string, patterns []gitignore.Pattern) {
	entries, err := fs.ReadDir(w.repo.base, dir)
	if err != nil {
		w.fail(dir, err)
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	// Other folders called vendor hold charts and bases that are deployed.
	if isGoVendor := path.Base(dir) == "vendor" && holds("modules.txt"); isGoVendor && !w.wanted[dir] {
		w.skip(dir, "it is in Go's vendor folder")
		return
	}
	if holds(".gitignore") {
		own, err := w.repo.ignorePatterns(dir)
		if err != nil {
			w.fail(path.Join(dir, ".gitignore"), err)
		}
		patterns = append(slices.Clip(patterns), own...)
	}
	ignored := gitignore.NewMatcher(patterns)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isIgnored := len(patterns) > 0 && ignored.Match(strings.Split(name, "/"), entry.IsDir())
		switch {
		case !w.wanted[name] && entry.IsDir() && slices.Contains(skippedDirs, entry.Name()):
			w.skip(name, "it is in a folder called "+entry.Name())
		case !w.wanted[name] && isIgnored && !w.repo.tracks(name):
			w.skip(name, "git ignores it")
		case entry.IsDir() && isIgnored:
			w.walkIgnored(name, patterns)
		case entry.IsDir():
			if !w.spare.TryGo(func() error { w.walk(name, patterns); return nil }) {
				w.walk(name, patterns)
			}
		case entry.Type().IsRegular():
			w.add(name)
		case entry.Type()&fs.ModeSymlink != 0:
			w.followLink(name)
		}
	}
}

// walkIgnored goes into an ignored folder that is named, or leads to a named path.
func (w *walker) walkIgnored(dir string, patterns []gitignore.Pattern) {
	if slices.Contains(w.named, dir) {
		patterns = nil // those that hide the folder would hide all that is in it
	}
	w.walk(dir, patterns)
}

func (w *walker) followLink(name string) {
	target, err := w.repo.Resolve(name)
	// A link with no ending may well be one to a folder.
	if errors.Is(err, ErrOutside) && (IsData(name) || path.Ext(name) == "") {
		w.fail(name, err)
	}
	info, statErr := fs.Stat(w.repo.base, target)
	if err != nil || statErr != nil || !info.IsDir() && (!info.Mode().IsRegular() || !IsData(name)) {
		return
	}
	if !info.IsDir() {
		w.add(target)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.repo.links = append(w.repo.links, Link{name, target})
}

func (r *Files) ignorePatterns(dir string) ([]gitignore.Pattern, error) {
	file, err := r.File(path.Join(dir, ".gitignore"))
	if err != nil {
		return nil, err
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	var patterns []gitignore.Pattern
	for line := range strings.SplitSeq(file.Text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns, nil
}
