package lsp

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/input/overlay"
	"github.com/kval-lint/kval-lint/internal/input/watch"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/session"
)

// A repository is one engine, with the settings and the files that it is to have.
type repository struct {
	space *workspace.Workspace
	// folder is the workspace folder as the editor spells it, or "".
	folder   string
	lastUsed time.Time

	buffers map[string][]byte
	// changed holds the paths that the engine has yet to be told of.
	changed map[string]bool

	// loaded is nil until it is needed, and again when the settings change.
	*loaded
}

// loaded is all that lasts only as long as the settings.
type loaded struct {
	// sources is the disk as the engine has read it, and settingsFiles as the settings have.
	sources, settingsFiles *watch.FS
	elsewhere              watch.Paths
	// failure is why there are no settings and no engine.
	failure  error
	settings *session.Settings
	engine   *engine.Engine
	// files is the state that the engine is in.
	files fs.FS
}

func newRepository(space *workspace.Workspace, folder string) *repository {
	return &repository{space: space, folder: folder, lastUsed: time.Now(), buffers: map[string][]byte{}, changed: map[string]bool{}}
}

func (r *repository) isSame(other *repository) bool {
	return r.space.Root.Name() == other.space.Root.Name() && r.space.WorkDir() == other.space.WorkDir()
}

func (r *repository) close() { _ = r.space.Root.Close() } // nothing was written

func (r *repository) unload() { r.loaded = nil }

func (r *repository) setBuffer(name string, text []byte) {
	r.buffers[name], r.changed[name] = text, true
}

func (r *repository) dropBuffer(name string) {
	delete(r.buffers, name)
	r.changed[name] = true
}

// load reads the settings as they are saved, and makes an engine for them.
func (r *repository) load(ctx context.Context, options Options) {
	root := r.space.Root.Name()
	l := &loaded{sources: watch.New(r.space.FS, root), settingsFiles: watch.New(r.space.Root.FS(), root)}
	var watched []string
	l.settings, watched, l.failure = options.Load(r.space, l.settingsFiles)
	if l.elsewhere = watch.NewPaths(watched); l.failure == nil {
		l.files = overlay.New(l.sources, maps.Clone(r.buffers))
		l.settings.Options.FS = l.files
		l.engine, l.failure = engine.New(ctx, l.settings.Options)
	}
	r.loaded = l
	clear(r.changed)
}

// update brings the engine to the present state of the buffers and the disk.
func (r *repository) update() {
	if len(r.changed) > 0 {
		r.files = overlay.New(r.sources, maps.Clone(r.buffers))
		r.engine.Update(r.files, slices.Sorted(maps.Keys(r.changed)))
		clear(r.changed)
	}
}

// scan reports whether anything that matters has changed on disk.
func (r *repository) scan() (found bool) {
	if r.loaded == nil {
		return false
	}
	if len(r.settingsFiles.Changes()) > 0 || r.elsewhere.HaveChanged() {
		r.unload()
		return true
	}
	for _, name := range r.sources.Changes() {
		if _, isOpen := r.buffers[name]; !isOpen {
			r.changed[name], found = true, true
		}
	}
	return found
}

// uriOf returns the URI of a file that is not open. An editor takes a path with its
// links resolved for another file, so the workspace folder keeps its spelling.
func (r *repository) uriOf(name string) string {
	if below, err := filepath.Rel(r.space.WorkDir(), name); err == nil && filepath.IsLocal(below) && r.folder != "" {
		if _, isInside := r.space.Inside("."); isInside {
			return fileURI(filepath.Join(r.folder, below))
		}
	}
	return fileURI(filepath.Join(r.space.Root.Name(), filepath.FromSlash(name)))
}

// ready brings a repository's engine up to date, and reports whether it has one.
func (s *server) ready(r *repository) bool {
	if r.loaded == nil {
		if r.load(s.ctx, s.Options); r.failure != nil {
			s.alert("nothing is checked: " + firstOf(r.failure))
		}
	}
	if r.failure == nil {
		r.update()
	}
	return r.failure == nil
}

// isReady reports whether the settings have been read, and gave an engine.
func (r *repository) isReady() bool { return r.loaded != nil && r.failure == nil }
