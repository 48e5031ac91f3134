package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// A limitError is about text that may be valid, but is too costly to read.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errTooDeep       = limitError(fmt.Sprintf("nesting is deeper than the limit of %d levels", limits.Nesting))
	errTooManyItems  = limitError(fmt.Sprintf("the document has more than the limit of %d lines and commas", limits.DocumentItems))
	errAliasBytes    = limitError(fmt.Sprintf("aliases expand past the limit of %d MiB a file", limits.AliasBytes>>20))
	errAliasFactor   = limitError(fmt.Sprintf("aliases expand past the limit of %d times the file's size", limits.AliasFactor))
	errMostlyAliases = limitError("aliases make up nearly all of the document, which is past the limit of kubectl's parser")
)

// checkItems bounds a document's keys and items before any is decoded.
func checkItems(text string) error {
	if len(text) > limits.DocumentItems && strings.Count(text, "\n")+strings.Count(text, ",") > limits.DocumentItems {
		return errTooManyItems
	}
	return nil
}

// isDeeper reports whether maps and lists are nested in more than so many levels.
func isDeeper(value any, levels int) bool {
	deeper := func(item any) bool { return isDeeper(item, levels-1) }
	switch value := value.(type) {
	case []any:
		return levels < 0 || slices.ContainsFunc(value, deeper)
	case map[string]any:
		return levels < 0 || anyValue(value, deeper)
	case map[any]any:
		return levels < 0 || anyValue(value, deeper)
	}
	return levels < 0
}

func anyValue[K comparable](fields map[K]any, test func(any) bool) bool {
	for _, value := range fields {
		if test(value) {
			return true
		}
	}
	return false
}

// An aliasBudget is what aliases may still add to a file's documents. It depends
// on that file alone, so no verdict hangs on which others were read first.
type aliasBudget struct {
	left     int
	exceeded limitError
}

func newAliasBudget(file *File) *aliasBudget {
	if bytes := limits.FreeAliasBytes + limits.AliasFactor*len(file.Text); bytes < limits.AliasBytes {
		return &aliasBudget{bytes, errAliasFactor}
	}
	return &aliasBudget{limits.AliasBytes, errAliasBytes}
}

var anchorMark = regexp.MustCompile(`&[\w-]`)

// spend measures a document's aliases without expanding them. One that does not
// fit costs nothing, so the rest of the file is still read.
func (b *aliasBudget) spend(text []byte) error {
	var root yamlv3.Node
	if !slices.Contains(text, '*') || !anchorMark.Match(text) || yamlv3.Unmarshal(text, &root) != nil {
		return nil //nolint:nilerr // kubectl's parser words the fault
	}
	sizes := aliasSizes{anchored: map[*yamlv3.Node]int{}}
	if sizes.measure(&root); sizes.added > b.left {
		return b.exceeded
	}
	b.left -= sizes.added
	return nil
}

type aliasSizes struct {
	anchored map[*yamlv3.Node]int
	added    int
}

// nodeBytes is what a key or value counts for, besides its text.
const nodeBytes = 4

// measure returns a node's expanded size. It stops counting where no budget reaches.
func (s *aliasSizes) measure(n *yamlv3.Node) int {
	const most = limits.AliasBytes + 1
	if n.Kind == yamlv3.AliasNode {
		s.added = min(s.added+s.anchored[n.Alias], most)
		return s.anchored[n.Alias]
	}
	size := nodeBytes + len(n.Value)
	for _, child := range n.Content {
		size = min(size+s.measure(child), most)
	}
	if n.Anchor != "" {
		s.anchored[n] = size
	}
	return size
}
