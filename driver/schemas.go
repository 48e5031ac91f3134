package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/catalog"
	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// catalog looks in the locations of the flags, which may be anywhere, before
// those of the settings, which are confined to the repository.
func (s *session) catalog(flags *inputFlags, store remote.Store) (*catalog.Catalog, error) {
	var locations []catalog.Location
	for _, template := range flags.schemaLocations {
		location := catalog.Location{Template: template}
		if name, inside := s.workspace.Inside(template); inside && template != "default" && !strings.Contains(template, "://") {
			location = catalog.Location{Template: name, FS: s.saved}
		}
		locations = append(locations, location)
	}
	for _, template := range s.config.SchemaLocations {
		locations = append(locations, catalog.Location{Template: template, FS: s.saved})
	}
	public, publicErr := fallback("catalog", flags.catalog, "KVAL_LINT_CATALOG", cmp.Or(s.config.Catalog, catalog.DefaultPublic))
	releases, releasesErr := fallback("releases", flags.releases, "KVAL_LINT_RELEASES", cmp.Or(s.config.Releases, catalog.DefaultReleases))
	cache, isCache := store.(*remote.Cache)
	if isCache {
		store = cache.Optional()
	}
	schemas, err := catalog.New(locations, s.config.Release(), store)
	if err = errors.Join(err, publicErr, releasesErr); err != nil || !isCache {
		return schemas, err
	}
	return schemas, schemas.UseFallbacks(catalog.Fallbacks{Public: public, Releases: releases}, cache)
}

// fallback returns an address, or "" for off. A mirror is often the machine's business
// and not the repository's, so the environment outranks the settings.
func fallback(flag, flagged, variable, otherwise string) (string, error) {
	address, err := config.ParseAddress(cmp.Or(flagged, os.Getenv(variable), otherwise))
	switch {
	case err != nil && flagged == "":
		return "", fmt.Errorf("%s: %w", variable, err)
	case address == config.Off:
		return "", nil
	}
	return address, flagError(flag, err)
}

// crdFiles reads the CRD sources of the settings, which are confined to the
// repository, and those of --crds, which may be anywhere.
func (s *session) crdFiles(flagged []string) (files []*source.File, err error) {
	for _, name := range s.config.CRDs {
		found, err := s.repositoryCRDs(name)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	for _, written := range flagged {
		found, err := s.flaggedCRDs(written)
		if err != nil {
			return nil, flagError("crds", err)
		}
		files = append(files, found...)
	}
	return files, nil
}

func (s *session) repositoryCRDs(name string) ([]*source.File, error) {
	if !s.saved.IsDir(name) {
		file, err := s.saved.File(name)
		if err != nil {
			return nil, readError(s.workspace.Display(name), err)
		}
		return []*source.File{file}, nil
	}
	dir, err := fs.Sub(s.saved, name)
	if err != nil {
		return nil, readError(s.workspace.Display(name), err)
	}
	return dataFiles(dir, name)
}

func (s *session) flaggedCRDs(written string) (files []*source.File, err error) {
	if name, inside := s.workspace.Inside(written); inside {
		if name, err = s.saved.Resolve(name); err != nil {
			return nil, readError(written, err)
		}
		return s.repositoryCRDs(name)
	}
	if info, statErr := os.Stat(written); statErr == nil && info.IsDir() {
		files, err = dataFiles(os.DirFS(written), filepath.ToSlash(written))
	} else if saved, readErr := os.ReadFile(written); readErr == nil { // it may be a pipe from kubectl
		files = []*source.File{source.NewFile(filepath.ToSlash(written), saved)}
	} else {
		err = readError(written, readErr)
	}
	for _, file := range files {
		file.External = true
	}
	return files, err
}

// dataFiles reads the YAML and JSON files of a folder, and puts label before their paths.
func dataFiles(dir fs.FS, label string) (files []*source.File, err error) {
	tree := snapshot.New(dir)
	tree.Discover(nil)
	for _, name := range tree.Names() {
		if !snapshot.IsData(name) {
			continue
		}
		saved, err := tree.Bytes(name)
		if err != nil {
			return nil, readError(path.Join(label, name), err)
		}
		files = append(files, source.NewFile(path.Join(label, name), saved))
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no YAML or JSON files", label)
	}
	return files, nil
}
