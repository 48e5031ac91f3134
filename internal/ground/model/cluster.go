package model

import (
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Cluster is what a run knows of the cluster that units are meant for.
type Cluster struct {
	// API is the built-in API of the chosen Kubernetes version.
	API *api.Release
	// VersionChosen is false when the version is only the default.
	VersionChosen bool
	// CRDs returns every CustomResourceDefinition in reach that defines a kind,
	// in a stable order. It may build other units to find them.
	CRDs func(group, kind string) []*Object
	// Catalog returns the JSON Schema that --schema-location has for a kind.
	// When it has none, it may still return a Schema that reports why.
	Catalog func(apiVersion, kind string) (Schema, bool)
	// Remote holds the documents that values schemas refer to.
	Remote remote.Store

	memo once.Map[any, any]
}

// CatalogSchema asks the catalog, if there is one, about an object's kind.
func (c *Cluster) CatalogSchema(object *Object) (schema Schema, found bool) {
	if c.Catalog == nil {
		return nil, false
	}
	return c.Catalog(object.APIVersion(), object.Kind())
}

// Memo computes a value once in a run. Give the key a type of its own.
func Memo[T any](cluster *Cluster, key any, compute func() T) T {
	return once.Typed(&cluster.memo, key, compute)
}

// A Schema is a compiled JSON Schema from a catalog.
type Schema interface {
	// Check returns the findings for an object that does not match.
	Check(object *Object) []Finding
}
