package ledger

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// A field that is copied into itself doubles with each step, and kustomize
// cannot be stopped once it runs. So the ledger counts copies beforehand.

// A copied is a field that holds the text of others, some number of times over.
type copied struct {
	path  []string
	times int
}

// wildcardFields is the number of fields that a "*" is taken to stand for.
const wildcardFields = 4

// timesCopied returns how many copies a field holds, itself included.
func (it *Item) timesCopied(path []string) int {
	times := 1
	for _, c := range it.copies {
		shared := min(len(path), len(c.path))
		if slices.EqualFunc(path[:shared], c.path[:shared], func(a, b string) bool { return a == b || isItem(a) && isItem(b) }) {
			times += c.times
		}
	}
	return times
}

// isItem reports a part of a pointer or field path that picks list items.
func isItem(part string) bool { return strings.Trim(part, "0123456789*-") == "" || part[0] == '[' }

// copyTo records a copy, or drops the step if it is past the limit.
func (s *Outcome) copyTo(it *Item, path []string, times int) {
	if times > limits.Copies {
		s.Runaway, s.Dropped = true, true
		return
	}
	it.copies = append(it.copies, copied{path: path, times: times})
}

func (s *Outcome) countOperation(it *Item) {
	if op := s.Operation.Text("op"); !s.Dropped && (op == "copy" || op == "move") {
		s.copyTo(it, steps.Pointer(s.Operation.Text("path")), it.timesCopied(steps.Pointer(s.Operation.Text("from"))))
	}
}

func (s *Outcome) countReplacement(replacement types.Replacement) {
	if s.Dropped || replacement.Source == nil {
		return
	}
	times := 1
	for _, from := range s.Targets {
		times = max(times, from.timesCopied(steps.FieldPath(replacement.Source.FieldPath)))
	}
	for _, target := range replacement.Targets {
		selected := Replaces(target)
		for _, it := range s.Candidates {
			if !selected(it) {
				continue
			}
			for _, field := range target.FieldPaths {
				if path := steps.FieldPath(field); slices.Contains(path, "*") {
					s.copyTo(it, path, times*wildcardFields)
				} else {
					s.copyTo(it, path, times)
				}
			}
		}
	}
}
