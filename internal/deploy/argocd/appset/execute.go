package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// noValue is what a Go template prints for a key that is not there.
const noValue = "<no value>"

// execute is the dialect of Go templates.
func (f *filler) execute(field deploy.Field, path source.Path) (text string, used []deploy.Field) {
	parsed, err := f.templates().Parse(field.Text())
	if err != nil {
		f.explain(field, err)
		return "", nil
	}
	reads := masker{row: f.row}
	if !reads.mask(parsed.Root, true) || len(parsed.Templates()) > 1 && f.row.standIn {
		f.guessed = true
		return placeholder("template"), nil
	}
	f.guessed = f.guessed || reads.masked
	if text, err = f.sandbox.Run(parsed, f.templateData()); err != nil {
		f.explain(field, err)
		return "", nil
	}
	for _, chain := range reads.chains {
		if value := f.row.params.Get(chain...); value.IsSet() {
			used = append(used, value)
		}
	}
	for _, chain := range reads.printed {
		if !f.row.params.Get(chain...).IsSet() && strings.Contains(text, noValue) {
			f.lacks(dotted(chain), field, path)
		}
	}
	return text, used
}

// templates returns the sandbox, with the controller's own functions.
func (e *expander) templates() *templates.Sandbox {
	if e.sandbox != nil {
		return e.sandbox
	}
	options := slices.DeleteFunc(e.set.Spec().Get("goTemplateOptions").Texts(), func(option string) bool {
		return !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option)
	})
	e.sandbox = templates.NewSandbox(template.FuncMap{
		"normalize": normalize,
		"slugify":   slugify,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(e.sandbox, text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(e.sandbox, text, []any{}) },
	}, options...)
	return e.sandbox
}

func fromYAML[T any](sandbox *templates.Sandbox, text string, into T) (T, error) {
	sandbox.CheckYAML(text)
	err := yaml.Unmarshal([]byte(text), &into)
	return into, err
}

var notInSlug = regexp.MustCompile(`[.-]+`)

// slugify takes a length and whether to cut between words, both optional, and then the text.
func slugify(arguments ...any) string {
	length, atWord, text := 50, true, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			length = argument
		case bool:
			atWord = argument
		case string:
			text = notInSlug.ReplaceAllString(normalize(argument), "-")
		}
	}
	if length <= 0 || len(text) <= length {
		return text
	}
	if end := strings.LastIndex(text[:length+1], "-"); atWord && end > 0 {
		length = end
	}
	return strings.TrimSuffix(text[:length], "-")
}

// templateData returns a copy of the row with the controller's types.
func (f *filler) templateData() map[string]any {
	if f.data != nil {
		return f.data
	}
	encoded, _ := json.Marshal(f.row.params.Value) // it was decoded from YAML or JSON
	_ = json.Unmarshal(encoded, &f.data)           // what is no map has no parameters
	for _, path := range f.row.textMaps {
		var texts map[string]string
		holder := source.Get[map[string]any](f.data, path.Parent()...)
		if encoded, _ := json.Marshal(holder[path.Key()]); json.Unmarshal(encoded, &texts) == nil && texts != nil {
			holder[path.Key()] = texts
		}
	}
	return f.data
}

var (
	templateError = regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: (?:executing "[^"]*" at <.*?>: )?(.*)$`)
	missingKey    = regexp.MustCompile(`^map has no entry for key "(.*)"$`)
	noFunction    = regexp.MustCompile(`^function "(.*)" not defined$`)
)

// explain reports a template that does not parse or run.
func (f *filler) explain(field deploy.Field, err error) {
	f.failed = true
	if limit, isOver := errors.AsType[templates.LimitError](err); isOver {
		f.report(f.set.Spec().Get("template").Finding(model.RuleLimit, "not followed in full: "+limit.Error()))
		return
	}
	at, cause := field.At(), err.Error()
	if parts := templateError.FindStringSubmatch(cause); parts != nil {
		line, _ := strconv.Atoi(parts[1]) // it is digits
		text := source.NewFile("", []byte(field.Text()))
		at, cause = within(field, text.LineStart(min(line, text.LineCount()))), parts[2]
	}
	finding := model.At(at, ruleGenerator, "the template fails: "+cause)
	if key := missingKey.FindStringSubmatch(cause); key != nil {
		var names []string
		source.Walk(f.row.params.Value, nil, func(path source.Path, _ any) { names = append(names, path.Key()) })
		finding.Message = fmt.Sprintf("the generator gives no parameter %q", key[1])
		if match, found := suggest.Nearest(key[1], names); found {
			finding.Message += fmt.Sprintf("; did you mean %q?", match.Name)
		}
	} else if name := noFunction.FindStringSubmatch(cause); name != nil {
		finding.Message = fmt.Sprintf("there is no template function %q", name[1])
		if f.row.params.Get(name[1]).IsSet() {
			finding.Help = fmt.Sprintf("with goTemplate, a parameter starts with a dot: {{ .%s }}", name[1])
		}
	}
	finding.Notes = append(finding.Notes, gives(f.row.label))
	f.fail(f.row, finding)
}
