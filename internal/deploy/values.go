package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Values collects a release's layers, lowest precedence first, and the faults
// that came up while reading them.
type Values struct {
	Layers   []helm.Layer
	Problems []model.Finding
	// Sources are those that AddFrom was given.
	Sources []any
}

// unknownLayer stands for values that a field names but that cannot be read offline.
func unknownLayer(named Field) helm.Layer { return helm.Layer{Origin: named.Place(), Unknown: true} }

// AddUnknown adds values that cannot be read, with the findings that say why.
func (v *Values) AddUnknown(named Field, why ...model.Finding) {
	v.Layers, v.Problems = append(v.Layers, unknownLayer(named)), append(v.Problems, why...)
}

// AddMap adds values that are written inline.
func (v *Values) AddMap(values Field, sensitive bool) {
	switch {
	case values.Map() != nil:
		v.Layers = append(v.Layers, helm.Layer{Values: values.Map(), Origin: values.Origin, Sensitive: sensitive})
	case values.IsSet():
		v.AddUnknown(values)
	}
}

var (
	variable = regexp.MustCompile(`\$\{[^}\n]+\}`)
	// blockVariable starts a line, so it may stand for any number of keys.
	blockVariable = regexp.MustCompile(`(?m)^\s*(\$\{[^}\n]+\}|ENC\[)`)
)

// AddText adds values that are written as YAML inside a string.
func (v *Values) AddText(text Field, sensitive bool) {
	if _, isString := text.Value.(string); !isString {
		v.AddUnknown(text)
		return
	}
	file := source.EmbedAt(text.Text(), text.Origin)
	layer, problems := readLayer(file, sensitive)
	open := blockVariable.MatchString(file.Text)
	if len(problems) > 0 && (open || parsesOnceFilled(file.Text)) {
		problems = nil
	}
	v.Layers, v.Problems = append(v.Layers, layer), append(v.Problems, problems...)
	if open {
		v.AddUnknown(text)
	}
}

// AddFirstDocument is AddText for a tool that reads only one YAML document.
func (v *Values) AddFirstDocument(text Field, sensitive bool) {
	file := source.EmbedAt(text.Text(), text.Origin)
	if documents := source.ParseYAML(file); len(documents) > 1 {
		at := documents[1].Locate(nil, source.Value)
		at.Secret = at.Secret || sensitive
		finding := model.At(at, ruleUnread, `only the first YAML document of these values is read, so everything after "---" is lost`)
		finding.Help = `remove the "---"`
		v.Problems, text.Value = append(v.Problems, finding), file.Text[:documents[0].End]
	}
	v.AddText(text, sensitive)
}

// parsesOnceFilled tells broken YAML from a variable's braces in a flow collection.
func parsesOnceFilled(text string) bool {
	_, problems := helm.ReadLayer(source.NewFile("", []byte(variable.ReplaceAllString(text, "x"))))
	return variable.MatchString(text) && len(problems) == 0
}

// AddFile adds a values file.
func (v *Values) AddFile(file *source.File, sensitive bool) {
	layer, problems := readLayer(file, sensitive)
	v.Layers, v.Problems = append(v.Layers, layer), append(v.Problems, problems...)
}

func readLayer(file *source.File, sensitive bool) (helm.Layer, []model.Finding) {
	layer, problems := helm.ReadLayer(file)
	layer.Sensitive = sensitive
	for i, problem := range problems {
		if sensitive && problem.Rule == model.RuleSyntax {
			// A parser's message may quote the text.
			problems[i] = model.At(source.Location{Span: problem.Span, Secret: true}, problem.Rule, "these secret values are not a valid YAML map")
		}
	}
	return layer, problems
}

// A File is a file that a tool was told to read, or the reason why it was not.
type File struct {
	// Named is the field that names it.
	Named Field
	// Text is nil if the file was not read.
	Text *source.File
	// Missing is set when it is surely not there, and Hint may end the message.
	Missing bool
	Hint    string
	// Problems explain a file that is there, or may be, but was not read.
	Problems []model.Finding
}

// Read reads a file of the tree.
func (t Tree) Read(name string, named Field) File {
	file := File{Named: named}
	if t.Files == nil {
		return file
	}
	var err error
	switch file.Text, err = t.File(name); {
	case errors.Is(err, fs.ErrNotExist):
		file.Missing, file.Hint = t.Lacks(name), t.DidYouMean(name)
	case err != nil:
		file.Problems = []model.Finding{named.Finding(model.RuleNotChecked, fmt.Sprintf("%q was not read: %v", name, cause(err)))}
	}
	return file
}

func cause(err error) error {
	if wrapped, isWrapped := errors.AsType[*fs.PathError](err); isWrapped {
		return wrapped.Err
	}
	return err
}

// ReadFromChart reads a file inside a chart, which may not be at hand.
func ReadFromChart(chart *helm.Package, name string, named Field) File {
	if chart == nil {
		return File{Named: named}
	}
	text := chart.File(Clean(name))
	return File{Named: named, Text: text, Missing: text == nil, Hint: " in the chart"}
}

// Faults returns the findings on a file that was not read.
func (f File) Faults() []model.Finding {
	if !f.Missing {
		return f.Problems
	}
	return []model.Finding{f.Named.Finding(RuleMissingValues, fmt.Sprintf("values file %q does not exist%s", f.Named.Text(), f.Hint))}
}

// AddNamed adds the values files that a consumer names. A missing one is an
// error unless they are optional.
func (v *Values) AddNamed(c Consumer, optional bool, files ...File) {
	for _, file := range files {
		switch {
		case file.Text != nil:
			v.AddFrom(c.Site, file.Text.Path, func() { v.AddFile(file.Text, false) })
		case file.Missing && optional:
		case file.Missing && c.Unsure:
			v.AddUnknown(file.Named)
		default:
			v.AddUnknown(file.Named, file.Faults()...)
		}
	}
}
