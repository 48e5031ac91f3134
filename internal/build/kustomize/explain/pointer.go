package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// lostPointer explains an operation whose path leaves one of its objects. before
// holds those as the operation finds them, and may be nil. It returns a zero
// finding where that says no more than kustomize's error.
func lostPointer(s *ledger.Outcome, before []map[string]any) (finding model.Finding) {
	op, path := s.Operation.Text("op"), s.Operation.Text("path")
	written, parts := strings.Split(path, "/"), steps.Pointer(path)
	for _, object := range before {
		depth, holder := follow(object, parts)
		isLast := depth == len(parts)-1
		if depth == len(parts) || isLast && op == "add" {
			continue
		}
		var cause, help string
		switch holder := holder.(type) {
		case []any:
			cause = fmt.Sprintf("the list %s has no item %s", strings.Join(written[:depth+1], "/"), written[depth+1])
			help = fmt.Sprintf("items are numbered from 0, and the list has %d", len(holder))
			if i := slices.IndexFunc(holder, func(item any) bool { return steps.TextAt(item, "name") == parts[depth] }); i >= 0 {
				help = fmt.Sprintf("a JSON patch picks an item by its number, which for this one is %d", i)
			}
		case map[string]any:
			cause = "the object has no " + strings.Join(written[:depth+2], "/")
			if match, found := suggest.Nearest(parts[depth], steps.SortedKeys(holder)); found {
				cause += fmt.Sprintf("; did you mean %q?", match.Name)
			} else if isLast {
				return finding
			} else if op == "add" {
				help = addParentFirst
			}
		default:
			return finding
		}
		finding = s.Operation.Child("path").Finding(steps.RuleBuild, "the JSON patch cannot %s %s: %s", op, path, cause)
		finding.Help = help
		return finding
	}
	return finding
}

const addParentFirst = `add the parent first; write a "/" inside a key as "~1"`

// follow returns how many parts of a pointer the data has, and the value there.
func follow(data any, parts []string) (depth int, reached any) {
	for depth, part := range parts {
		fields, _ := data.(map[string]any)
		items, _ := data.([]any)
		if field, has := fields[part]; has {
			data = field
		} else if index, err := strconv.Atoi(part); err == nil && index >= 0 && index < len(items) {
			data = items[index]
		} else {
			return depth, data
		}
	}
	return len(parts), data
}
