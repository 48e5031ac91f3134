package explain

import (
	"fmt"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

const retainKeys = "$retainKeys"

// LeftDirective rewords the fault of a merge directive that is misspelt or is still
// there after the patches, which elsewhere may be a placeholder or part of a patch.
func LeftDirective(object *model.Object, fault Fault, patched bool) Fault {
	if fault.Class != Unknowable || fault.Part != source.Key {
		return fault
	}
	// The value tells a misspelt directive from a variable such as $path.
	var meant []string
	switch value, _ := fault.Path.Lookup(object.Data); {
	case source.Get[[]any](value) != nil:
		meant = []string{retainKeys}
	case value == "delete" || value == "replace" || value == "merge":
		meant = []string{model.PatchDirective}
	}
	key := fault.Path.Key()
	if match, _ := suggest.Nearest(key, meant); match.Clear {
		fault.Class, fault.Message, fault.Guess = UnknownField, unknownField(object, fault.Path), match.Name
	} else if patched && (key == model.PatchDirective || key == retainKeys) {
		fault.Class, fault.Message = UnknownField, unknownField(object, fault.Path)
		fault.Help = fmt.Sprintf("kustomize does not act on %s here, and leaves it in the output", key)
	}
	return fault
}
