package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// isExcused reports whether a step may fail only because an earlier one was dropped.
func (s *step) isExcused(failure error) bool {
	lost := func(it *item) bool {
		return slices.ContainsFunc(it.touchesBefore(s), func(t touch) bool {
			return t.dropped && (t.operation == nil || s.operation == nil || overlap(t.operation.text("path"), s.operation.text("path")))
		})
	}
	switch {
	case s.operation != nil:
		return slices.ContainsFunc(s.targets, lost)
	case s.field == "replacements" || s.field == "vars" || s.field == "replicas":
		notFound := !strings.Contains(failure.Error(), "must specify") && !strings.Contains(failure.Error(), "multiple matches")
		return notFound && (s.blind && len(s.targets) == 0 || slices.ContainsFunc(s.candidates, (*item).lacksSomething))
	}
	return false
}

// overlap reports whether the operation at one pointer could prepare for another.
func overlap(earlier, later string) bool {
	return earlier != "" && later != earlier && strings.HasPrefix(later, strings.TrimSuffix(earlier, "/-")+"/")
}

// explain puts kustomize's error in the user's terms, at the step's own text.
func (b *Build) explain(s *step, failure error) []model.Finding {
	text := failure.Error()
	if strings.Contains(text, "already defined at line") {
		if repeats := repeatsIn(s); len(repeats) > 0 {
			return repeats
		}
	}
	var finding model.Finding
	switch {
	case strings.Contains(text, "ID conflict") || strings.Contains(text, "already registered id"):
		finding = s.finding(ruleBuild, "this %s entry leaves two objects with the same kind, name and namespace", s.field)
	case s.operation != nil:
		finding = explainOperation(s, text)
	case s.patch != nil && len(s.objects) > 0:
		finding = explainMergePatch(s, text)
	case s.field == "replacements":
		finding = explainReplacement(s, text)
	default:
		finding = explainEntry(s, text)
	}
	if finding.Message == "" {
		finding = s.finding(ruleBuild, "kustomize fails at this %s entry: %s", s.field, cause(failure))
		if len(s.objects) > 0 {
			finding.Notes = append(finding.Notes, related(s.objects[0], "is the document"))
		}
	}
	return []model.Finding{finding}
}

// repeatsIn reports the repeated keys of the documents that a step works on.
func repeatsIn(s *step) []model.Finding {
	steps := []*step{s}
	for _, it := range s.targets {
		steps = append(steps, it.touches[0].step)
	}
	var findings []model.Finding
	for _, s := range steps {
		if s.manifest != nil {
			for _, repeat := range s.manifest.doc.RepeatedKeys() {
				findings = append(findings, model.Finding{Rule: ruleBuild, Span: repeat.Last, Message: fmt.Sprintf(repeatMessage, repeat.Path.Key())})
			}
		}
	}
	return findings
}

var missingTarget = regexp.MustCompile(`unable to find (?:or create )?field \\*"(.*?)\\*" in replacement target`)

func explainReplacement(s *step, text string) model.Finding {
	from := s.child("source")
	switch field := missingTarget.FindStringSubmatch(text); {
	case strings.Contains(text, "nothing selected by"):
		id := decode[types.SourceSelector](from.value).ResId
		finding := from.finding(ruleBuild, "the replacement's source is %s, but the build has no such object", describe(id))
		finding.Help = instead(s.candidates, "", id)
		return finding
	case strings.Contains(text, "multiple matches for selector"):
		return from.finding(ruleBuild, "the replacement's source matches more than one object")
	case strings.Contains(text, "is missing for replacement source"):
		return from.child("fieldPath").finding(ruleBuild, "the replacement's source has no field %s", from.text("fieldPath"))
	case strings.Contains(text, "is out of bounds for value"):
		return from.child("options").finding(ruleBuild, "the replacement's source has too few parts for this index")
	case field != nil:
		at := s.entry
		source.Walk(s.value, nil, func(path source.Path, value any) {
			if value == any(field[1]) && lastKey(path) == "fieldPaths" {
				at = s.child(path...)
			}
		})
		finding := at.finding(ruleBuild, "the replacement's target has no field %s", field[1])
		finding.Help = `correct the path, or set "create: true" in the target's options`
		return finding
	}
	return model.Finding{}
}

func explainEntry(s *step, text string) (finding model.Finding) {
	name := s.child("name")
	switch {
	case strings.Contains(text, "cannot merge or replace"):
		finding = name.finding(ruleBuild, "there is no %s to %s", s.objects[0], s.text("behavior"))
		finding.Help = instead(s.candidates, "", resid.ResId{Gvk: resid.Gvk{Kind: s.objects[0].Kind()}, Name: name.text(), Namespace: s.text("namespace")})
	case strings.Contains(text, "must be merge or replace"):
		finding = name.finding(ruleBuild, `%s exists already; set "behavior: merge" or "behavior: replace"`, s.objects[0])
	case s.field == "replicas" && strings.Contains(text, "does not match a config"):
		finding = name.finding(ruleBuild, "replicas are set for %q, but the build has no Deployment, StatefulSet or ReplicaSet of that name", name.text())
		finding.Help = instead(s.candidates, "", resid.ResId{Name: name.text()})
	case s.field != "vars":
	case strings.Contains(text, "already encountered"):
		finding = name.finding(ruleBuild, "var %q is defined twice in the build", name.text())
	case strings.Contains(text, "not found in corresponding resource"):
		finding = name.finding(ruleBuild, "var %q reads a field that its object does not have", name.text())
	case strings.Contains(text, "cannot be mapped to a field"):
		finding = name.finding(ruleBuild, "var %q reads %s %q, but the build has no such object", name.text(), s.text("objref", "kind"), s.text("objref", "name"))
	}
	return finding
}

// describe names the objects that a selector asks for.
func describe(id resid.ResId) string {
	text := cmp.Or(id.Kind, "object")
	if id.Name != "" {
		text += fmt.Sprintf(" %q", id.Name)
	}
	if id.Namespace != "" {
		text += fmt.Sprintf(" in namespace %q", id.Namespace)
	}
	return text
}

// instead says what the build has that is nearly the object asked for, or "".
func instead(candidates []*item, apiVersion string, id resid.ResId) string {
	it := nearest(candidates, id)
	if it == nil {
		return ""
	}
	has := it.ids[0]
	switch {
	case apiVersion != "" && has.ApiVersion() != apiVersion:
		return fmt.Sprintf("there is %s with apiVersion %s", describe(has), has.ApiVersion())
	case id.Namespace != "" && has.Namespace == "":
		return fmt.Sprintf("there is %s without a namespace", describe(has))
	}
	return "there is " + describe(has)
}

func related(object *model.Object, message string) source.Related {
	return source.Related{Span: object.Origin.Locate(source.Path{"metadata", "name"}.Existing(object.Data), source.Value).Span, Message: message}
}

var (
	// wrapping is what kustomize puts before an error, with made-up file names.
	wrapping = regexp.MustCompile(`(?s)^.*(recursed \w+ (of|from) path '[^']*': |fails configuration: |` + "`" + `: )|^accumulating \w+: (accumulation err='.*?'f?: )?`)
	// contents is where an error starts to quote an object, which may be a secret.
	contents = regexp.MustCompile(`(?s)(:? node contents| in object | for value | in\\?\n|\\n|\n|[{` + "`" + `]).*`)
)

// cause returns the innermost part of kustomize's error, without any data.
func cause(failure error) string {
	text := wrapping.ReplaceAllString(failure.Error(), "")
	text = strings.NewReplacer("yaml: unmarshal errors:\n  ", "", "error unmarshaling JSON: while decoding JSON: json: ", "", `\"`, `"`).Replace(text)
	return strings.TrimRight(contents.ReplaceAllString(text, ""), " :'")
}
