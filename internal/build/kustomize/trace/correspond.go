package trace

import (
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// correspond returns the path in written data of a field of built data. Patches
// add, drop and reorder list items, so items are paired by what they hold.
// isWhole says whether the written list at a built path is all of the list.
func correspond(built, written any, path source.Path, isWhole func(list source.Path) bool) (source.Path, bool) {
	found := make(source.Path, len(path))
	for depth, part := range path {
		switch part := part.(type) {
		case string:
			fields, _ := written.(map[string]any)
			value, has := fields[part]
			if !has {
				return nil, false
			}
			found[depth], built, written = part, source.Get[map[string]any](built)[part], value
		case int:
			builtItems, items := source.Get[[]any](built), source.Get[[]any](written)
			j, paired := Pair(builtItems, part, items, isWhole(path[:depth]))
			if !paired {
				return nil, false
			}
			found[depth], built, written = j, builtItems[part], items[j]
		}
	}
	return found, true
}

// Pair returns the written item that became built[i]: the one most like it,
// unless that is more like another.
func Pair(built []any, i int, written []any, isWhole bool) (int, bool) {
	inPlace := isWhole && len(built) == len(written)
	if inPlace && reflect.DeepEqual(built[i], written[i]) {
		return i, true
	}
	isTaken := func(j, score int) bool {
		return slices.ContainsFunc(built, func(other any) bool { return likeness(other, written[j]) > score })
	}
	best, bestScore := -1, 0
	for j := range written {
		if score := likeness(built[i], written[j]); (score > bestScore || score > 0 && score == bestScore && j == i) && !isTaken(j, score) {
			best, bestScore = j, score
		}
	}
	// A transformer may have rewritten all that the item holds.
	if best < 0 && inPlace && !isTaken(i, 0) {
		return i, true
	}
	return best, best >= 0
}

// identityWeights favour the keys by which Kubernetes tells list items apart.
var identityWeights = map[string]int{"mountPath": 2000, "devicePath": 2000, "containerPort": 2000, "port": 2000, "name": 1000}

// likeness counts what two values have in common.
func likeness(built, written any) int {
	score := 0
	switch written := written.(type) {
	case map[string]any:
		fields, isMap := built.(map[string]any)
		if isMap && len(written) == 0 && len(fields) == 0 {
			return 1
		}
		for key, value := range written {
			if other, has := fields[key]; has && source.IsCollection(value) {
				score += min(likeness(other, value), 100)
			} else if has && other == value {
				score += 1 + identityWeights[key]
			}
		}
	case []any:
		items := source.Get[[]any](built)
		for i, item := range written[:min(len(written), len(items))] {
			score += likeness(items[i], item)
		}
	default:
		if built == written {
			return 1
		}
	}
	return score
}
