package kustomize

import (
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A place is a file or folder of the repository, or of a fetched tree. Its path
// is free of links.
type place struct {
	repo *snapshot.Files
	path string
}

// resolve follows a path that is written in the folder p.
func (p place) resolve(name string) (place, error) {
	if path.IsAbs(name) {
		return place{}, snapshot.ErrOutside
	}
	target := place{p.repo, path.Join(p.path, name)}
	// Discovery follows no links, so what it lists needs no further look.
	if target.isListed() || len(p.repo.Below(target.path)) > 0 {
		return target, nil
	}
	var err error
	target.path, err = p.repo.Resolve(target.path)
	return target, err
}

func (p place) isListed() bool { return p.repo.Lists(p.path) }

func (p place) isDir() bool {
	return !p.isListed() && (len(p.repo.Below(p.path)) > 0 || p.repo.IsDir(p.path))
}

// kustomizationFiles lists the files in a folder that kustomize would take for
// its kustomization.
func (p place) kustomizationFiles() []string {
	var listed, unlisted []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := (place{p.repo, path.Join(p.path, name)}); file.isListed() {
			listed = append(listed, file.path)
		} else {
			unlisted = append(unlisted, file.path)
		}
	}
	if len(listed) > 0 {
		return listed
	}
	return slices.DeleteFunc(unlisted, func(name string) bool {
		info, err := fs.Stat(p.repo, name)
		return err != nil || info.IsDir()
	})
}

func isKustomizationFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}
