package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// RuleUnknownToProject is for a field, kind or word that a project's table lacks.
var RuleUnknownToProject = model.ForAuthors("unknown-to-project")

// tableFaults judges all of an object but its metadata by a project's table.
func tableFaults(cluster *target.Server, kind *projects.Kind, object *model.Object) []explain.Fault {
	if kind.IsCompletedByTools() {
		object = &model.Object{Data: object.Data, Partial: true}
	}
	// A CRD embeds the Kubernetes types that the project was built with, not the cluster's.
	shape := explain.CheckShape(api.Newest(), kind.Type, object)
	var answer server.Answer
	var words []source.Path
	for _, breach := range kind.Breaches(shape.Repaired) {
		if answer.Rejections = append(answer.Rejections, breach.Error); breach.Type == field.ErrorTypeNotSupported {
			words = append(words, breach.Path)
		}
	}
	faults := slices.DeleteFunc(shape.Explain(answer), inMetadata)
	for i := range faults {
		fault, project := &faults[i], kind.Project
		if fault.Class == explain.Unknowable {
			continue
		}
		behind := cluster.Pins(project).MayBeNewer
		written := fault.Path.Key()
		switch {
		case fault.Class == explain.UnknownField:
		case slices.ContainsFunc(words, func(word source.Path) bool { return slices.Equal(word, fault.Path) }):
			written = source.Get[string](object.Data, fault.Path...)
		default:
			fault.Authority = "checked against the types of " + project.String()
			// A webhook may fill a field in, and operators make objects that people then apply a part of.
			fault.Doubtful = behind || fault.Class == explain.Missing
			continue
		}
		fault.Class, fault.Rule = explain.Warning, RuleUnknownToProject
		fault.Message = fmt.Sprintf("for %s, %s", project, fault.Message)
		if match, _ := suggest.Nearest(written, []string{fault.Guess}); behind && !match.Clear {
			*fault = explain.Fault{
				Class: explain.Warning, Rule: model.RuleMissingSchema, Path: fault.Path, Part: fault.Part, Help: newerHelp,
				Message: fmt.Sprintf("%s was not checked: it is new to %s, and your release may be later", newPart(*fault), project),
			}
		}
	}
	return faults
}

const newerHelp = `run "kval-lint fetch" to get the CRDs of a pinned release, or use --crds`

func newPart(fault explain.Fault) string {
	if fault.Part == source.Key {
		return fmt.Sprintf("field %q", fault.Path.Key())
	}
	return "the value of " + fault.Path.String()
}

func inMetadata(fault explain.Fault) bool { return len(fault.Path) > 0 && fault.Path[0] == "metadata" }

// misspeltKind returns the fault of a kind that is a slip for one in a table. Any
// other may be newer, or another project's in the same group.
func misspeltKind(cluster *target.Server, object *model.Object) (explain.Fault, bool) {
	var names []string
	for _, kind := range cluster.TableKinds(object.Group()) {
		names = append(names, kind.Name)
	}
	written := object.Kind()
	match, _ := suggest.Nearest(written, names)
	// Projects name related kinds by a prefix, as in XListenerSet.
	if !match.Clear || slices.Contains(names, written) || written[1:] == match.Name && strings.HasPrefix(written, "X") {
		return explain.Fault{}, false
	}
	return explain.Fault{
		Class: explain.Warning, Rule: RuleUnknownToProject, Path: source.Path{"kind"}, Part: source.Value, Guess: match.Name,
		Message: fmt.Sprintf("for %s, unknown kind %q in %s", projects.Defining(object.Group(), match.Name), written, object.Group()),
		Edits:   func(at source.Location) []model.Edit { return model.Respell(at, written, match.Name) },
	}, true
}
