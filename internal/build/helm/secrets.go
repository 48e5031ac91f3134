package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// IsSensitive reports whether the value at a path must not be printed: it is
// under a key such as password, is from a sensitive layer, or reaches a Secret.
func (r *Render) IsSensitive(path source.Path) bool {
	if secret.IsField(r.Values, path) && !source.IsEmpty(r.value(path)) {
		return true
	}
	if w, isSet := r.writer(path); isSet && w.layer.Sensitive {
		return true
	}
	return slices.ContainsFunc(r.secrets(), path.HasPrefix)
}

// findSecrets lists the values that are written into the data of a Secret.
func (r *Render) findSecrets() []source.Path {
	var paths []source.Path
	traced := map[*source.File]bool{}
	for _, m := range r.manifests {
		if m.Err == nil && source.Get[string](m.Data, "kind") != "Secret" || m.Err != nil && !strings.Contains(m.Text(), "kind: Secret") {
			continue
		}
		traced[m.template.File] = true
		for _, writer := range m.secretWriters() {
			if writer.Action == nil || writer.IsBlock() {
				continue
			}
			for _, read := range writer.Action.AllReads() {
				if len(read.Path) > len(r.Chart.owner(read.Path).Path) {
					paths = append(paths, read.Path)
				}
			}
		}
	}
	for chart := range r.Chart.enabled() {
		for _, template := range chart.Templates {
			if !traced[template.File] {
				paths = append(paths, namedInSecrets(template.File.Text, chart.Path)...)
			}
		}
	}
	return paths
}

var (
	secretData   = regexp.MustCompile(`(?ms)^(?:data|stringData):.*`)
	printedValue = regexp.MustCompile(`\{\{-?\s*(if\b|else\b)?[^}]*?\.Values((?:\.\w+)+)`)
)

// namedInSecrets goes by the text of a template that fails or is switched off,
// and so leaves no Secret to trace.
func namedInSecrets(template string, chart source.Path) []source.Path {
	var paths []source.Path
	for document := range strings.SplitSeq(template, "\n---") {
		if !strings.Contains(document, "kind: Secret\n") {
			continue
		}
		for _, action := range printedValue.FindAllStringSubmatch(secretData.FindString(document), -1) {
			if isCondition := action[1] != ""; !isCondition {
				paths = append(paths, chart.Child(dottedPath(action[2])...))
			}
		}
	}
	return paths
}

func (m *manifest) secretWriters() []templates.Segment {
	if m.Err != nil {
		return m.writers(m.File.Span(m.Start, m.End))
	}
	var writers []templates.Segment
	for _, key := range []string{"data", "stringData"} {
		if m.Fields()[key] != nil {
			writers = append(writers, m.writers(m.content(source.Path{key}))...)
		}
	}
	return writers
}

// guardOrigins makes the origins of all values mark what is sensitive, and
// gives a --set expression the trust that it deserves.
func (r *Render) guardOrigins() {
	for i := range r.Layers {
		r.guardOrigin(&r.Layers[i], nil)
	}
	for queue := []*Chart{r.Chart}; len(queue) > 0; queue = append(queue[1:], queue[0].Subcharts...) {
		if !queue[0].Absent {
			r.guardOrigin(&queue[0].Defaults, queue[0].Path)
		}
	}
}

func (r *Render) guardOrigin(layer *Layer, prefix source.Path) {
	inner := layer.Origin
	layer.Origin = source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		location := inner.Locate(path, part)
		location.Secret = location.Secret || layer.Sensitive || r.IsSensitive(prefix.Child(path...))
		if layer.Set == nil {
			return location
		}
		// The name builds every map and list on the way to the value.
		if value, _ := path.Lookup(layer.Values); layer.Set.Name != nil && (part == source.Key || source.IsCollection(value)) {
			location = layer.Set.Name.Locate(nil, source.Value)
		}
		return location.AtMost(source.Derived)
	})
}

// Secrets implements model.SecretHolder with the sensitive values, whether or not
// they were rendered, and those that a later layer overrides.
func (r *Render) Secrets() secret.Known {
	known := secret.Known{MayHold: r.setsSecretKey()}
	add := func(layer Layer, prefix source.Path) {
		source.Walk(layer.Values, nil, func(path source.Path, data any) {
			if data == nil && layer.Sensitive {
				// A value in braces is read as a key.
				known.Values = append(known.Values, secret.Value{Data: path.Key(), Incidental: true})
			}
			if source.IsCollection(data) || source.IsEmpty(data) {
				return
			}
			isPlain := secret.IsField(layer.Values, path) || layer.Sensitive && layer.Set != nil
			if isPlain || layer.Sensitive || slices.ContainsFunc(r.secrets(), prefix.Child(path...).HasPrefix) {
				known.Values = append(known.Values, secret.Value{Data: data, Origin: source.Below(layer.Origin, path...), Incidental: !isPlain})
			}
		})
	}
	for _, layer := range r.Layers {
		if add(layer, nil); layer.Sensitive {
			for _, document := range layer.Documents {
				known.Spans = append(known.Spans, document.File.Span(document.Start, document.End))
			}
		}
	}
	for chart := range r.Chart.enabled() {
		add(chart.Defaults, chart.Path)
	}
	return known
}

var keyOnLine = regexp.MustCompile(`([\w-]+)["']?\s*:\s*[^\s{]`)

// setsSecretKey tells the lines of values with a key that is spelt like, or nearly
// like, one whose value reaches a Secret. A misspelt key holds the real value.
func (r *Render) setsSecretKey() func(line source.Span) bool {
	keys := []string{"password"}
	for _, path := range r.secrets() {
		keys = append(keys, path.Key())
	}
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	isTemplate := map[*source.File]bool{}
	for chart := range r.Chart.enabled() {
		for _, template := range chart.Templates {
			isTemplate[template.File] = true
		}
	}
	return func(line source.Span) bool {
		if isTemplate[line.File] || strings.HasSuffix(line.File.Path, ".schema.json") {
			return false
		}
		return slices.ContainsFunc(keyOnLine.FindAllStringSubmatch(line.Text(), -1), func(written []string) bool {
			_, isNear := suggest.Nearest(written[1], keys)
			return isNear || slices.Contains(keys, written[1])
		})
	}
}
