package kustomization

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/trace"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleMergeKey = model.ForAuthors("missing-merge-key")

// unkeyedItems reports the list items that a merge loses because they lack the key
// by which kustomize pairs them.
func unkeyedItems(b *kustomize.Build) []model.Finding {
	var found []model.Finding
	for _, it := range b.Items {
		isMerged := slices.ContainsFunc(it.Touches, func(t ledger.Touch) bool { return t.Patch != nil && t.Object != nil })
		if it.Built == nil || !isMerged || !runner.HasSchema(it.Built.Data) {
			continue
		}
		source.Walk(it.Built.Data, nil, func(path source.Path, value any) {
			if _, isList := value.([]any); !isList {
				return
			}
			for _, lost := range trace.LostItems(it, path) {
				found = append(found, unkeyedItem(it, lost, steps.LastKey(path)))
			}
		})
	}
	return found
}

func unkeyedItem(it *ledger.Item, lost trace.LostItem, list string) model.Finding {
	finding := model.At(lost.At.Origin.Locate(nil, source.Key), ruleMergeKey, fmt.Sprintf("this item of %s has no %q, ", list, lost.Key))
	switch {
	case lost.Key == lost.First:
		finding.Message += "by which kustomize merges the list, so the item is dropped, and others may go with it"
	case lost.Twin != nil:
		finding.Message += fmt.Sprintf("and shares its %q with another item of the patch, so kustomize keeps only that one", lost.First)
		finding.Notes = append(finding.Notes, source.Related{Span: lost.Twin.Locate(nil, source.Key).Span, Message: "is the other item"})
		finding.Help = fmt.Sprintf("give both items a %q", lost.Key)
	default:
		finding.Message += "but the one that it is meant to change has, so kustomize ignores it"
	}
	if lost.InPatch {
		finding.Notes = append(finding.Notes, steps.Related(it.Source(), "is the object that this changes"))
	}
	return finding
}
