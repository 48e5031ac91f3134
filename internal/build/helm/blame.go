package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// blame decides who must change a field. It is not told what the fault is, so it
// goes by who wrote the text, and by the type that Kubernetes wants there.
func (m *manifest) blame(path source.Path, part source.Part) blame {
	value, _ := path.Lookup(m.Data)
	key := m.Document.Locate(path, source.Key).Span
	// A finding on the key of a known map or list is about what it lacks.
	aboutContent := part == source.Value || path.Key() == "" || m.isKnownField(path) && (value == nil || source.IsCollection(value))
	if !aboutContent {
		b := m.blameKey(path, key)
		// With no type to go by, a key that is named after its value is taken to be right.
		if b.writer.Action == nil && m.typeAt(path.Parent()) == nil && source.IsCollection(value) {
			if content, found := m.blameCollection(path, value); found && content.value.Key() == path.Key() {
				return m.excuseGaps(content, path)
			}
		}
		return b
	}
	if source.IsEmpty(value) || !source.IsCollection(value) {
		return m.blameScalar(path, value, key)
	}
	b, found := m.blameCollection(path, value)
	if inner, isSwallowed := m.swallowedKey(path, value); !found && isSwallowed {
		return m.blameKey(inner, m.Document.Locate(inner, source.Key).Span)
	} else if !found {
		b = m.blameKey(path, key)
	}
	if m.lacksInstallersItems(path) {
		b.trust = source.Unknown
	}
	if part == source.Key {
		return m.excuseGaps(b, path)
	}
	return b
}

func (m *manifest) blameKey(path source.Path, key source.Span) blame {
	writers := visible(m.writers(key))
	if len(writers) == 0 {
		return blame{}
	}
	if action := m.misindenter(writers[0], path, key); action != nil {
		return blame{writer: asWriter(action)}
	}
	b := blame{writer: writers[0], part: source.Key}
	if at := slices.IndexFunc(writers, isAction); at >= 0 {
		b.writer = writers[at]
	} else if len(writers) == 1 {
		return b
	}
	b.trust = source.Derived
	if found, isFound := m.findKey(readsOf(writers), path); isFound {
		b.value, b.onValue, b.trust = found, true, trustIn(writers)
		return b
	}
	if copied, isCopied := m.blameCopiedText(b.writer); isCopied {
		return copied
	}
	// The key may be a value itself, as in {{ .name }}: {{ .value }}.
	if found, isFound := m.findScalar(readsOf(writers), nil, path.Key(), path.Key()); isFound {
		b.value, b.part, b.onValue = found, source.Value, true
	}
	return m.blameReworked(b, path, source.Key)
}

// blameCollection finds a map or list that arrives whole from the values.
func (m *manifest) blameCollection(path source.Path, value any) (blame, bool) {
	first := path.Child(0)
	if fields, isMap := value.(map[string]any); isMap && len(fields) > 0 {
		first = path.Child(slices.Min(slices.Collect(maps.Keys(fields))))
	}
	writers := visible(m.writers(m.Document.Locate(first, source.Key).Span))
	found, isFound := m.findCollection(readsOf(writers), path, value)
	if !isFound && len(writers) > 0 {
		b := m.blameReworked(blame{writer: writers[0]}, path, source.Value)
		return b, b.onValue
	} else if !isFound {
		return blame{}, false
	}
	return blame{writer: writers[0], value: found, onValue: true, trust: trustIn(writers)}, true
}

// excuseGaps lowers the trust in a finding on what a map or list lacks, where
// values that are not at hand may fill it.
func (m *manifest) excuseGaps(b blame, path source.Path) blame {
	r := m.render
	if b.onValue && r.Incomplete && !slices.ContainsFunc(b.value, isIndex) {
		b.trust = source.Unknown
	}
	for _, writer := range m.writers(m.content(path)) {
		for _, read := range ownReads(writer) {
			// Most blocks are off because their value is empty, and are meant to be.
			inDoubt := r.Incomplete || r.mayComeFromAbsent(read.Path) || r.isAwaited(read.Path)
			if writer.Text == "" && (inDoubt && r.mayBeSupplied(read.Path) || r.isUnknown(read.Path)) {
				b.trust = source.Unknown
			}
		}
	}
	return b
}

// blameScalar also takes null, and maps and lists that are empty.
func (m *manifest) blameScalar(path source.Path, value any, key source.Span) blame {
	content := m.content(path)
	all := m.writers(content)
	writers := visible(all)
	if b, isHole := m.blameHole(all, value); isHole {
		return b
	}
	if len(writers) == 0 {
		return m.blameKey(path, key)
	}
	if !slices.ContainsFunc(writers, isAction) {
		return m.blameLiteral(path, writers)
	}

	reads, text := readsOf(writers), strings.Trim(strings.TrimSpace(content.Text()), `"'`)
	b := blame{writer: writers[slices.IndexFunc(writers, isAction)], trust: source.Derived}
	if found, isFound := m.findScalar(reads, path, value, text); isFound {
		b.value, b.onValue = found, !m.isMangled(path, m.render.value(found), value, b.writer)
		if b.onValue {
			b.trust = trustIn(writers)
		}
		// A word can be respelt at its source. Whether a number is quoted is the template's doing.
		if b.onValue && len(writers) == 1 && b.writer.Site.InFile() && b.writer.Site.Copies() && isWord(text) {
			b.trust = source.Exact
		}
	} else if copied, isCopied := m.blameCopiedText(b.writer); isCopied {
		return copied
	} else {
		b = m.blameParts(path, fmt.Sprint(value), writers)
	}
	b = m.blameReworked(b, path, source.Value)
	if !b.onValue && b.writer.Inline != nil && !m.fits(path, value) {
		b.writer = asWriter(b.writer.Inline) // where the quotes belong
	}
	return b
}

func (m *manifest) blameLiteral(path source.Path, writers []templates.Segment) blame {
	token := m.Document.Locate(path, source.Value).Span
	if own := visible(m.writers(token)); len(own) == 1 && len(writers) == 1 {
		return blame{writer: own[0]}
	}
	return blame{writer: writers[0], trust: source.Derived}
}

// hole matches what is left of a name or address when a part of it is empty.
var hole = regexp.MustCompile(`^$|^[-.:/]|[-.:/]$|--|\.\.|<nil>|^0$|^Og==$`)

// blameHole explains a field that is empty, wholly or in part, by an empty value.
func (m *manifest) blameHole(writers []templates.Segment, value any) (blame, bool) {
	if !source.IsEmpty(value) && !hole.MatchString(fmt.Sprint(value)) {
		return blame{}, false
	}
	r := m.render
	var first blame
	for _, writer := range writers {
		// The blocks after a field's text belong to the next field.
		if writer.IsBlock() && value != nil {
			continue
		}
		reads := ownReads(writer)
		gaveAll := source.IsEmpty(value) || writer.Text == "" || writer.Text == "0" || strings.Contains(writer.Text, "<nil>")
		if gaveAll && writer.Action.AsksCluster() && !writer.IsBlock() {
			return blame{writer: writer, trust: source.Unknown}, true
		}
		for _, read := range reads {
			if !source.IsEmpty(r.value(read.Path)) || !gaveAll && !hole.MatchString(writer.Text) {
				continue
			}
			w, isSet := r.writer(read.Path)
			b := blame{writer: writer, value: read.Path, onValue: isSet, trust: source.Derived}
			if r.mayBeSupplied(read.Path) && !r.isSwitchedOnByLayer(writer, read.Path) {
				b.trust = source.Unknown
				return b, true
			}
			if gaveAll && !writer.IsBlock() && (first.value == nil || isSet && w.chart == nil) {
				first = b
			}
		}
	}
	if source.IsCollection(value) || first.value == nil {
		return blame{}, false
	}
	return first, true
}

// isSwitchedOnByLayer reports whether a values file of the chart's own turns on
// the block that needs a value, and so ought to give that value too.
func (r *Render) isSwitchedOnByLayer(writer templates.Segment, needed source.Path) bool {
	if r.Incomplete || r.mayComeFromAbsent(needed) || r.Release.own.needsParent || r.awaitsInstaller() {
		return false
	}
	return slices.ContainsFunc(conditions(writer.Guard), func(path source.Path) bool {
		w, isSet := r.writer(path)
		return isSet && w.chart == nil && r.value(path) == true
	})
}

// unusual matches the characters that most names and labels may not hold.
var unusual = regexp.MustCompile(`[^a-z0-9."'-]`)

// blameParts picks among the writers of a scalar that is no single value: an
// unknown value, then whoever wrote an unusual character, then an override.
func (m *manifest) blameParts(path source.Path, text string, writers []templates.Segment) blame {
	r := m.render
	best, bestRank := blame{writer: writers[slices.IndexFunc(writers, isAction)], trust: source.Derived}, 0
	consider := func(b blame, rank int) {
		if b.trust = source.Derived; rank > bestRank {
			best, bestRank = b, rank
		}
	}
	for _, writer := range writers {
		if writer.Action == nil && unusual.MatchString(writer.Text) {
			consider(blame{writer: writer}, 3)
		}
		if key, isKey := m.findPrintedKey(writer); isKey {
			rank := 2
			if unusual.MatchString(key.Key()) {
				rank = 5
			}
			consider(blame{writer: writer, value: key, part: source.Key, onValue: true}, rank)
		}
		for _, read := range m.contributors(writer, path, text) {
			b, part := blame{writer: writer, value: read, onValue: true}, fmt.Sprint(r.value(read))
			_, isOverride := r.overridden(read)
			isCopied := strings.Contains(text, part[:min(len(part), 30)]) || strings.EqualFold(text, part)
			switch {
			case r.isUnknown(read):
				consider(b, 6)
			case isCopied && unusual.MatchString(part) && isOverride:
				consider(b, 5)
			case isCopied && unusual.MatchString(part):
				consider(b, 4)
			case isOverride:
				consider(b, 2)
			default:
				// A default that a function turned into something else was not the fault.
				b.onValue = isCopied && len(part) > len(text)/2 || text == "0" || strings.Contains(part, "{{")
				consider(b, 1)
			}
		}
	}
	return best
}

// isMangled reports whether a value was right until the template wrote it with
// or without quotes.
func (m *manifest) isMangled(path source.Path, original, rendered any, writer templates.Segment) bool {
	if kindOf(original) != kindOf(rendered) {
		return m.typeAt(path) == nil || m.fits(path, original) && !m.fits(path, rendered)
	}
	// Quoting the value would not help where the template prints it bare.
	parent := m.typeAt(path.Parent())
	isFreeText := path.Key() == "value" || parent != nil && (parent.Shape == api.Map || parent.Shape == api.List)
	return isFreeText && !source.IsCollection(rendered) && !m.fits(path, rendered) && !writer.Site.Calls(serialisers...)
}

var serialisers = []string{"toYaml", "mustToYaml", "toYamlPretty", "toJson", "mustToJson"}

// trustIn is Exact for a value that nothing touched on its way but toYaml.
func trustIn(writers []templates.Segment) source.Trust {
	if len(writers) == 1 && writers[0].Site.Calls(serialisers...) && writers[0].Site.InFile() {
		return source.Exact
	}
	return source.Derived
}

var word = regexp.MustCompile(`^[A-Za-z]+$`)

func isWord(text string) bool {
	return word.MatchString(text) && !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
}

func isAction(writer templates.Segment) bool { return writer.Action != nil }

func isIndex(step any) bool {
	_, isIndex := step.(int)
	return isIndex
}

// visible keeps the writers of some text.
func visible(writers []templates.Segment) []templates.Segment {
	return slices.DeleteFunc(slices.Clone(writers), func(writer templates.Segment) bool { return writer.Text == "" })
}

func ownReads(writer templates.Segment) []templates.Read {
	if writer.Action == nil {
		return nil
	}
	return writer.Action.Reads()
}

func readsOf(writers []templates.Segment) []templates.Read {
	var reads []templates.Read
	for _, writer := range writers {
		if writer.Action != nil {
			reads = append(reads, writer.Action.AllReads()...)
		}
	}
	return reads
}

// conditions lists what the blocks around an action test, innermost first.
func conditions(guard *templates.Action) []source.Path {
	var paths []source.Path
	for ; guard != nil; guard = guard.Guard {
		if asWriter(guard).IsBlock() {
			paths = append(paths, pathsOf(guard.AllReads())...)
		}
	}
	return paths
}

func pathsOf(reads []templates.Read) []source.Path {
	paths := make([]source.Path, len(reads))
	for i, read := range reads {
		paths[i] = read.Path
	}
	return paths
}
