package argocd

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var refName = regexp.MustCompile(`^[\w-]*$`)

// refusals returns what makes Argo CD refuse the Application before it reads a file.
func (a application) refusals() (findings []model.Finding) {
	if a.Unsure {
		return nil
	}
	refs := map[string]deploy.Field{}
	for _, s := range a.sources() {
		findings = append(findings, s.refusal()...)
		ref := s.Get("ref")
		name, known := ref.Known()
		switch first, repeated := refs[name]; {
		case !known || name == "":
		case repeated:
			finding := ref.Finding(model.RuleInvalidValue, fmt.Sprintf("two sources have the ref %q", name))
			finding.Notes = append(finding.Notes, source.Related{Span: first.At().Span, Message: "has it first"})
			findings = append(findings, finding)
		case !refName.MatchString(name):
			findings = append(findings, ref.Finding(model.RuleInvalidValue, fmt.Sprintf(`the ref %q may hold only letters, digits, "_" and "-"`, name)))
		default:
			refs[name] = ref
		}
	}
	return findings
}

func (s appSource) refusal() []model.Finding {
	lacks := func(field string) bool { return source.IsEmpty(s.Get(field).Value) }
	dir, dirKnown := s.Get("path").Known()
	switch {
	case !lacks("chart") && lacks("targetRevision"):
		return []model.Finding{s.Get("chart").Finding(model.RuleMissingField, `a source with a chart needs a "targetRevision", which is the chart's version`)}
	case lacks("chart") && lacks("path") && (lacks("ref") || !s.app.Spec().Get("sources").IsSet()):
		finding := s.Finding(model.RuleMissingField, `a source needs a "path" or a "chart"`)
		finding.Help = `the root of a repository is "path: ."`
		return []model.Finding{finding}
	case !dirKnown || s.isPublished():
	case path.IsAbs(dir):
		finding := s.Get("path").Finding(model.RuleInvalidValue, fmt.Sprintf("Argo CD refuses the absolute path %q", dir))
		finding.Help = fmt.Sprintf("write %q", deploy.Clean(dir))
		return []model.Finding{finding}
	case strings.HasPrefix(path.Clean(dir)+"/", "../"):
		return []model.Finding{s.Get("path").Finding(model.RuleInvalidValue, fmt.Sprintf("%q is outside the repository, which Argo CD refuses", dir))}
	}
	return nil
}

// qualifiers say only how a tool's other settings apply.
var qualifiers = []string{"forceCommonLabels", "forceCommonAnnotations", "commonAnnotationsEnvsubst", "labelWithoutSelector", "labelIncludeTemplates"}

// toolTypes lists the tools that the source has settings for. Argo CD drops a
// block that holds only defaults, but for a plugin's.
func (s appSource) toolTypes() []string {
	return slices.DeleteFunc([]string{"helm", "kustomize", "directory", "plugin"}, func(tool string) bool {
		return !s.Get(tool).IsSet() || tool != "plugin" && isDefault(s.Get(tool).Value)
	})
}

func isDefault(value any) bool {
	settings, isMap := value.(map[string]any)
	for key, setting := range settings {
		// A key of valuesObject counts whatever it is set to.
		if !slices.Contains(qualifiers, key) && setting != false && !source.IsEmpty(setting) && (key != "jsonnet" || !isDefault(setting)) {
			return false
		}
	}
	return isMap
}
