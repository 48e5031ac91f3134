// Package target describes the API server that units are judged for.
package target

import (
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Server is what a run knows of the API server.
type Server struct {
	// API is the built-in API of the chosen Kubernetes version.
	API *api.Release
	// VersionChosen is false when the version is only the default.
	VersionChosen bool
	// CRDs returns every CustomResourceDefinition in reach that defines a kind,
	// in a stable order. It may build other units to find them.
	CRDs func(group, kind string) []*model.Object
	// Catalog may be nil.
	Catalog Catalog
	// Projects gives, by a project's ID, the release that the user has set, or projects.Off.
	Projects map[string]string
	// Remote holds the documents that values schemas refer to.
	Remote remote.Store
	// Files is the repository, as the check that is under way reads it.
	Files *snapshot.Files
}

// Memo computes a value once for all units. The key, which needs a type of its
// own, must decide the value: compute may read no files and look up no CRDs.
func Memo[T any](server *Server, key any, compute func() T) T {
	return snapshot.Memo(server.Files.Untracked(), key, func(*snapshot.Files) T { return compute() })
}
