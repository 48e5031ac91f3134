package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// loaded is what all the renders of a package share.
type loaded struct {
	// root is nil if the chart could not be loaded.
	root     *content
	problems []model.Finding
	// incomplete is set when a file or subchart was left out, so that what it
	// defines may be missing.
	incomplete bool
	// charts holds each chart that has been loaded, with the archive that it is in.
	charts     []archived
	parseCache parseCache
}

// content is one chart as it is stored, before aliases and conditions.
type content struct {
	// base has the metadata and the .Files, but no values, templates or subcharts.
	base  *chartv2.Chart
	files fileList
	// declarations is the document that lists the dependencies.
	metadata, declarations *source.Document
	defaults               Layer
	templates              []Template
	subcharts              []*content

	schema   func() *jsonschema.File // nil if there is none
	crds     func() []*source.Document
	crdTexts func() []crdText
}

// A loader reads one package, within the limit on its size.
type loader struct {
	*loaded
	store remote.Store
	size  int
	// open holds the charts being loaded, which a dependency may lead back to.
	open []place
	// archive is the outermost archive being read that is in the repository.
	archive source.Span
}

type archived struct {
	chart   *content
	archive source.Span
}

func newLoader(store remote.Store) *loader { return &loader{loaded: &loaded{}, store: store} }

func (l *loader) root(at place) *loaded { return l.finish(l.local(at)) }

func (l *loader) finish(root *content) *loaded {
	l.loaded.root = root
	return l.loaded
}

func (l *loader) report(rule *model.Rule, at source.Span, message string) {
	l.add(model.Finding{Rule: rule, Span: at, Message: message})
}

// add puts a fault that breaks a file of an archive on the archive.
func (l *loader) add(finding model.Finding) {
	if finding.Span.File.External && !l.archive.IsZero() {
		name := strings.TrimPrefix(finding.Span.File.Path, l.archive.File.Path+"/")
		finding.Message = fmt.Sprintf("in %s, line %d: %s", name, finding.Span.From().Line, finding.Message)
		finding.Span = l.archive
	}
	l.problems = append(l.problems, finding)
}

func (l *loader) local(at place) *content {
	if isArchive(at.name) {
		packed, err := readFile(at.files, at.name, path.Base(at.name))
		if err != nil {
			l.add(unreadable(at.files.Head(at.name), err))
			return nil
		}
		return l.packed(packed.data, packed.head())
	}
	files, isRead := l.readFolder(at)
	if !isRead {
		return nil
	}
	return l.chart(files, at, at.files.Head(path.Join(at.name, chartFile)))
}

func (l *loader) fetched(ref remote.Chart, archive []byte) *content {
	label := strings.TrimSuffix(cmp.Or(ref.Name, "chart")+"@"+ref.Version, "@")
	return l.packed(archive, (&source.File{Path: label, External: true}).Span(0, 0))
}

func (l *loader) packed(archive []byte, at source.Span) *content {
	files, err := l.unpack(archive, at.File.Path)
	if errors.Is(err, errTooLarge) {
		l.add(unreadable(at, err))
		return nil
	} else if err != nil {
		l.report(ruleChart, at, "not a chart archive that Helm can unpack: "+err.Error())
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
func (l *loader) chart(files fileList, folder place, head source.Span) *content {
	if l.open = append(l.open, folder); len(l.open) > maxChartDepth {
		l.report(model.RuleLimit, head, fmt.Sprintf("subcharts are nested deeper than the limit of %d levels", maxChartDepth))
		files = nil
	}
	defer func() { l.open = l.open[:len(l.open)-1] }()
	c := &content{files: files}
	if files == nil || !l.readMetadata(c, head) {
		return nil
	}
	l.checkSizes(files, folder)
	c.defaults = Layer{Origin: source.Location{Span: c.metadata.File.LineSpan(1), Trust: source.Enclosing}}
	if values := files.text(valuesFile); values != nil {
		var problems []model.Finding
		c.defaults, problems = ReadLayer(values)
		for _, problem := range problems {
			l.add(problem)
		}
	}
	for _, f := range files.below("templates") {
		c.templates = append(c.templates, Template{Name: "templates/" + f.name, File: f.text()})
	}
	l.charts = append(l.charts, archived{chart: c, archive: l.archive})
	l.addSubcharts(c, folder)
	c.crds, c.crdTexts = sync.OnceValue(c.readCRDs), sync.OnceValue(c.findCRDTexts)
	c.schema = sync.OnceValue(func() *jsonschema.File { return c.compileSchema(l.store) })
	return c
}

func (c *content) isLibrary() bool { return c.base.Metadata.Type == "library" }

// compileSchema reports nothing: the faults of a schema are the values analyzer's.
func (c *content) compileSchema(store remote.Store) *jsonschema.File {
	file := c.files.text(schemaFile)
	if file == nil {
		return nil
	}
	return jsonschema.CompileFile(file, jsonschema.Options{Remote: store.File})
}
