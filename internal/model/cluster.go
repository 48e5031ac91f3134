package model

import (
	"sync"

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
	Catalog func(apiVersion, kind string) (Schema, bool)

	memo sync.Map
}

// CatalogSchema returns the catalog's schema for an object, or nil.
func (c *Cluster) CatalogSchema(object *Object) Schema {
	if c.Catalog != nil {
		if schema, found := c.Catalog(object.APIVersion(), object.Kind()); found {
			return schema
		}
	}
	return nil
}

// Memo computes a value once in a run. Give the key a type of its own.
func Memo[T any](cluster *Cluster, key any, compute func() T) T {
	once, known := cluster.memo.Load(key)
	if !known {
		once, _ = cluster.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

// A Schema is a compiled JSON Schema from a catalog.
type Schema interface {
	// Check returns the findings for an object that does not match.
	Check(object *Object) []Finding
}
