package helmfile

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const separator = "\n---\n"

// A state is one helmfile, with its bases, in one environment.
type state struct {
	*run
	file *source.File
	// dir is what the paths in the file, and in its bases, are relative to.
	dir                      string
	environment, kubeContext string
	values                   stateValues
	spec                     deploy.Field
	// declared holds the environments that have been met.
	declared map[string]deploy.Field
	// legacy is set for a plain file that is a template, as Helmfile 0 has them.
	legacy bool
	// unsure is set when the file may be run with values, or in a way, that is not at hand.
	unsure   bool
	hasHooks bool
	inherits int
	// files are those that have been read.
	files    map[string]bool
	problems []model.Finding
	sandbox  *templates.Sandbox
}

func (s *state) report(finding model.Finding) {
	s.problems = append(s.problems, s.doubted(finding, false))
}

// load reads a file a part at a time, each with the values of those before it.
// Its result is not set if Helmfile would stop, or if there is no telling.
func (s *state) load(file *source.File, above []*source.File) deploy.Field {
	spec := deploy.Field{Value: map[string]any{}, Origin: source.Location{Span: file.LineSpan(1)}}
	if s.loads++; s.loads > limits.Includes || slices.Contains(above, file) {
		s.report(spec.Finding(model.RuleLimit, fmt.Sprintf("not followed: this helmfile includes itself, or more than the limit of %d files are loaded", limits.Includes)))
		return deploy.Field{}
	}
	isTemplate := path.Ext(file.Path) == ".gotmpl"
	if !isTemplate && isLegacy(file) {
		isTemplate, s.legacy = true, true
	}
	offset := 0
	for text := range strings.SplitSeq(file.Text, separator) {
		documents, isRead := s.documents(script{text: text, file: file, offset: offset}, isTemplate)
		if offset += len(text) + len(separator); !isRead {
			return deploy.Field{}
		}
		part := s.part(documents, spec.Derive(map[string]any{}), append(slices.Clip(above), file))
		if !part.IsSet() {
			return part
		}
		environments := part.Get("environments")
		for _, name := range environments.Keys() {
			s.declared[name] = environments.Get(name).Or(s.declared[name])
		}
		s.loadValues(part)
		if earlier, later := spec.Get("releases"), part.Get("releases"); len(earlier.Items()) > 0 && len(later.Items()) > 0 {
			finding := model.At(earlier.KeyAt(), ruleUnread, `these releases are never installed, because the list in a later part, after "---", replaces them`)
			finding.Notes = append(finding.Notes, source.Related{Span: later.KeyAt().Span, Message: "is the later list"})
			s.report(finding)
		}
		spec = combine(spec, part, replaceLists)
	}
	return spec
}

// escapedAction is how a template writes an action for a later round.
var escapedAction = regexp.MustCompile("\\{\\{-? *[`\"]\\{\\{")

// isLegacy reports whether a plain file has actions where Helmfile 1 renders none.
var isLegacy = source.PerFile(func(file *source.File) bool {
	if !strings.Contains(file.Text, "{{") {
		return false
	}
	found := escapedAction.MatchString(file.Text) && !strings.Contains(file.Text, "hooks:")
	for _, document := range documentsOf(file) {
		found = found || document.Err != nil
		source.Walk(document.Data, nil, func(at source.Path, value any) {
			if text, _ := value.(string); strings.Contains(text, "{{") && len(at) > 0 && !slices.Contains(at, any("hooks")) {
				found = found || escapedAction.MatchString(text) || at[0] != "releases" && at[0] != "templates" && at[0] != "commonLabels"
			}
		})
	}
	return found
})

// documents returns those of one part of a file.
func (s *state) documents(part script, isTemplate bool) (documents []*source.Document, isRead bool) {
	if isTemplate {
		draft := s.render(part, s.dir, s.templateData(), &s.problems)
		if draft == nil {
			return nil, false
		}
		return source.ParseYAML(draft.File(part.file.LineSpan(1))), true
	}
	for _, document := range documentsOf(part.file) {
		if middle := (document.Start + document.End) / 2; part.offset <= middle && middle <= part.offset+len(part.text) {
			documents = append(documents, document)
		}
	}
	return documents, true
}

// part returns the settings of some documents on top of their bases'.
func (s *state) part(documents []*source.Document, empty deploy.Field, above []*source.File) deploy.Field {
	own := empty
	for _, document := range documents {
		if document.Err != nil {
			s.report(s.syntaxFault(document))
			return deploy.Field{}
		}
		written := deploy.Field{Value: dataOf(document), Origin: document}
		s.checkKeys(written)
		own = combine(own, written, joinLists)
	}
	s.hasHooks = s.hasHooks || preparesFiles(own)
	all, before := empty, s.values
	for _, named := range own.Get("bases").Items() {
		files, complete := s.resolve(named, deploy.Field{}, deploy.RuleMissingSource, &s.problems)
		// A base that is not at hand may set anything.
		s.unsure = s.unsure || !complete
		for _, file := range files {
			base := s.load(file, above)
			if s.values = before; !base.IsSet() {
				return base
			}
			all = combine(all, base, joinLists)
		}
	}
	return combine(all, own, joinLists)
}

// preparesFiles reports whether a hook runs before the files of a release are read.
func preparesFiles(settings deploy.Field) bool {
	return slices.ContainsFunc(settings.Get("hooks").Items(), func(hook deploy.Field) bool {
		return slices.Contains(hook.Get("events").Texts(), "prepare")
	})
}

// A blend is one of the ways in which Helmfile merges settings.
type blend int

const (
	replaceLists blend = iota
	joinLists
)

func combine(first, second deploy.Field, how blend) deploy.Field {
	switch {
	case !first.IsSet():
		return second
	case !second.IsSet() || second.Value == "":
		return first
	case first.Map() != nil && second.Map() != nil:
		entries, data := map[string]deploy.Field{}, maps.Clone(first.Map())
		for key := range second.Map() {
			entries[key] = combine(first.Get(key), second.Get(key), how)
			data[key] = entries[key].Value
		}
		return deploy.Field{Value: data, Origin: source.OriginFunc(func(at source.Path, part source.Part) source.Location {
			if len(at) == 0 {
				return second.Origin.Locate(at, part)
			} else if entry, found := entries[at[:1].Key()]; found {
				return entry.Origin.Locate(at[1:], part)
			}
			return first.Origin.Locate(at, part)
		})}
	case len(first.Items()) > 0 && (how != replaceLists || len(second.Items()) == 0) && !isUnknown(second.Value):
		return second.ListOf(slices.Concat(first.Items(), second.Items())...)
	}
	return second
}
