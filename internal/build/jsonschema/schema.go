// Package jsonschema checks data against a JSON Schema with the verdict of
// Helm's validator, and explains each fault in plain words.
//
// It is the one adapter in front of github.com/kaptinlin/jsonschema, and uses
// only that library's evaluator. Its compiler fetches URLs, resolves pointers
// wrongly, lets a dangling $ref pass and applies keywords of other drafts, so
// this package checks the schema and links the library's nodes itself.
package jsonschema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Options say how to read a schema. The zero value reads it as Helm does, with
// no other document at hand.
type Options struct {
	// Draft applies when the schema names none. The default is Draft2020.
	Draft Draft
	// URL is where the schema came from, for relative references.
	URL string
	// Remote returns what an http or https URL holds, as remote.Store.File does.
	Remote func(url string) ([]byte, bool)
	// Local returns the file at the path of a file URL.
	Local func(path string) ([]byte, bool)
	// Formats replaces the checks of the named formats.
	Formats map[string]func(string) bool
}

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root    *library.Schema
	places  map[*library.Schema]place
	missing []Reference
	// required holds every key that some part of the schema requires.
	required map[string]bool
	// These keep what outlines have worked out.
	sizes    once.Map[string, int]
	patterns once.Map[string, *regexp.Regexp]
	refusals once.Map[branchAs, bool]

	// The library fills caches in its nodes while it validates.
	mu    sync.Mutex
	steps int
}

// A Reference names a document that is not at hand.
type Reference struct {
	URL string
	// Path is the keyword in the schema that leads to it.
	Path source.Path
}

// Compile takes a schema as decoded JSON. If Helm would refuse the schema, it
// returns nil and the faults, whose paths are into the schema.
func Compile(schema any, options Options) (*Schema, []Violation) {
	compiled := &Schema{places: map[*library.Schema]place{}, required: map[string]bool{}}
	c := newCompiler(compiled, options)
	root := c.addDocument(cmp.Or(options.URL, "file:///values.schema.json"), schema, nil)
	if len(c.faults) == 0 {
		compiled.root = c.node(root)
		c.breakLoops()
	}
	if len(c.faults) > 0 {
		return nil, sorted(c.faults)
	}
	return compiled, nil
}

// Missing lists the references to documents that are not at hand. Whatever
// they describe is accepted.
func (s *Schema) Missing() []Reference { return s.missing }

// MayRequire reports whether any part of the schema requires a key of that name.
func (s *Schema) MayRequire(key string) bool { return s.required[key] }

// Validate returns the faults of decoded data, sorted by path.
func (s *Schema) Validate(data any) []Violation { return s.ValidateAt(nil, data) }

// ValidateAt is Validate for data that lies at a path of something larger. The
// violations' paths and messages start with that path.
func (s *Schema) ValidateAt(path source.Path, data any) (violations []Violation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		cause := recover()
		if err, isError := cause.(error); isError && errors.Is(err, errTooManySteps) {
			message := fmt.Sprintf("checking against the schema takes more than the limit of %d steps", limits.SchemaSteps)
			violations = []Violation{{Kind: OverLimit, Path: path, Message: message, Discreet: message}}
		} else if cause != nil {
			panic(cause)
		}
	}()
	s.steps = 0
	return sorted(s.explain(visit{node: s.root, result: s.root.Validate(data), path: path, value: data}))
}

func sorted(violations []Violation) []Violation {
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Message, b.Message),
			cmp.Compare(a.Keyword.String(), b.Keyword.String()))
	})
	return slices.CompactFunc(violations, func(a, b Violation) bool { return a.Message == b.Message && slices.Equal(a.Path, b.Path) })
}
