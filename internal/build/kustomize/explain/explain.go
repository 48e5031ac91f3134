// Package explain reads kustomize's errors, and puts them in the user's terms.
package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// IsExcused reports whether a step may fail only because an earlier one was dropped.
func IsExcused(s *ledger.Outcome, failure error) bool {
	lost := func(it *ledger.Item) bool {
		return slices.ContainsFunc(it.TouchesBefore(s), func(t ledger.Touch) bool {
			return t.Dropped && (t.Operation == nil || s.Operation == nil || overlap(t.Operation.Text("path"), s.Operation.Text("path")))
		})
	}
	switch {
	case s.Operation != nil:
		return slices.ContainsFunc(s.Targets, lost)
	case s.Field == "replacements" || s.Field == "vars" || s.Field == "replicas":
		notFound := !strings.Contains(failure.Error(), "must specify") && !strings.Contains(failure.Error(), "multiple matches")
		return notFound && (s.Blind && len(s.Targets) == 0 || slices.ContainsFunc(s.Candidates, (*ledger.Item).LacksSomething))
	}
	return false
}

// overlap reports whether the operation at one pointer could prepare for another.
func overlap(earlier, later string) bool {
	return earlier != "" && later != earlier && strings.HasPrefix(later, strings.TrimSuffix(earlier, "/-")+"/")
}

// Findings puts kustomize's error in the user's terms, at the step's own text.
// before holds the step's objects as it finds them, where those are known.
func Findings(s *ledger.Outcome, failure error, before []map[string]any) []model.Finding {
	text := failure.Error()
	if strings.Contains(text, "already defined at line") {
		if repeats := repeatsIn(s); len(repeats) > 0 {
			return repeats
		}
	}
	var finding model.Finding
	switch {
	case strings.Contains(text, "ID conflict") || strings.Contains(text, "already registered id"):
		finding = doubled(s)
	case s.Operation != nil:
		finding = explainOperation(s, text, before)
	case s.Patch != nil && len(s.Objects) > 0:
		finding = explainMergePatch(s, text)
	case s.Field == "replacements":
		finding = explainReplacement(s, text)
	default:
		finding = explainEntry(s, text)
	}
	if finding.Message == "" {
		finding = s.Finding(steps.RuleBuild, "kustomize fails at this %s entry: %s", s.Field, Cause(failure))
		if len(s.Objects) > 0 {
			finding.Notes = append(finding.Notes, steps.Related(s.Objects[0], "is the document"))
		}
	}
	return []model.Finding{finding}
}

// repeatsIn reports the repeated keys of the documents that a step works on.
func repeatsIn(s *ledger.Outcome) []model.Finding {
	read := []*ledger.Outcome{s}
	for _, it := range s.Targets {
		read = append(read, it.Touches[0].Outcome)
	}
	var repeats []model.Finding
	for _, s := range read {
		if s.Manifest != nil {
			for _, repeat := range s.Manifest.Doc.RepeatedKeys() {
				repeats = append(repeats, model.Finding{Rule: steps.RuleBuild, Span: repeat.Last, Message: fmt.Sprintf(RepeatMessage, repeat.Path.Key())})
			}
		}
	}
	return repeats
}

var missingTarget = regexp.MustCompile(`unable to find (?:or create )?field \\*"(.*?)\\*" in replacement target`)

func explainReplacement(s *ledger.Outcome, text string) model.Finding {
	from := s.Child("source")
	switch field := missingTarget.FindStringSubmatch(text); {
	case strings.Contains(text, "nothing selected by"):
		id := steps.Decode[types.SourceSelector](from.Value).ResId
		finding := from.Finding(steps.RuleBuild, "the replacement's source is %s, but the build has no such object", ledger.Describe(id))
		return Unselected(finding, s, "the source", &types.Selector{ResId: id})
	case strings.Contains(text, "multiple matches for selector"):
		finding := from.Finding(steps.RuleBuild, "the replacement's source matches more than one object")
		if len(s.Targets) > 1 {
			finding.Message += fmt.Sprintf(", such as %s and %s", ledger.Describe(s.Targets[0].IDs[0]), ledger.Describe(s.Targets[1].IDs[0]))
		}
		return finding
	case strings.Contains(text, "is missing for replacement source"):
		return from.Child("fieldPath").Finding(steps.RuleBuild, "the replacement's source has no field %s", from.Text("fieldPath"))
	case strings.Contains(text, "is out of bounds for value"):
		return from.Child("options").Finding(steps.RuleBuild, "the replacement's source has too few parts for this index")
	case field != nil:
		at := s.Entry
		source.Walk(s.Value, nil, func(path source.Path, value any) {
			if value == any(field[1]) && steps.LastKey(path) == "fieldPaths" {
				at = s.Child(path...)
			}
		})
		finding := at.Finding(steps.RuleBuild, "the replacement's target has no field %s", field[1])
		finding.Help = `correct the path, or set "create: true" in the target's options`
		return finding
	}
	return model.Finding{}
}

func explainEntry(s *ledger.Outcome, text string) (finding model.Finding) {
	name := s.Child("name")
	switch {
	case strings.Contains(text, "cannot merge or replace"):
		finding = name.Finding(steps.RuleBuild, "there is no %s to %s", s.Objects[0], s.Text("behavior"))
		finding = unnamed(finding, s, "the generator", ledger.IDOf(s.Objects[0].Data))
	case strings.Contains(text, "must be merge or replace"):
		finding = name.Finding(steps.RuleBuild, `%s exists already; set "behavior: merge" or "behavior: replace"`, s.Objects[0])
		for _, it := range s.Candidates {
			if slices.ContainsFunc(it.IDs, ledger.IDOf(s.Objects[0].Data).Equals) {
				finding.Notes = append(finding.Notes, steps.Related(it.Source(), "defines it first"))
			}
		}
	case s.Field == "replicas" && strings.Contains(text, "does not match a config"):
		finding = name.Finding(steps.RuleBuild, "replicas are set for %q, but the build has no Deployment, StatefulSet or ReplicaSet of that name", name.Text())
		finding.Help = ledger.Instead(s.Candidates, resid.ResId{Name: name.Text()})
	case s.Field != "vars":
	case strings.Contains(text, "already encountered"):
		finding = name.Finding(steps.RuleBuild, "var %q is defined twice in the build", name.Text())
	case strings.Contains(text, "not found in corresponding resource"):
		finding = name.Finding(steps.RuleBuild, "var %q reads a field that its object does not have", name.Text())
	case strings.Contains(text, "cannot be mapped to a field"):
		finding = name.Finding(steps.RuleBuild, "var %q reads %s %q, but the build has no such object", name.Text(), s.Text("objref", "kind"), s.Text("objref", "name"))
	}
	return finding
}

var (
	// wrapping is what kustomize puts before an error, with made-up file names.
	wrapping = regexp.MustCompile(`(?s)^.*(recursed \w+ (of|from) path '[^']*': |fails configuration: |` + "`" + `: )|^accumulating \w+: (accumulation err='.*?'f?: )?`)
	// contents is where an error starts to quote an object, which may be a secret.
	contents = regexp.MustCompile(`(?s)(:? node contents| in object | for value | in\\?\n|\\n|\n|[{` + "`" + `]).*`)
)

// Cause returns the innermost part of kustomize's error, without any data.
func Cause(failure error) string {
	text := wrapping.ReplaceAllString(failure.Error(), "")
	text = strings.NewReplacer("yaml: unmarshal errors:\n  ", "", "error unmarshaling JSON: while decoding JSON: json: ", "", `\"`, `"`).Replace(text)
	return strings.TrimRight(contents.ReplaceAllString(text, ""), " :'")
}

// InReferences reports a failure in the fixing up of references. That comes last,
// and they can be ambiguous in a build that is cut short.
func InReferences(failure error) bool {
	return strings.Contains(failure.Error(), "updating name reference")
}

// IsClash reports the failure over a second resource of a name.
func IsClash(failure error, id resid.ResId) bool {
	return strings.Contains(failure.Error(), "already registered id: "+id.String())
}

// RepeatMessage is for a key that a map has twice.
const RepeatMessage = "key %q is written twice in one map, which kustomize refuses"

var patchFailure = regexp.MustCompile(`no matches for Id|operation does not apply|error in \w+ for path|testing value`)

// IsOfPatch reports the common failures that can only be a patch's.
func IsOfPatch(failure error) bool { return patchFailure.MatchString(failure.Error()) }

// MayBeElsewhere reports a failure that the step which meets it need not have
// caused, or that a later step might yet avert.
func MayBeElsewhere(failure error) bool {
	return InReferences(failure) || consideredField.MatchString(failure.Error())
}
