package helmfile

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// documentsOf parses a file once, however many environments read it.
var documentsOf = source.PerFile(source.ParseYAML)

var oldBoolean = regexp.MustCompile(`(?im)(^|[:,\[{-])\s*(y|n|yes|no|on|off)\s*($|[:,#\]}])`)

// dataOf returns a document as Helmfile reads it, which is as YAML 1.2: "yes" is a word.
func dataOf(document *source.Document) any {
	var data any
	if !oldBoolean.MatchString(document.Text()) || yaml.Unmarshal([]byte(document.Text()), &data) != nil {
		return document.Data
	}
	return withUsualTypes(data)
}

func withUsualTypes(data any) any {
	switch data := data.(type) {
	case nil, string, bool, float64:
	case int:
		return int64(data)
	case []any:
		for i, item := range data {
			data[i] = withUsualTypes(item)
		}
	case map[string]any:
		for key, value := range data {
			data[key] = withUsualTypes(value)
		}
	case map[any]any:
		fields := map[string]any{}
		for key, value := range data {
			fields[fmt.Sprint(key)] = withUsualTypes(value)
		}
		return fields
	default:
		return fmt.Sprint(data)
	}
	return data
}

// asText returns a scalar as Helmfile reads it into a string: 1.10 keeps its zero.
func asText(field deploy.Field) deploy.Field {
	switch value := field.Value.(type) {
	case bool:
		field.Value = strconv.FormatBool(value)
	case int64, float64:
		field.Value = fmt.Sprint(value)
		number, _ := strconv.ParseFloat(field.Text(), 64) // it was just printed
		if at := field.At().Span; !at.IsZero() {
			if spelt, err := strconv.ParseFloat(at.Text(), 64); err == nil && spelt == number {
				field.Value = at.Text()
			}
		}
	}
	return field
}

var valsReference = regexp.MustCompile(`ref\+[a-z0-9]+://`)

// isHidden reports whether a text holds something unknown, or a reference that Helmfile looks up.
func isHidden(text string) bool {
	return isUnknown(text) || strings.Contains(text, "ref+") && valsReference.MatchString(text)
}

// isOutside reports whether a path is a URL, or leaves the repository.
func isOutside(dir, written string) bool {
	return path.IsAbs(written) || strings.Contains(written, "://") || strings.Contains(written, "::") || !fs.ValidPath(path.Join(dir, written))
}

// lacks reports whether a file is surely not there. Helmfile runs in a working
// tree, where one that git ignores may well be.
func (r *run) lacks(name string) bool {
	return deploy.Tree{Files: r.repo}.Lacks(name) && !r.repo.Ignores(name)
}

// read reads a file that is Helmfile's, and so is no manifest.
func (s *state) read(name string) (*source.File, error) {
	file, err := s.repo.File(name)
	if err == nil {
		s.files[file.Path] = true
	}
	return file, err
}

func (r *run) glob(pattern string) []string {
	names, _ := fs.Glob(r.repo, pattern) // a bad pattern matches nothing
	return names
}

// resolve returns the files that a path or pattern names. It is not complete if
// there may be others. handler is a missingFileHandler.
func (s *state) resolve(named, handler deploy.Field, rule *model.Rule, problems *[]model.Finding) (files []*source.File, complete bool) {
	written, what := named.Text(), "values file"
	if rule == deploy.RuleMissingSource {
		what = "helmfile"
	}
	gap := func(why string) ([]*source.File, bool) {
		*problems = append(*problems, named.Finding(model.RuleNotChecked, fmt.Sprintf("this %s is not read, because %s", what, why)))
		return files, false
	}
	pattern := path.Join(s.dir, written)
	switch {
	case isHidden(written) || written == "" || strings.Contains(written, "{{"):
		return gap("its name is not known offline")
	case isOutside(s.dir, written):
		return gap("it is not in the repository")
	}
	for _, name := range s.glob(pattern) {
		file, err := s.read(name)
		if err != nil {
			return gap("it is no file within the limits")
		}
		files = append(files, file)
	}
	switch isOptional := handler.IsSet() && handler.Text() != "Error"; {
	case len(files) > 0:
	case !s.lacks(pattern):
		return gap("it is not in the repository")
	case isOptional:
	case s.hasHooks:
		return gap("it does not exist, unless a hook writes it")
	default:
		message := fmt.Sprintf("%s %q does not exist%s", what, written, deploy.Tree{Files: s.repo}.DidYouMean(pattern))
		*problems = append(*problems, s.doubted(named.Finding(rule, message), false))
		return nil, false
	}
	return files, true
}

// doubted turns a fault into a gap where the file may be run in a way that is not at hand.
func (s *state) doubted(finding model.Finding, unsure bool) model.Finding {
	if (unsure || s.unsure) && !finding.Rule.IsGap() && finding.Rule != model.RuleLimit {
		finding.Rule, finding.Help = model.RuleNotChecked, ""
		finding.Message = "not checked, as it may depend on how Helmfile is run: " + finding.Message
	}
	return finding
}

// rendered returns a values file as Helmfile hands it on. It is nil if its
// template fails, and open if a part of that was skipped.
func (s *state) rendered(file *source.File, data map[string]any, problems *[]model.Finding) (_ *source.File, open bool) {
	if path.Ext(file.Path) != ".gotmpl" {
		return file, false
	}
	draft := s.render(script{text: file.Text, file: file}, path.Dir(file.Path), data, problems)
	if draft == nil {
		return nil, true
	}
	return draft.File(file.LineSpan(1)), draft.Open || s.values.open
}

// secretKeys returns the keys of an encrypted file, each with an unknown value. It
// is not set if even these are hidden.
func secretKeys(file *source.File) deploy.Field {
	documents := documentsOf(file)
	if len(documents) != 1 || !model.IsEncrypted(documents[0].Fields()) || slices.Contains([]string{".hcl", ".gotmpl"}, path.Ext(file.Path)) {
		return deploy.Field{}
	}
	keys := hideValues(documents[0].Data).(map[string]any)
	delete(keys, "sops")
	return deploy.Field{Value: keys, Origin: documents[0]}
}

func hideValues(data any) any {
	fields, isMap := data.(map[string]any)
	if !isMap {
		return deploy.Unknown
	}
	hidden := map[string]any{}
	for key, value := range fields {
		hidden[key] = hideValues(value)
	}
	return hidden
}
