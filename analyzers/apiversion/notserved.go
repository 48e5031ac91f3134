package apiversion

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

var prerelease = regexp.MustCompile(`/v\d+(alpha|beta)\d+$`)

// notServed explains an apiVersion and kind that no cluster has.
func notServed(server *target.Server, judged kube.Judged) model.Finding {
	apiVersion, kind := judged.APIVersion(), judged.Kind()
	switch {
	case apiVersion == "":
		return missingHeader(judged, "apiVersion")
	case kind == "":
		return missingHeader(judged, "kind")
	case judged.ServedVersions != nil:
		message := fmt.Sprintf("the CRD for %s does not serve %s; it serves %s", kind, apiVersion, strings.Join(judged.ServedVersions, ", "))
		return atVersion(judged, ruleUnknownKind, message)
	}
	if successor := kube.Successor(server.API, kind); successor != nil {
		return atVersion(judged, ruleUnknownKind, fmt.Sprintf("there is no %s in %s; use %s", kind, apiVersion, successor.APIVersion))
	}

	var kinds []string
	for _, served := range server.API.Kinds() {
		if served.APIVersion == apiVersion {
			kinds = append(kinds, served.Name)
		}
	}
	at := judged.Origin.Locate(source.Path{"kind"}, source.Value)
	match, isNear := suggest.Nearest(kind, kinds)
	if !isNear && !kube.CanBeKind(kind) {
		return model.At(at, ruleUnknownKind, fmt.Sprintf(`%q cannot be a kind, which starts with a letter and has only letters, digits and "-"`, kind))
	}
	if !isNear && !server.VersionChosen && prerelease.MatchString(apiVersion) && len(api.KindsNamed(kind)) == 0 {
		return model.At(at, ruleOptional, fmt.Sprintf("%s %s is not in Kubernetes %s; it may be in a newer release", apiVersion, kind, server.API))
	}
	finding := model.At(at, ruleUnknownKind, fmt.Sprintf("unknown kind %q in %s", kind, apiVersion))
	if isNear {
		finding.Message += fmt.Sprintf("; did you mean %q?", match.Name)
	}
	if match.Clear {
		finding.Edits = model.Respell(at, kind, match.Name)
	}
	return finding
}

// missingHeader reports an object without its apiVersion or kind.
func missingHeader(judged kube.Judged, name string) model.Finding {
	if _, written := judged.Data[name]; written {
		return model.At(judged.Origin.Locate(source.Path{name}, source.Value), model.RuleMissingField, name+" must be a string that is not empty")
	}
	message := fmt.Sprintf("missing required field %q", name)
	if typo := suggest.Misspelling(judged.Data, name); typo != "" {
		at := judged.Origin.Locate(source.Path{typo}, source.Key)
		finding := model.At(at, model.RuleMissingField, fmt.Sprintf("%s; is %q meant to be it?", message, typo))
		if match, _ := suggest.Nearest(typo, []string{name}); match.Clear {
			finding.Edits = model.Respell(at, typo, name)
		}
		return finding
	}
	finding := model.At(judged.Origin.Locate(nil, source.Key), model.RuleMissingField, message)
	if judged.APIVersion() == "" && judged.Kind() == "" {
		finding.Message = `missing required fields "apiVersion" and "kind"`
		finding.Help = `if this belongs to an object above it, remove the "---" between them`
	}
	return finding
}
