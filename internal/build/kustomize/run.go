package kustomize

import (
	"context"
	"errors"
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

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

var errTimeout = errors.New("the build ran out of time")

// patience is how many times the limit of one run a build may spend waiting for
// its turn, or searching for a failing step.
const patience = 3

// A clock keeps the time of other builds from being held against one.
type clock struct {
	// allowed is the time for each run, and waited is what all have spent in queues.
	allowed, waited time.Duration
}

func init() { jsonpatch.AccumulatedCopySizeLimit = limits.CopiedBytes }

// run has kustomize build the steps that are neither dropped nor skipped.
func (b *Build) run(skip func(*step) bool) ([]*resource.Resource, error) {
	return b.layout(skip).run(b.ctx, &b.clock)
}

// run has kustomize build a layout. kustomize cannot be interrupted, so a run
// that takes too long is left behind, and ends at its next read.
func (l layout) run(ctx context.Context, clock *clock) ([]*resource.Resource, error) {
	queued := time.Now()
	if l.customSchema {
		if err := replacers.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer replacers.Release(1)
	}
	release, err := takeSchema(ctx, l.customSchema, patience*clock.allowed)
	if err != nil {
		return nil, err
	}
	clock.waited += time.Since(queued)
	ctx, cancel := context.WithTimeoutCause(ctx, clock.allowed, errTimeout)
	defer cancel()
	type result struct {
		resources []*resource.Resource
		err       error
	}
	done := make(chan result, 1)
	go func() {
		defer release()
		resources, err := runKustomize(layoutFS{FileSystem: filesys.MakeEmptyDirInMemory(), layout: l, stopped: ctx.Err})
		done <- result{resources, err}
	}()
	select {
	case r := <-done:
		if ctx.Err() == nil {
			return r.resources, r.err
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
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
	layout
	stopped func() error
}

// CleanedAbs implements filesys.FileSystem.
func (l layoutFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if name := filepath.Base(path); strings.HasPrefix(name, "k") && l.own[name] != "" {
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
	for _, files := range []map[string]string{l.own, l.shared} {
		if text, exists := files[name]; exists {
			return []byte(text), l.stopped()
		}
	}
	return nil, fs.ErrNotExist
}
