// Package templates runs a chart's templates in Helm's engine, within limits
// and with the same output every time, and can record who wrote that output.
//
// The engine has no hooks but its functions, so each template is parsed once and
// written out again with calls to ours in between. They print nothing: markers
// in the text would change every checksum that a chart takes of it.
package templates

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Set holds the templates that run together. Once they are all parsed it is
// safe for concurrent use.
type Set struct {
	sites []*Site
	// defined holds the names of the defines.
	defined []string
	// bodies holds the first define of each name: a parent's wins over its subcharts'.
	bodies map[string]*Site
	// apis holds the constants that may name an API, and asksAPIs says that some
	// action looks at those of the cluster.
	apis     []string
	asksAPIs bool
	// unprunable is set once a branch that was left out has been needed.
	unprunable atomic.Bool
	// needsEveryBody is the same for a body that was left out.
	needsEveryBody atomic.Bool
}

// A Program is one parsed template file.
type Program struct {
	// bodies are the file's own text and its defines.
	bodies []*body
	// sites are all that are in the file.
	sites []*Site
}

// A ParseError says why a template does not parse.
type ParseError struct {
	Span      source.Span
	Message   string
	OverLimit bool
}

func (e *ParseError) Error() string { return e.Message }

// rootName names a file's own body. No define can clash with it by accident.
const rootName = "\x00"

// Parse adds a template file to the set.
func (s *Set) Parse(file *source.File) (*Program, *ParseError) {
	if strings.Count(file.Text, "{{") > limits.TemplateActions {
		message := fmt.Sprintf("the template has more than the limit of %d actions", limits.TemplateActions)
		return nil, &ParseError{Span: file.LineSpan(1), Message: message, OverLimit: true}
	}
	if s.bodies == nil {
		s.bodies = map[string]*Site{}
	}
	s.asksAPIs = s.asksAPIs || strings.Contains(file.Text, "APIVersions")
	trees := map[string]*parse.Tree{}
	parser := parse.New(rootName)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(file.Text, "", "", trees); err != nil {
		return nil, explainParseError(file, err)
	}
	reader, first := &siteReader{set: s, file: file}, len(s.sites)
	var bodies []*body
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		bodies = append(bodies, reader.body(name, trees[name].Root))
		if name != rootName {
			s.defined = append(s.defined, name)
			s.bodies[name] = cmp.Or(s.bodies[name], bodies[len(bodies)-1].site)
		}
	}
	if reader.failure != nil {
		return nil, reader.failure
	}
	for _, b := range bodies {
		b.guarded, b.branches = emit(b, false)
		b.traced = sync.OnceValue(func() []byte {
			text, _ := emit(b, true)
			return text
		})
	}
	return &Program{bodies: bodies, sites: slices.Clone(s.sites[first:])}, nil
}

// AskedAPIs lists the constants that the templates may look for in .Capabilities.
func (s *Set) AskedAPIs() []string {
	if !s.asksAPIs {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(s.apis)))
}

// FirstCall finds a call of any of some functions. The program may be nil.
func (p *Program) FirstCall(functions []string) (name string, at source.Span, found bool) {
	if p == nil {
		return "", source.Span{}, false
	}
	for _, site := range p.sites {
		for _, name := range site.functions {
			if slices.Contains(functions, name) {
				return name, site.Span, true
			}
		}
	}
	return "", source.Span{}, false
}

// Parses reports whether text is a template.
func Parses(text string) bool {
	_, failure := new(Set).Parse(&source.File{Text: text})
	return failure == nil
}

var (
	parseErrorForm = regexp.MustCompile(`(?s)^template: \x00:(\d+): (.*?)(?: started at \x00:(\d+))?$`)

	parseWords = strings.NewReplacer(
		"unexpected EOF", "an if, with, range or define has no {{ end }}",
		"unexpected {{end}}", "this {{ end }} closes nothing",
		"unexpected {{else}}", "this {{ else }} belongs to no if, with or range",
		"comment ends before closing delimiter", "a comment's */ must be followed at once by }} or -}}",
		"unclosed action", "{{ is never closed by }}",
		"template: multiple definition of template", "the file has two definitions of",
	)
)

func explainParseError(file *source.File, err error) *ParseError {
	parts := parseErrorForm.FindStringSubmatch(err.Error())
	if parts == nil {
		return &ParseError{Span: file.LineSpan(1), Message: err.Error()}
	}
	line, _ := strconv.Atoi(parts[1])
	if started, err := strconv.Atoi(parts[3]); err == nil {
		line = started
	}
	switch parts[2] {
	case "unexpected EOF":
		if opened, found := unclosedBlock(file); found {
			line = opened
		}
	case "comment ends before closing delimiter":
		line = unclosedComment(file, line)
	}
	line = min(line, file.LineAt(len(strings.TrimRight(file.Text, " \t\n"))))
	return &ParseError{Span: file.LineSpan(line), Message: parseWords.Replace(parts[2])}
}
