package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
)

// A session is one repository with its settings, ready for the engine.
type session struct {
	*program
	workspace *workspace.Workspace
	// saved is the repository as it is on disk, without standard input.
	saved *snapshot.Files
	// config holds the settings, with the flags laid over them.
	config  *config.Config
	options engine.Options
	// fetch is nil unless the user asked for downloads.
	fetch *fetch
	// results is nil unless the run may use and keep them.
	results *engine.Cache
}

// open is the one place where paths, settings and flags become the engine's
// options.
func (p *program) open(flags *inputFlags, paths []string) (*session, error) {
	onlyDeleted := flags.withDeleted && len(paths) == 0
	switch {
	case len(paths) == 0 && flags.stdinName != "":
		paths = []string{workspace.StdinArg}
	case len(paths) == 0:
		paths = []string{"./..."}
	case flags.stdinName != "" && !slices.Contains(paths, workspace.StdinArg):
		return nil, errors.New("--stdin-filename needs - among the paths")
	}
	if flags.jobs < 0 {
		return nil, fmt.Errorf("--jobs: %d is not a number of builds", flags.jobs)
	}
	space, err := workspace.Open(paths, p.stdin, flags.stdinName)
	if err != nil {
		return nil, err
	}
	if onlyDeleted {
		space.Targets = []model.Target{} // unlike nil, this selects nothing
	}
	if flags.withDeleted {
		for _, name := range space.Deleted() {
			space.Targets = append(space.Targets, model.Target{Path: name, Deleted: true})
		}
	}
	return p.openIn(space, space.Root.FS(), flags)
}

// openIn reads a workspace's settings from its saved files.
func (p *program) openIn(space *workspace.Workspace, saved fs.FS, flags *inputFlags) (s *session, err error) {
	s = &session{program: p, workspace: space, saved: snapshot.New(saved)}
	if s.config, err = s.readConfig(flags); err != nil {
		return nil, err
	}
	if err := s.applyInputFlags(flags); err != nil {
		return nil, err
	}
	if err := s.addPolicies(); err != nil {
		return nil, err
	}
	store, err := s.openCache(flags)
	if err != nil {
		return nil, err
	}
	s.options = engine.Options{
		FS: space.FS, Targets: space.Targets, Excluded: s.config.Exclude.Match, Analyzers: s.analyzers,
		Purpose: s.config.Purpose, Tracked: space.Tracked,
		Kubernetes: s.config.Release(), ValueSets: s.config.ValueSets, SkipKinds: s.config.Skip, RejectKinds: s.config.Reject,
		FeatureGates: s.config.FeatureGates, Remote: store, BuildTime: s.config.BuildTime, Workers: flags.jobs,
	}
	if choices := s.config.Kubernetes; len(choices) > 1 || len(choices[0].Releases) > 1 {
		s.options.Versions = choices
	}
	if err := s.tryValues(flags); err != nil {
		return nil, err
	}
	if s.options.CRDFiles, err = s.crdFiles(flags.crds); err != nil {
		return nil, err
	}
	schemas, err := s.catalog(flags, store)
	if err != nil {
		return nil, err
	}
	s.options.Catalog, s.options.Projects = schemas, s.config.Projects
	return s, nil
}
