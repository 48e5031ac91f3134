package source

import (
	"fmt"
	"strings"
	"sync"

	yamlv2 "go.yaml.in/yaml/v2"
)

// A node is the layout of a piece of YAML. It carries no meaning of its own:
// that comes from decode.
type node struct {
	// line and column are 1-based within the document; column counts code
	// points and may be a little off, so span checks it against spelling.
	line, column int
	// spelling is the first line of a scalar or alias as written.
	spelling string

	entries []entry // of a map
	items   []*node // of a list
	target  *node   // of an alias

	collection bool
	indexKeys  sync.Once
	byKey      map[string]entry
}

type entry struct {
	name       string
	key, value *node
}

func (e entry) isMerge() bool { return e.key.spelling == "<<" }

// resolved follows an alias to its anchor.
func (n *node) resolved() *node {
	if n.target != nil {
		return n.target
	}
	return n
}

// entry returns the entry that decides a key. As in kubectl, later entries
// overwrite earlier ones, a merge acts where it stands, and the first map in a
// list of merges wins.
func (n *node) entry(name string) (entry, bool) {
	found, ok := n.keys()[name]
	return found, ok
}

func (n *node) keys() map[string]entry {
	n.indexKeys.Do(func() {
		n.byKey = make(map[string]entry, len(n.entries))
		for _, e := range n.entries {
			if !e.isMerge() {
				n.byKey[e.name] = e
				continue
			}
			merged := e.value.resolved().items
			if merged == nil {
				merged = []*node{e.value}
			}
			for i := len(merged) - 1; i >= 0; i-- {
				for name, inherited := range merged[i].resolved().keys() {
					n.byKey[name] = inherited
				}
			}
		}
	})
	return n.byKey
}

// head returns the first scalar of a node, which stands for all of it.
func (n *node) head() *node {
	switch {
	case len(n.entries) > 0:
		return n.entries[0].key
	case len(n.items) > 0:
		return n.items[0].head()
	}
	return n
}

// keyName returns the name that a key has in the decoded data, where an
// unquoted on is "true" and 0644 is "420".
func keyName(key *node, text string) string {
	mayBeTyped := text != "" && (len(text) <= len("false") && strings.ContainsAny(text[:1], "yYnNtTfFoO") || strings.ContainsAny(text[:1], "+-.0123456789"))
	if key.spelling != text || !mayBeTyped {
		return text
	}
	var typed any
	if yamlv2.Unmarshal([]byte(text), &typed) != nil {
		return text
	}
	switch typed := typed.(type) {
	case bool, int, int64:
		return fmt.Sprint(typed)
	case float64:
		return fmt.Sprint(float32(typed))
	}
	return text
}
