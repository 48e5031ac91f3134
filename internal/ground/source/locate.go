package source

import "strings"

// Locate implements Origin. The layout is parsed on the first call, so a
// document without findings never pays for it.
func (d *Document) Locate(path Path, part Part) Location {
	existing := path.Existing(d.Data)
	trust := d.File.trust()
	if len(existing) < len(path) {
		trust, part = Enclosing, Key
	}
	for {
		for _, layout := range []func() *node{d.primaryLayout, d.fallbackLayout} {
			target, viaAlias := find(layout(), existing, part)
			if span, found := d.span(target); found {
				if viaAlias {
					// Other fields share an anchor's text, so it is not for fixing.
					trust = max(trust, Derived)
				}
				return Location{Span: span, Trust: trust}
			}
		}
		if len(existing) == 0 {
			return Location{Span: d.File.LineSpan(d.File.LineAt(d.Start)), Trust: Enclosing}
		}
		existing, part, trust = existing.Parent(), Key, Enclosing
	}
}

// A Repeat is a key that a later one in the same map overwrites.
type Repeat struct {
	Path        Path
	First, Last Span
}

// RepeatedKeys lists the keys that are written more than once in one map.
func (d *Document) RepeatedKeys() []Repeat {
	if !d.mayRepeatKeys || d.Err != nil || d.fallbackLayout() == nil {
		return nil
	}
	return d.repeatsIn(d.fallbackLayout(), nil)
}

func (d *Document) repeatsIn(n *node, path Path) []Repeat {
	var repeats []Repeat
	seen := map[string]*node{}
	for _, e := range n.entries {
		if earlier := seen[e.name]; earlier != nil && !e.isMerge() {
			first, firstFound := d.span(earlier)
			last, lastFound := d.span(e.key)
			if firstFound && lastFound {
				repeats = append(repeats, Repeat{Path: path.Child(e.name), First: first, Last: last})
			}
		}
		seen[e.name] = e.key
		if e.value.collection {
			repeats = append(repeats, d.repeatsIn(e.value, path.Child(e.name))...)
		}
	}
	for i, item := range n.items {
		if item.collection {
			repeats = append(repeats, d.repeatsIn(item, path.Child(i))...)
		}
	}
	return repeats
}

func (d *Document) primaryLayout() *node {
	d.parsePrimary.Do(func() {
		if root, err := parseWithGoccy(d.Text()); err == nil && root != nil && hasShape(root, d.Data) {
			d.primary = root
		}
	})
	return d.primary
}

func (d *Document) fallbackLayout() *node {
	d.parseFallback.Do(func() { d.fallback = parseWithV3(d.Text()) })
	return d.fallback
}

// hasShape catches the documents that goccy reads differently from kubectl.
func hasShape(n *node, data any) bool {
	if n.target != nil {
		return true // checked where it is anchored
	}
	switch data := data.(type) {
	case map[string]any:
		for name, value := range data {
			if e, found := n.entry(name); !found || !hasShape(e.value, value) {
				return false
			}
		}
		return len(n.keys()) == len(data)
	case []any:
		for i, item := range data {
			if i >= len(n.items) || !hasShape(n.items[i], item) {
				return false
			}
		}
		return len(n.items) == len(data)
	}
	return !n.collection
}

// find returns the scalar that stands for a field, or nil.
func find(n *node, path Path, part Part) (target *node, viaAlias bool) {
	if n == nil {
		return nil, false
	}
	var key *node
	for _, step := range path {
		viaAlias = viaAlias || n.target != nil
		n, key = n.resolved(), nil
		switch step := step.(type) {
		case string:
			e, found := n.entry(step)
			if !found {
				return nil, false
			}
			key, n = e.key, e.value
		case int:
			if step >= len(n.items) {
				return nil, false
			}
			n = n.items[step]
		}
	}
	if key != nil && (part == Key || n.resolved().collection || n.spelling == "") {
		return key, viaAlias
	}
	return n.head(), viaAlias || n.target != nil
}

// span finds a scalar's spelling on its line, nearest to the column that the
// parser gave: goccy's is off after tabs and tags and before trailing spaces.
func (d *Document) span(n *node) (Span, bool) {
	if n == nil || n.spelling == "" {
		return Span{}, false
	}
	start := d.Start // a JSON value can start in the middle of a line
	if n.line > 1 {
		start = d.File.LineStart(d.File.LineAt(d.Start) + n.line - 1)
	}
	number := d.File.LineAt(start)
	line := d.File.Line(number)[start-d.File.LineStart(number):]
	claimed := d.File.skipRunes(start, line, n.column-1)
	at := strings.LastIndex(line[:min(claimed+len(n.spelling), len(line))], n.spelling)
	if after := strings.Index(line[claimed:], n.spelling); after >= 0 && (at < 0 || after < claimed-at) {
		at = claimed + after
	}
	if at < 0 {
		return Span{}, false
	}
	return d.File.Span(start+at, start+at+len(n.spelling)), true
}
