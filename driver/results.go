package driver

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/results"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

// openResults returns where results are kept between runs. It returns nil if the run
// has an input whose changes the next one could not see.
func (s *session) openResults(flags *checkFlags, paths []string) *engine.Cache {
	downloads, hasFolder := s.options.Remote.(*remote.Cache)
	locations := slices.Concat(flags.schemaLocations, s.config.SchemaLocations)
	switch {
	case flags.noCache, os.Getenv("KVAL_LINT_CACHE") == config.Off, !hasFolder, flags.fetch:
		return nil
	case flags.stdinName != "", slices.Contains(paths, workspace.StdinArg):
		return nil
	case slices.ContainsFunc(locations, isLocalSchema): // the catalog reads them on its own
		return nil
	case len(s.rules) > len(rulesdocs.All()): // the key does not cover what a team's own rules say or read
		return nil
	}
	program, err := executable()
	if err != nil {
		return nil
	}
	build, _ := debug.ReadBuildInfo()
	parts := []any{
		program.Size(), program.ModTime().UnixNano(), build.String(), toolVersion(), s.workspace.Root.Name(), downloads.State(),
		s.config.Exclude, s.config.Applied, s.config.NotApplied, locations,
		flags.catalog, os.Getenv("KVAL_LINT_CATALOG"), s.config.Catalog, flags.releases, os.Getenv("KVAL_LINT_RELEASES"), s.config.Releases,
	}
	for _, analyzer := range s.analyzers {
		parts = append(parts, analyzer.Name)
		analyzer.Flags.VisitAll(func(f *flag.Flag) { parts = append(parts, f.Name, f.Value.String()) })
	}
	return &engine.Cache{Folder: results.Folder(filepath.Join(downloads.Dir(), "results")), Key: results.Sum(parts...), Rules: s.rules}
}

func isLocalSchema(location string) bool {
	return location != "default" && !strings.HasPrefix(location, "http://") && !strings.HasPrefix(location, "https://")
}

// executable describes the running program, which is too large to digest in every run.
func executable() (fs.FileInfo, error) {
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Stat(name)
}
