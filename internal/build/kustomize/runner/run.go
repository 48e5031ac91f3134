// Package runner is the only caller of kustomize's build. It serves made-up files,
// bounds each run, and guards the schema that kustomize keeps for the whole process.
package runner

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

func init() { jsonpatch.AccumulatedCopySizeLimit = limits.CopiedBytes }

// A Layout is the files of one run of kustomize. The root's folder is "k0".
type Layout struct {
	// Shared holds the files that are the same in every run of a build.
	Shared map[string]string
	// Own holds what differs between runs: each kustomization under its folder's
	// name, which starts with "k", and the files that are put together from steps.
	Own map[string]string
	// CustomSchema is set when the run changes kustomize's OpenAPI schema.
	CustomSchema bool
}

// A Clock keeps the processor time of one build's runs.
type Clock struct {
	// Allowed is the time for each run, and Spent is what all have used.
	Allowed, Spent time.Duration
}

// Run has kustomize build a layout. kustomize cannot be interrupted, so a run
// that takes too long is left behind, and ends at its next read.
func (l Layout) Run(ctx context.Context, clock *Clock) ([]*resource.Resource, error) {
	turn, err := takeSchema(ctx, l.CustomSchema)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var resources []*resource.Resource
	var failure error
	task := job.Start(func() {
		defer turn.release()
		resources, failure = runKustomize(layoutFS{FileSystem: filesys.MakeEmptyDirInMemory(), Layout: l, stopped: ctx.Err})
	})
	err = task.Wait(ctx, clock.Allowed)
	clock.Spent += task.Spent()
	if err != nil {
		go turn.watch(task, limits.BuildPatience*clock.Allowed)
		return nil, err
	}
	return resources, failure
}

func runKustomize(files layoutFS) (resources []*resource.Resource, err error) {
	// kustomize panics on some objects of the wrong shape.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashes: %v", cause)
		}
	}()
	// The default options allow neither plugins nor Helm.
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, string(filepath.Separator)+"k0")
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// A layoutFS serves a layout. Scopes are folders at the top, and every file can
// be read from every folder. A build calls only the two methods below.
type layoutFS struct {
	filesys.FileSystem
	Layout
	stopped func() error
}

// CleanedAbs implements filesys.FileSystem.
func (l layoutFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if name := filepath.Base(path); strings.HasPrefix(name, "k") && l.Own[name] != "" {
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

// ReadFile implements filesys.FileSystem.
func (l layoutFS) ReadFile(path string) ([]byte, error) {
	name := filepath.Base(path)
	if name == konfig.DefaultKustomizationFileName() {
		name = filepath.Base(filepath.Dir(path))
	}
	for _, files := range []map[string]string{l.Own, l.Shared} {
		if text, exists := files[name]; exists {
			return []byte(text), l.stopped()
		}
	}
	return nil, fs.ErrNotExist
}
