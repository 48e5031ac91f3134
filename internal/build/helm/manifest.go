package helm

import (
	"slices"
	"strings"
	"sync"

	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A part is one document of a template's output.
type part struct {
	*source.Document
	// lines holds the offset in the output of each of the document's lines.
	lines func() []int
}

// A manifest is a part in one render.
type manifest struct {
	part
	render *Render
	chart  *Chart
	// template wrote it, under the name that Helm knows it by.
	template Template
	name     string
}

// split parses the output of every template but NOTES.txt.
func (r *Render) split(result *templates.Result, parse func(name, output string) []part) []*manifest {
	var manifests []*manifest
	for chart := range r.Chart.enabled() {
		for _, template := range chart.Templates {
			name := chart.FullPath() + "/" + template.Name
			output := result.Output[name]
			if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(output) == "" {
				continue
			}
			for _, p := range parse(name, output) {
				manifests = append(manifests, &manifest{part: p, render: r, chart: chart, template: template, name: name})
			}
		}
	}
	return manifests
}

func (p *parsed) parseKept(_, output string) []part { return p.parse(output) }

func (p *parsed) parse(output string) []part {
	return p.outputs.Get(output, func() []part { return parseOutput(output) })
}

// parseOutput splits as Helm does, whose own function gives no offsets. Unlike
// kubectl it lets a document start on the line of its "---", and drops the
// indentation of its first line.
func parseOutput(output string) []part {
	var parts []part
	top := skipSpace(output, 0)
	for start := top; start < len(output); {
		end := len(output)
		if strings.HasPrefix(output[start:], "---") && (start == top || output[start-1] == '\n') {
			start = skipSpace(output, start+len("---"))
			continue
		} else if next := strings.Index(output[start:], "\n---"); next >= 0 {
			end = start + next + 1
		}
		text, first := output[start:end], start
		lines := sync.OnceValue(func() []int {
			starts := []int{first}
			for line := range strings.Lines(text) {
				starts = append(starts, starts[len(starts)-1]+len(line))
			}
			return starts
		})
		for _, document := range source.ParseYAML(source.NewFile("", []byte(text))) {
			parts = append(parts, part{Document: document, lines: lines})
		}
		start = end
	}
	return parts
}

func skipSpace(text string, from int) int {
	return len(text) - len(strings.TrimLeft(text[from:], " \t\r\n"))
}

// offset turns an offset in the document's file, which has only LF line ends,
// into one in the output.
func (p part) offset(inFile int) int {
	lines := p.lines()
	line := min(p.File.LineAt(inFile), len(lines))
	return min(lines[line-1]+inFile-p.File.LineStart(line), lines[len(lines)-1])
}

// writers returns who wrote a span of the document.
func (m *manifest) writers(span source.Span) []templates.Segment {
	if frame := m.render.result.Frame(m.name); frame != nil {
		return frame.Writers(m.offset(span.Start), m.offset(span.End))
	}
	return nil
}

// content returns the text of a field's value, from the colon or dash to the end
// of its last line.
func (p part) content(path source.Path) source.Span {
	if len(path) == 0 {
		return p.File.Span(p.Start, p.End)
	}
	key, value := p.Locate(path, source.Key).Span, p.Locate(path, source.Value).Span
	start, line := key.Start, key.From().Line
	indent := key.Start - p.File.LineStart(line)
	if path.Key() == "" {
		indent -= len("- ")
	} else if colon := strings.IndexByte(p.File.Text[key.End:], ':'); colon >= 0 {
		start = key.End + colon + 1
	}
	data, _ := path.Lookup(p.Data)
	_, isList := data.([]any)
	end := p.File.LineStart(line) + len(p.File.Line(line))
	if isWritten := value != key || path.Key() == ""; isWritten && !source.IsCollection(data) && value.End < end && !strings.HasPrefix(value.Text(), "|") {
		end = value.End // a comment or the rest of a flow map follows
	}
	for line++; line <= p.File.LineCount() && p.File.LineStart(line) < p.End; line++ {
		text := strings.TrimLeft(p.File.Line(line), " ")
		own := len(p.File.Line(line)) - len(text)
		if text == "" || text[0] == '#' {
			continue
		} else if own < indent || own == indent && (!isList || text[0] != '-') {
			break
		}
		end = p.File.LineStart(line) + len(p.File.Line(line))
	}
	return p.File.Span(start, end)
}

// HookEvents are those that Helm knows. It drops an object that names another. The
// others stay in the unit with their annotation.
var HookEvents = []string{
	release.HookPreInstall.String(), release.HookPostInstall.String(), release.HookPreDelete.String(), release.HookPostDelete.String(),
	release.HookPreUpgrade.String(), release.HookPostUpgrade.String(), release.HookPreRollback.String(), release.HookPostRollback.String(),
	release.HookTest.String(), "test-success",
}

var hookPath = source.Path{"metadata", "annotations", release.HookAnnotation}

// hook reports whether the manifest is a test, and any event that Helm lacks.
func (p part) hook() (isTest bool, unknown *string) {
	events, isHook := source.Get[any](p.Data, hookPath...).(string)
	if !isHook {
		return false, nil
	}
	for event := range strings.SplitSeq(events, ",") {
		event = strings.ToLower(strings.TrimSpace(event))
		if !slices.Contains(HookEvents, event) {
			return false, &event
		}
		isTest = isTest || strings.HasPrefix(event, string(release.HookTest))
	}
	return isTest, nil
}

func (r *Render) objects() []*model.Object {
	var objects []*model.Object
	for _, m := range r.manifests {
		if isTest, unknown := m.hook(); m.Fields() != nil && unknown == nil && (!isTest || !r.Release.SkipTests) {
			objects = append(objects, model.Objects(m.Fields(), m)...)
		}
	}
	return objects
}

// checkManifests reports what is wrong with the output as text.
func (r *Render) checkManifests() []model.Finding {
	var findings []model.Finding
	for _, m := range r.manifests {
		if m.Fields() == nil {
			findings = append(findings, m.syntaxError()...)
			continue
		}
		findings = append(findings, m.repeatedKeys()...)
	}
	return findings
}
