package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// IsField reports whether the whole value at a path of an object, or of a chart's
// values, is secret: it is in a Secret's data, or is named like a password. The
// field need not be there.
func IsField(data any, path source.Path) bool {
	value := data
	for i := range path {
		if inSecret(value, path[i:]) {
			return true
		}
		value, _ = path[i : i+1].Lookup(value)
	}
	return isLiteral(value) && isNamed(data, path)
}

// inSecret reports whether data is a Secret and the path leads to its values.
// Annotations count because kubectl copies the whole Secret into one.
func inSecret(data any, path source.Path) bool {
	if !strings.EqualFold(source.Get[string](data, "kind"), "Secret") {
		return false
	}
	// A reference to a Secret also has a kind, but no metadata.
	if source.Get[any](data, "metadata") == nil && source.Get[any](data, "apiVersion") == nil || source.Get[any](data, "name") != nil {
		return path[0] == "data" || path[0] == "stringData"
	}
	switch path[0] {
	case "metadata":
		return len(path) > 2 && path[1] == "annotations" && strings.HasSuffix(path[:3].Key(), "/last-applied-configuration")
	case "apiVersion", "kind", "type", "immutable":
		return false
	}
	return true
}

// remoteRef is the field beside which a secretKey only names a key, as in an ExternalSecret.
const remoteRef = "remoteRef"

// isNamed reports whether a field is named like a secret, by its key or by what is beside it.
func isNamed(data any, path source.Path) bool {
	if len(path) == 0 {
		return false
	}
	if index, isItem := path[len(path)-1].(int); isItem {
		list, _ := path.Parent().Lookup(data)
		followsFlag := isFlag(source.Get[string](list, index-1)) && !strings.HasPrefix(source.Get[string](list, index), "--")
		return followsFlag || isNamed(data, path.Parent())
	}
	if isValueKey(path.Key()) {
		return IsName(source.Get[string](data, path.Parent().Child("name")...)) || isNamed(data, path.Parent())
	}
	if path.Key() == "secretKey" && source.Get[any](data, path.Parent().Child(remoteRef)...) != nil {
		return false
	}
	return IsName(path.Key()) || path.Key() == "auth" && isLogin(source.Get[string](data, path...))
}

// isLiteral leaves out what a secret's name may hold besides one: a reference or a switch.
func isLiteral(value any) bool {
	_, isSwitch := value.(bool)
	return !isSwitch && !source.IsCollection(value)
}

// Mask returns a copy of an object's data, or of a chart's values, with Stars in
// place of each secret value, and of the secret parts of other text, such as the
// password in a URL or in a configuration file.
func Mask[T any](data T) T {
	copied, _ := mask(data, data, nil, func(path source.Path, value any) any {
		if IsField(data, path) {
			return Stars
		}
		if text, isText := value.(string); isText {
			return masked(text, inString(text))
		}
		return value
	}).(T)
	return copied
}

func mask(root, value any, path source.Path, scalar func(source.Path, any) any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			item := value[key]
			name := masked(key, inKey(root, path.Child(key)))
			for _, taken := fields[name]; taken; _, taken = fields[name] {
				name += "*"
			}
			fields[name] = mask(root, item, path.Child(key), scalar)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mask(root, item, path.Child(i), scalar)
		}
		return items
	}
	if source.IsEmpty(value) {
		return value
	}
	return scalar(path, value)
}

// inKey finds a value that a slip has made part of its key, as in "password:hunter2".
func inKey(root any, path source.Path) []extent {
	key := path.Key()
	if key == "" {
		return nil
	}
	value, _ := path.Lookup(root)
	// A value in braces is a map of one key, which is no field's name.
	if value == nil && len(path) > 1 && !isWord(strings.ToLower(key)) && len(source.Get[map[string]any](root, path.Parent()...)) == 1 &&
		(isNamed(root, path.Parent()) || len(path) > 2 && inSecret(root, path)) {
		return []extent{{0, len(key)}}
	}
	cut := strings.IndexAny(key, ":= \t")
	if cut < 0 {
		return nil
	}
	// A key with a space in it and a value of its own is only a bad key.
	if IsField(root, path.Parent().Child(key[:cut])) && (source.IsEmpty(value) || IsName(key[:cut]) || strings.ContainsAny(key, ":=")) {
		return []extent{{len(key) - len(strings.TrimLeft(key[cut:], ":= \t")), len(key)}}
	}
	return inString(key)
}

// inString finds the secrets in a value that is itself a file, a command or a URL.
func inString(text string) []extent {
	if !strings.ContainsAny(text, ":=<\n") && !strings.Contains(text, "--") && !hasScheme(text) {
		return nil
	}
	return scan(text).values
}
