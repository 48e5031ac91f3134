package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Git is a revision of a repository, as a tool names it.
type Git struct {
	// URL is empty when only Alias, the tool's own name for it, is known.
	URL, Alias string
	// Unknown may say why there is no URL.
	Unknown  string
	Revision string
	// Choice is how the tool reads the revision, and Written is the field that gives it.
	Choice  remote.Choice
	Written Field
	// Pinned marks a tag or a commit, whose files are not the working tree's even
	// if the repository is this one.
	Pinned bool
	// Bootstrap marks the repository that the tool reads its own settings from.
	Bootstrap bool
	// Rearranged marks a source whose files are not laid out just as the
	// repository's are, so that no path can be called missing.
	Rearranged bool
}

var pinned = regexp.MustCompile(`^v?\d+(\.[\dx*]+)*$|\d+\.\d+\.\d+|^[0-9a-f]{7,40}$|^[<>=~^*]|^refs/tags/`)

// LooksPinned reports whether a revision is a tag, a range of tags or a commit,
// as far as its name can tell.
func LooksPinned(revision string) bool { return pinned.MatchString(revision) }

func (g Git) whyUnknown() string {
	if hostedAt(g.URL) != "" && model.Placeholder(g.URL) == "" {
		return "its revision is filled in later"
	}
	return cmp.Or(g.Unknown, "its address is not known offline")
}

func (g Git) key() string { return cmp.Or(hostedAt(g.URL), g.URL, g.Alias) }

// A Tree is the files of a source: this repository's, or fetched ones.
type Tree struct {
	*snapshot.Files
	// Fetched is set for another repository or revision.
	Fetched bool
	// Certain is set when the source is surely this working tree.
	Certain bool
	// OtherBranch is set when the working tree only stands in for a branch, which
	// may have further files.
	OtherBranch bool
}

// Here returns the working tree if a source is, or very likely is, this repository.
func (s *Site) Here(git Git) (Tree, bool) {
	kin := s.known().identity.kinship(git)
	tree := Tree{Files: s.Repo}
	tree.OtherBranch = !slices.Contains([]string{"", "HEAD", "main", "master", s.known().identity.branch}, git.Revision)
	tree.Certain = kin == certain && !tree.OtherBranch && !git.Rearranged
	return tree, kin != foreign
}

// Fetched returns another repository's files from the cache. Without them it
// returns a note on the field that names the repository.
func (s *Site) Fetched(git Git, named Field) (Tree, []model.Finding) {
	address := hostedAt(git.URL)
	if address == "" || model.AnyPlaceholder(git.URL, git.Revision) {
		return Tree{}, []model.Finding{named.Finding(model.RuleNotChecked, "what comes from this source is not checked, because "+git.whyUnknown())}
	}
	ref := remote.Git{URL: git.URL, Revision: git.Revision, Choice: git.Choice}
	if ref.Revision == "HEAD" && ref.By == "" {
		ref.Revision = ""
	}
	files := snapshot.Memo(s.Repo, ref, func(*snapshot.Files) *snapshot.Files {
		fsys, cached := s.Remote.Git(ref)
		if !cached {
			return nil
		}
		files := snapshot.NewExternal(fsys, address)
		files.Discover(nil)
		return files
	})
	if files == nil {
		return Tree{}, []model.Finding{s.NotFetched(ref, named, git.Written, "repository "+address)}
	}
	return Tree{Files: files, Fetched: true}, nil
}

// From plans a deployment from a git source: at once if that is this repository,
// and otherwise when the job runs, from the cache. plan gets a Tree without a
// Repo if the files are not at hand, and may return nil.
func (c Consumer) From(git Git, named Field, plan func(Tree) *job.Job) *job.Job {
	if tree, isHere := c.Site.Here(git); isHere {
		return plan(tree)
	}
	// Without the files, a plan still tells which of this repository's it reads.
	outline := cmp.Or(plan(Tree{}), c.Report())
	deployment := c.Deploy(nil, func(ctx context.Context) *model.Unit {
		tree, notes := c.Site.Fetched(git, named)
		inner := outline
		if tree.Files != nil {
			inner = cmp.Or(plan(tree), outline)
		}
		unit := inner.Unit(ctx).Copy()
		unit.Problems = slices.Concat(unit.Problems, doubted(notes, c.Unsure))
		return unit
	})
	deployment.Inputs, deployment.Passes, deployment.Opaque = outline.Inputs, outline.Passes, !c.Site.Remote.IsVoid()
	deployment.At = named.Place()
	return deployment
}

// NotFetched says why a remote input is not in the cache. The finding is on the
// field that names it, or on that of its version if the server lacks only that.
func (s *Site) NotFetched(ref remote.Ref, named, version Field, what string) model.Finding {
	why := s.Remote.Absence(ref)
	if why.Lacks == remote.Version && version.Text() != "" {
		named = version
	}
	return why.Explain(named.Finding(model.RuleMissingInput, fmt.Sprintf(`%s is not in the cache; run "kval-lint fetch" to check against it`, what)), what)
}

// doubted lowers the findings on a source that a patch elsewhere may replace.
func doubted(findings []model.Finding, unsure bool) []model.Finding {
	for i := range findings {
		if unsure && findings[i].Rule == remote.RuleDenied {
			findings[i] = findings[i].AtMost(model.Warning)
		}
	}
	return findings
}

// Clean makes a path relative to the root of its source, which it cannot leave.
func Clean(name string) string { return path.Join(".", path.Join("/", name)) }

// Lacks reports whether nothing is at a path. What a submodule or another
// branch holds is not known.
func (t Tree) Lacks(name string) bool {
	_, err := t.Resolve(name)
	return errors.Is(err, fs.ErrNotExist) && !t.OtherBranch && !t.InAbsentSubmodule(name)
}

// Folder returns the real path of a folder, and whether the tree has it.
func (t Tree) Folder(name string) (string, bool) {
	if t.Files == nil {
		return "", false
	}
	dir, err := t.Resolve(Clean(name))
	return dir, err == nil && t.IsDir(dir)
}

// Own returns the paths if they are this repository's, for a job's inputs.
func (t Tree) Own(paths ...string) []string {
	if t.Fetched {
		return nil
	}
	return paths
}

// Request starts a kustomize request for a folder of the tree.
func (t Tree) Request(dir string) kustomize.Request {
	if t.Fetched {
		return kustomize.Request{Repo: t.Files, Dir: dir}
	}
	return kustomize.Request{Dir: dir}
}

// BelowAnAncestor returns a path as it lies below the root or, failing that, below
// the outermost folder that holds both it and the top of the consumer's tree.
func (c Consumer) BelowAnAncestor(name string) string {
	dir := "."
	for step := range strings.SplitSeq(c.parent.Top().Home, "/") {
		if found := path.Join(dir, name); c.Site.Repo.IsDir(found) {
			return found
		}
		dir = path.Join(dir, step)
	}
	return name
}

// MissingPath returns an error if a path is surely not in the consumer's source.
func (c Consumer) MissingPath(tree Tree, named Field) []model.Finding {
	name, known := named.Known()
	if !known || c.Unsure || !tree.Certain || !tree.Lacks(Clean(name)) {
		return nil
	}
	message := fmt.Sprintf("path %q does not exist in this repository", name)
	return []model.Finding{named.Finding(RuleMissingSource, message+tree.DidYouMean(Clean(name)))}
}

// NoFolder explains a path that is no folder of a tree at hand: with an error if
// it is surely missing, and else with a note.
func (c Consumer) NoFolder(tree Tree, named Field) []model.Finding {
	if missing := c.MissingPath(tree, named); len(missing) > 0 || tree.Files == nil {
		return missing
	}
	return []model.Finding{named.Finding(model.RuleNotChecked, fmt.Sprintf("not checked: there is no folder %q in the files at hand", named.Text()))}
}

// DidYouMean ends a message on a missing path with the name that its first
// missing step most likely misspells, if there is one.
func (t Tree) DidYouMean(name string) string {
	for !t.IsDir(path.Dir(name)) && path.Dir(name) != "." {
		name = path.Dir(name)
	}
	entries, _ := fs.ReadDir(t, path.Dir(name)) // without them there is just no hint
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if match, found := suggest.Nearest(path.Base(name), names); found {
		return fmt.Sprintf("; did you mean %q?", match.Name)
	}
	return ""
}
