package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// describingFiles are those that Helm decodes to learn about a chart.
var describingFiles = []string{ChartFile, RequirementsFile, "Chart.lock", "requirements.lock"}

// readMetadata has Helm load a chart but for its values, templates and
// subcharts, which are loaded apart so that each fault has its own place.
func (l *loader) readMetadata(c *Chart, head source.Span) bool {
	if c.files.text(ChartFile) == nil {
		l.report(RuleChart, head, "Helm takes this for a chart, but it has no Chart.yaml")
		return false
	}
	documents := map[string]*source.Document{}
	var given []*archive.BufferedFile
	for _, f := range c.files {
		if slices.Contains(describingFiles, f.name) {
			if documents[f.name] = l.parseDescription(f.text()); documents[f.name] == nil {
				return false
			}
		}
		if f.name != ValuesFile && !strings.HasPrefix(f.name, "templates/") && !strings.HasPrefix(f.name, "charts/") {
			given = append(given, &archive.BufferedFile{Name: f.name, Data: f.data})
		}
	}
	c.Metadata, c.Declarations = documents[ChartFile], documents[ChartFile]
	if requirements := documents[RequirementsFile]; requirements != nil {
		c.Declarations = requirements
	}

	var err error
	if c.Base, err = helmloader.LoadFiles(given); err != nil {
		l.add(c.explainMetadata(err, documents))
		return false
	}
	return l.checkChartAPI(c)
}

// parseDescription returns nil for a file that Helm could not parse either.
func (l *loader) parseDescription(file *source.File) *source.Document {
	documents := source.ParseYAML(file)
	switch {
	case len(documents) == 0:
		return &source.Document{File: file}
	case documents[0].Err == nil:
		return documents[0]
	case model.Placeholder(file.Line(documents[0].Err.Span.From().Line)) != "":
		l.add(generatedChart(documents[0].Err.Span))
	default:
		l.add(model.SyntaxFinding(documents[0].Err))
	}
	return nil
}

func generatedChart(at source.Span) model.Finding {
	return model.Finding{Rule: model.RuleNotChecked, Span: at, Message: "the chart is not rendered, because another tool must first fill in this placeholder"}
}

func (l *loader) checkChartAPI(c *Chart) bool {
	version := c.Base.Metadata.APIVersion
	if version == chartv2.APIVersionV1 || version == chartv2.APIVersionV2 {
		return true
	}
	at := c.Metadata.Locate(source.Path{"apiVersion"}, source.Value).Span
	if version == "v3" {
		l.report(model.RuleNotChecked, at, "the chart is not rendered, because apiVersion v3 is still experimental in Helm")
	} else {
		l.report(RuleChart, at, fmt.Sprintf("a chart's apiVersion must be v1 or v2, not %q", version))
	}
	return false
}

// metadataWords places and rewords Helm's complaints. The first match wins.
var metadataWords = []struct{ helm, field, plain string }{
	{"name is required", "name", `the chart needs a "name"`},
	{"version is required", "version", `the chart needs a "version"`},
	{"metadata.name", "name", "a chart's name cannot be a path"},
	{"metadata.version", "version", "the chart's version must be a semantic version, such as 1.2.3"},
	{"metadata.type", "type", `the chart's type must be "application" or "library"`},
	{"maintainers must not", "maintainers", "an entry in maintainers is empty"},
	{"dependencies must not", "dependencies", "an entry in dependencies is empty"},
	{"in the alias", "dependencies", `an alias may hold only letters, digits, "-" and "_"`},
	{"more than one dependency", "dependencies", "two dependencies have the same name or alias; give this one an alias of its own"},
}

func (c *Chart) explainMetadata(err error, documents map[string]*source.Document) model.Finding {
	document := c.Metadata
	for _, name := range describingFiles {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			document = documents[name]
		}
	}
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return explainMismatch(document, mismatch)
	}
	for _, words := range metadataWords {
		if !strings.Contains(err.Error(), words.helm) {
			continue
		}
		field := source.Path{words.field}
		if words.field == "dependencies" {
			document, field = c.Declarations, field.Child(c.firstBadDependency())
		}
		at := document.Locate(field, source.Value).Span
		if model.Placeholder(source.Get[string](document.Data, field...)) != "" {
			return generatedChart(at)
		}
		return model.Finding{Rule: RuleChart, Span: at, Message: words.plain}
	}
	return model.Finding{Rule: RuleChart, Span: document.File.LineSpan(1), Message: "Helm cannot load the chart: " + err.Error()}
}

func (c *Chart) firstBadDependency() int {
	sofar := chartv2.Metadata{APIVersion: chartv2.APIVersionV2, Name: "chart", Version: "1.0.0"}
	for i, dependency := range c.Base.Metadata.Dependencies {
		if sofar.Dependencies = append(sofar.Dependencies, dependency); sofar.Validate() != nil {
			return i
		}
	}
	return 0
}

var jsonWords = map[string]string{"array": "a list", "object": "a map", "string": "a string", "number": "a number", "bool": "a boolean"}

func explainMismatch(document *source.Document, mismatch *json.UnmarshalTypeError) model.Finding {
	var field source.Path
	for key := range strings.SplitSeq(mismatch.Field, ".") {
		field = field.Child(key)
	}
	subject := "the file"
	if mismatch.Field != "" {
		subject = fmt.Sprintf("%q", mismatch.Field)
	}
	message := fmt.Sprintf("Helm cannot read %s, because it finds %s where it needs something else", subject, jsonWords[mismatch.Value])
	return model.Finding{Rule: RuleChart, Span: document.Locate(field, source.Value).Span, Message: message}
}
