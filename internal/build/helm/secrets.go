package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// IsSensitive reports whether the value at a path must not be printed: it is
// under a key such as password, is from a sensitive layer, or reaches a Secret.
func (r *Render) IsSensitive(path source.Path) bool {
	for _, step := range path {
		if key, _ := step.(string); source.NamesSecret(key) {
			return true
		}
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

// guardOrigins makes the origins of all values conceal what is sensitive, and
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
		sensitive := layer.Sensitive || r.IsSensitive(prefix.Child(path...))
		if r.concealSecretKeys(location.Span); sensitive {
			location.Span.Conceal()
			location.Secret = true
		}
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

// concealIfSecret hides a line that sets something like a password, whatever on
// it is at fault.
func concealIfSecret(span source.Span) {
	if !span.IsZero() && source.SetsSecret(span.File.Line(span.From().Line)) {
		span.Conceal()
	}
}

var keyOnLine = regexp.MustCompile(`([\w-]+)["']?\s*:\s*[^\s{]`)

// concealSecretKeys also hides a line with a key that is spelled like, or nearly
// like, one whose value reaches a Secret. A misspelt key holds the real value.
func (r *Render) concealSecretKeys(span source.Span) {
	if concealIfSecret(span); span.IsZero() {
		return
	}
	keys := []string{"password"}
	for _, path := range r.secrets() {
		keys = append(keys, path.Key())
	}
	for _, written := range keyOnLine.FindAllStringSubmatch(span.File.Line(span.From().Line), -1) {
		if _, isNear := suggest.Nearest(written[1], keys); isNear || slices.Contains(keys, written[1]) {
			span.Conceal()
		}
	}
}

// redact removes the sensitive values among those at the paths from a message
// that a template composed.
func (r *Render) redact(message string, paths []source.Path) string {
	var secrets []string
	for _, path := range paths {
		path = path.Existing(r.Values)
		source.Walk(r.value(path), path, func(path source.Path, value any) {
			if text := fmt.Sprint(value); !source.IsCollection(value) && !source.IsEmpty(value) && strings.Contains(message, text) && r.IsSensitive(path) {
				secrets = append(secrets, text)
			}
		})
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, "***")
	}
	return message
}
