package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kval-lint/kval-lint/internal/limits"
)

var errTimeout = errors.New("the build ran out of time")

// run has kustomize build the steps that are neither dropped nor skipped.
// kustomize cannot be interrupted, so a run that takes too long is left behind,
// and ends at its next read.
func (b *Build) run(skip func(*step) bool) ([]*resource.Resource, error) {
	ctx, cancel := context.WithTimeoutCause(b.ctx, b.builder.env.BuildTime, errTimeout)
	defer cancel()
	type result struct {
		resources []*resource.Resource
		err       error
	}
	done, files := make(chan result, 1), b.layout(skip)
	go func() {
		resources, err := runKustomize(layoutFS{FileSystem: filesys.MakeEmptyDirInMemory(), layout: files, stopped: ctx.Err})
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
	if files.customSchema {
		defer ownSchema()()
	} else {
		defer shareSchema()()
	}
	// The default options allow neither plugins nor Helm.
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, string(filepath.Separator)+"k0")
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// schemaLock guards kyaml's OpenAPI schema, which is process-wide and which
// kyaml reads without a lock of its own.
var schemaLock sync.RWMutex

var setUp = sync.OnceFunc(func() {
	jsonpatch.AccumulatedCopySizeLimit = limits.CopiedBytes
	openapi.Schema()
})

// shareSchema keeps the builtin schema in place until release is called.
func shareSchema() (release func()) {
	setUp()
	schemaLock.RLock()
	return schemaLock.RUnlock
}

// ownSchema lets one build replace the schema until release is called.
func ownSchema() (release func()) {
	setUp()
	schemaLock.Lock()
	openapi.ResetOpenAPI()
	return func() {
		defer schemaLock.Unlock()
		openapi.ResetOpenAPI()
		openapi.Schema()
	}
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
