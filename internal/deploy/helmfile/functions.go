package helmfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	yaml "go.yaml.in/yaml/v3"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	// neverRun holds the functions that reach outside the repository.
	neverRun = strings.Fields("env expandenv requiredEnv exec envExec fetchSecretValue expandSecretRefs getHostByName")
	// carrying holds those that hand on an unknown text without looking at it.
	carrying = strings.Fields(`quote squote toYaml toJson toString fromYaml indent nindent trim print printf
		dict list set setValueAtPath append required include tpl`)
	// shallow holds those that do not look at the items of a map or list.
	shallow = strings.Fields(`default empty not len keys pick omit first last concat deepCopy kindIs merge mergeOverwrite
		index hasKey dig pluck get getOrNil sprigGet`)
)

func newSandbox() *templates.Sandbox {
	var sandbox *templates.Sandbox
	sandbox = templates.NewSandbox(template.FuncMap{
		"sprigGet": sprig.TxtFuncMap()["get"],
		"toYaml": func(value any) (string, error) {
			var text bytes.Buffer
			encoder := yaml.NewEncoder(&text)
			encoder.SetIndent(2)
			err := errors.Join(encoder.Encode(value), encoder.Close())
			return text.String(), err
		},
		"fromYaml": func(text string) (any, error) {
			sandbox.CheckYAML(text)
			documents := source.ParseYAML(source.NewFile("", []byte(text)))
			if len(documents) == 0 {
				return map[string]any{}, nil
			} else if documents[0].Err != nil {
				return nil, errors.New("the text is not valid YAML")
			}
			return dataOf(documents[0]), nil
		},
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, errors.New(message)
			}
			return value, nil
		},
		"setValueAtPath": func(dotted string, value any, values map[string]any) (map[string]any, error) {
			steps := stepsOf(strings.Split(dotted, "."))
			holder := source.Get[map[string]any](values, steps.Parent()...)
			if holder == nil {
				return nil, fmt.Errorf("there is no map to hold %q", dotted)
			}
			holder[steps.Key()] = value
			return values, nil
		},
	})
	return sandbox
}

func stepsOf(names []string) (steps source.Path) {
	for _, name := range names {
		steps = append(steps, name)
	}
	return steps
}

func (r *renderer) call(function *parse.IdentifierNode, arguments []any) (any, error) {
	name := function.Ident
	if slices.Contains(neverRun, name) {
		r.gap(function, name+" is not run, so what depends on it in this file is not checked")
		return deploy.Unknown, nil
	}
	isDoubtful := slices.ContainsFunc(arguments, isUnknown)
	if !slices.Contains(carrying, name) {
		if !slices.Contains(shallow, name) {
			r.sandbox.Step(arguments) // a map may hold itself
			isDoubtful = holdsUnknown(arguments)
		}
		if isDoubtful {
			return deploy.Unknown, nil
		}
	}
	result, err := r.apply(function, arguments)
	switch isLookup := slices.Contains([]string{"index", "hasKey", "pluck", "sprigGet", "dig"}, name); {
	case err != nil && (isDoubtful || isLookup && r.lenient):
		return deploy.Unknown, nil //nolint:nilerr // the real value may well do
	case isLookup && r.lenient && (result == nil || result == "" || name == "hasKey" && result == false || name == "dig"):
		return deploy.Unknown, nil
	}
	return result, err
}

// gap notes something once for each file.
func (r *renderer) gap(node parse.Node, message string) {
	if !slices.ContainsFunc(*r.gaps, func(f model.Finding) bool {
		return f.Message == message && (r.script.file == nil || f.Span.File == r.script.file)
	}) {
		*r.gaps = append(*r.gaps, model.At(r.actionAt(node).Locate(nil, source.Value), model.RuleNotChecked, message))
	}
}

func (r *renderer) apply(function *parse.IdentifierNode, arguments []any) (any, error) {
	first, isText := source.Get[any](arguments, 0).(string)
	switch name := function.Ident; {
	case !isText:
	case name == "get" && (len(arguments) == 2 || len(arguments) == 3):
		return r.get(first, arguments[len(arguments)-1], arguments[1:len(arguments)-1])
	case name == "getOrNil" && len(arguments) == 2:
		return r.get(first, arguments[1], []any{nil})
	case (name == "tpl" || name == "include") && len(arguments) == 2:
		return r.include(function, first, arguments[1])
	case slices.Contains([]string{"readFile", "readDir", "readDirEntries", "isFile", "isDir"}, name):
		return r.readPath(function, first)
	}
	return r.sandbox.Call(function.Ident, arguments...)
}

func (r *renderer) get(dotted string, holder any, fallback []any) (any, error) {
	if dotted == "" {
		return holder, nil
	}
	value, err := r.fields(holder, strings.Split(dotted, "."), nil)
	if err != nil && len(fallback) > 0 {
		return fallback[0], nil //nolint:nilerr // the key is not there
	}
	return value, err
}

func (r *renderer) include(function *parse.IdentifierNode, text string, dot any) (_ any, err error) {
	called, isDefined := r.defined[text]
	if function.Ident == "tpl" {
		called, err = r.parse(script{text: text, origin: r.actionAt(function)})
	} else if !isDefined {
		err = fmt.Errorf("no template is called %q", text)
	}
	var out deploy.Draft
	if err == nil {
		err = r.invoke(called, dot, &out)
	}
	r.out.Open = r.out.Open || out.Open
	return out.Text(), err
}

func (r *renderer) readPath(function *parse.IdentifierNode, written string) (any, error) {
	name := path.Join(r.dir, written)
	info, err := fs.Stat(r.repo, name)
	if isOutside(r.dir, written) || err != nil && !r.lacks(name) {
		r.gap(function, function.Ident+" names a path that is not in the repository, so what depends on it is not checked")
		return deploy.Unknown, nil
	}
	switch function.Ident {
	case "isFile", "isDir":
		return err == nil && info.IsDir() == (function.Ident == "isDir"), nil
	case "readFile":
		file, err := r.read(name)
		if err != nil {
			return nil, fmt.Errorf("%q cannot be read%s", written, deploy.Tree{Files: r.repo}.DidYouMean(name))
		}
		return file.Text, nil
	}
	entries, err := fs.ReadDir(r.repo, name)
	listed := []any{}
	for _, entry := range entries {
		if function.Ident == "readDirEntries" {
			listed = append(listed, map[string]any{"Name": entry.Name(), "IsDir": entry.IsDir()})
		} else if !entry.IsDir() {
			listed = append(listed, path.Join(written, entry.Name()))
		}
	}
	return listed, err
}

// render runs a script with the helpers in its folder. It returns nil if that fails.
func (s *state) render(text script, dir string, data map[string]any, problems *[]model.Finding) *deploy.Draft {
	if s.sandbox == nil {
		s.sandbox = newSandbox()
	}
	r := &renderer{state: s, dir: dir, defined: map[string]definition{}, lenient: s.values.open || s.legacy || s.unsure, gaps: problems}
	var out deploy.Draft
	var err error
	stopped := s.sandbox.Bound(func() {
		for _, name := range s.glob(path.Join(dir, "_*.tpl")) {
			if file, unread := s.read(name); unread == nil && err == nil {
				_, err = r.parse(script{text: file.Text, file: file})
			}
		}
		var own definition
		if err == nil {
			own, err = r.parse(text)
		}
		if err == nil {
			err = r.invoke(own, data, &out)
		}
	})
	if err = errors.Join(stopped, err); err == nil {
		return &out
	}
	finding := model.At(text.at(0, len(text.text)).Locate(nil, source.Value), model.RuleLimit, err.Error())
	if failed, isPlaced := errors.AsType[*failure](err); isPlaced {
		finding = model.At(failed.at.Locate(nil, source.Value), ruleTemplate, "Helmfile cannot render this: "+failed.why)
		if strings.Contains(failed.why, " in .Values") {
			finding.Help = ".Values holds the environment's values here, not those of the release or its chart"
		}
	}
	*problems = append(*problems, s.doubted(finding, s.legacy))
	return nil
}
