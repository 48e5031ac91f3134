// Package load finds charts, and reads them with their subcharts as Helm's loader
// does, but with each fault on its own line.
package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A Result is what all the renders of a package share.
type Result struct {
	// Root is nil if the chart could not be loaded.
	Root     *Chart
	Problems []model.Finding
	// Incomplete is set when a file or subchart was left out, so that what it
	// defines may be missing.
	Incomplete bool
	// Charts holds the root and every chart below it.
	Charts []*Chart
}

// A Chart is one chart as it is stored, before aliases and conditions.
type Chart struct {
	// Base has the metadata and the .Files, but no values, templates or subcharts.
	Base *chartv2.Chart
	// Declarations is the document that lists the dependencies.
	Metadata, Declarations *source.Document
	Defaults               layering.Layer
	Templates              []Template
	Subcharts              []*Chart

	Schema   func() *jsonschema.File // nil if there is none
	CRDs     func() []*source.Document
	CRDTexts func() []CRDText

	files fileList
	// archive is the outermost one in the repository that holds the chart, if any.
	archive source.Span
}

// A loader reads one package, within the limit on its size.
type loader struct {
	*Result
	store remote.Store
	size  int
	// open holds the charts being loaded, which a dependency may lead back to.
	open []place
	// archive is the outermost archive being read that is in the repository.
	archive source.Span
}

func newLoader(store remote.Store) *loader { return &loader{Result: &Result{}, store: store} }

func (l *loader) finish(root *Chart) *Result {
	l.Root = root
	return l.Result
}

func (l *loader) report(rule *model.Rule, at source.Span, message string) {
	l.add(model.Finding{Rule: rule, Span: at, Message: message})
}

func (l *loader) add(finding model.Finding) {
	l.Problems = append(l.Problems, onArchive(l.archive, finding))
}

// OnArchive puts a fault that breaks a file of the chart on its archive, if that is
// in the repository.
func (c *Chart) OnArchive(finding model.Finding) model.Finding { return onArchive(c.archive, finding) }

// File returns a file by its path inside the chart, or nil.
func (c *Chart) File(name string) *source.File { return c.files.text(name) }

func onArchive(archive source.Span, finding model.Finding) model.Finding {
	if finding.Span.File.External && !archive.IsZero() {
		name := strings.TrimPrefix(finding.Span.File.Path, archive.File.Path+"/")
		finding.Message = fmt.Sprintf("in %s, line %d: %s", name, finding.Span.From().Line, finding.Message)
		finding.Span = archive
	}
	return finding
}

func (l *loader) local(at place) *Chart {
	if isArchive(at.name) {
		packed, err := readFile(at.files, at.name, path.Base(at.name))
		if err != nil {
			l.add(Unreadable(at.files.Head(at.name), err))
			return nil
		}
		return l.packed(packed.data, packed.head())
	}
	files, isRead := l.readFolder(at)
	if !isRead {
		return nil
	}
	return l.chart(files, at, at.files.Head(path.Join(at.name, ChartFile)))
}

func (l *loader) fetched(ref remote.Chart, archive []byte) *Chart {
	label := strings.TrimSuffix(cmp.Or(ref.Name, "chart")+"@"+ref.Version, "@")
	return l.packed(archive, (&source.File{Path: label, External: true}).Span(0, 0))
}

func (l *loader) packed(archive []byte, at source.Span) *Chart {
	files, err := l.unpack(archive, at.File.Path)
	if errors.Is(err, errTooLarge) {
		l.add(Unreadable(at, err))
		return nil
	} else if err != nil {
		l.report(RuleChart, at, "not a chart archive that Helm can unpack: "+err.Error())
		return nil
	}
	if !at.File.External {
		l.archive = at
		defer func() { l.archive = source.Span{} }()
	}
	return l.chart(files, place{}, at)
}

// chart loads a chart from its files. folder is zero inside an archive, and head
// stands for the whole.
func (l *loader) chart(files fileList, folder place, head source.Span) *Chart {
	if l.open = append(l.open, folder); len(l.open) > maxChartDepth {
		l.report(model.RuleLimit, head, fmt.Sprintf("subcharts are nested deeper than the limit of %d levels", maxChartDepth))
		files = nil
	}
	defer func() { l.open = l.open[:len(l.open)-1] }()
	c := &Chart{files: files, archive: l.archive}
	if files == nil || !l.readMetadata(c, head) {
		return nil
	}
	l.checkSizes(files, folder)
	c.Defaults = layering.Layer{Origin: source.Location{Span: c.Metadata.File.LineSpan(1), Trust: source.Enclosing}}
	if values := files.text(ValuesFile); values != nil {
		var problems []model.Finding
		c.Defaults, problems = layering.Read(values)
		for _, problem := range problems {
			l.add(problem)
		}
	}
	for _, f := range files.below("templates") {
		c.Templates = append(c.Templates, Template{Name: "templates/" + f.name, File: f.text()})
	}
	l.Charts = append(l.Charts, c)
	l.addSubcharts(c, folder)
	c.CRDs, c.CRDTexts = sync.OnceValue(c.readCRDs), sync.OnceValue(c.findCRDTexts)
	c.Schema = sync.OnceValue(func() *jsonschema.File { return c.compileSchema(l.store) })
	return c
}

// IsLibrary reports whether the chart has only helpers.
func (c *Chart) IsLibrary() bool { return c.Base.Metadata.Type == "library" }

// compileSchema reports nothing: the faults of a schema are the values analyzer's.
func (c *Chart) compileSchema(store remote.Store) *jsonschema.File {
	file := c.files.text(SchemaFile)
	if file == nil {
		return nil
	}
	return jsonschema.CompileFile(file, jsonschema.Options{Remote: store.File})
}

// Mentions counts a word in the templates, and in all of the chart's own files.
func (c *Chart) Mentions(word string) (inTemplates, inChart int) {
	word = strings.ToValidUTF8(word, "")
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`)
	for _, f := range c.files {
		if strings.HasPrefix(f.name, "charts/") || !bytes.Contains(f.data, []byte(word)) {
			continue
		}
		count := len(pattern.FindAllIndex(f.data, -1))
		if inChart += count; strings.HasPrefix(f.name, "templates/") {
			inTemplates += count
		}
	}
	return inTemplates, inChart
}

// A Template is a file under templates/.
type Template struct {
	// Name is the path inside the chart, as in "templates/service.yaml".
	Name string
	File *source.File
}

// IsHelper reports whether Helm takes only the file's defines.
func (t Template) IsHelper() bool { return strings.HasPrefix(path.Base(t.Name), "_") }
