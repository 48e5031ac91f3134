package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// wholeTemplates are the kinds whose controllers use a pod template as it is written.
// Any other may merge it into one of its own, as the Prometheus operator does.
var wholeTemplates = map[string][]string{
	"argoproj.io": {"AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate", "Experiment", "Rollout"},
	"keda.sh":     {"ScaledJob"},
}

// A podSite is a place in a custom resource that ends up in a pod.
type podSite struct {
	// path leads to the pod's spec, or to a map that has only its lists of containers.
	path           source.Path
	spec, metadata any
}

// podFaults gives Kubernetes' own verdict on the pod templates in a custom resource,
// which the server stores unseen. Fields that the verdict already faults are left out.
func (j *Judge) podFaults(object *model.Object, verdict *Verdict) (faults []explain.Fault) {
	kind := projects.Find(object.APIVersion(), object.Kind())
	whole := kind != nil && slices.Contains(wholeTemplates[object.Group()], kind.Name) && source.Get[any](object.Data, "spec", "workloadRef") == nil
	for _, site := range podSites(kind, object) {
		// A schema knows better which fields and types this template has.
		ownShape := verdict.Basis == Table || verdict.Basis == Definition && kind == nil
		if verdict.Basis == NoSchema {
			_, ownShape = j.server.CatalogSchema(object)
		}
		for _, fault := range j.judgePod(site, whole, object.Partial) {
			ofShape := fault.Class == explain.UnknownField || fault.Class == explain.WrongType
			// An operator may add fields of its own, as Knative does.
			added := fault.Class == explain.UnknownField && kind == nil && (fault.Edits == nil || !slices.Contains(fault.Path, "containers"))
			fault.Path, fault.Related = site.place(fault.Path), site.place(fault.Related)
			known := slices.ContainsFunc(verdict.Faults, func(other explain.Fault) bool {
				return slices.Equal(other.Path, fault.Path) && (fault.Class != explain.Missing || other.Message == fault.Message)
			})
			if fault.Path == nil || ofShape && ownShape || added || known || fault.Class == explain.Unknowable {
				continue
			}
			fault.Doubtful, fault.Authority = !whole || fault.Class == explain.UnknownField, "checked as Kubernetes checks the pods that are made from it"
			faults = append(faults, fault)
		}
	}
	return faults
}

// judgePod returns faults whose paths are those of a PodTemplate. In a template
// that is not whole, only a value that is written can be wrong.
func (j *Judge) judgePod(site podSite, whole, partial bool) []explain.Fault {
	kind := api.AnyKind("v1", "PodTemplate")
	template := &model.Object{Partial: partial, Data: map[string]any{
		"apiVersion": kind.APIVersion, "kind": kind.Name, "metadata": map[string]any{"name": "any"},
		"template": map[string]any{"metadata": site.metadata, "spec": site.spec},
	}}
	shape := explain.CheckShape(j.server.API, kind.Type, template)
	answer := server.Create(kind, shape.Repaired)
	if whole {
		return shape.Explain(answer)
	}
	answer.Warnings = nil
	answer.Rejections = slices.DeleteFunc(answer.Rejections, func(err *field.Error) bool {
		return err.Type == field.ErrorTypeRequired || err.Type == field.ErrorTypeNotFound || err.Type == field.ErrorTypeForbidden
	})
	return slices.DeleteFunc(shape.Explain(answer), func(fault explain.Fault) bool {
		value, _ := fault.Path.Lookup(template.Data)
		blank := fault.Part == source.Value && (source.IsCollection(value) || value == int64(0) || strings.TrimSpace(source.Get[string](value)) == "" && isString(value))
		return fault.Class == explain.Missing || fault.Class == explain.Invalid && (blank || fault.Part == source.Key && source.IsCollection(value))
	})
}

func isString(value any) bool { _, is := value.(string); return is }

// place turns a path in the PodTemplate into one in the custom resource, or nil.
func (s podSite) place(path source.Path) source.Path {
	switch {
	case path.HasPrefix(source.Path{"template", "spec"}):
		return s.path.Child(path[2:]...)
	case path.HasPrefix(source.Path{"template", "metadata"}):
		return s.path.Parent().Child(path[1:]...)
	}
	return nil
}

// podSites goes by a table's types, and without one by the names that templates have.
func podSites(kind *projects.Kind, object *model.Object) (sites []podSite) {
	template := func(spec source.Path) podSite {
		holder := source.Get[map[string]any](object.Data, spec.Parent()...)
		return podSite{path: spec, spec: holder[spec.Key()], metadata: holder["metadata"]}
	}
	if kind == nil {
		for _, spec := range object.PodSpecs() {
			if strings.Contains(strings.ToLower(spec.Parent().Key()), "template") && !isPolicy(object) {
				sites = append(sites, template(spec))
			}
		}
		return sites
	}
	release, podSpec, container := api.Newest(), api.NamedType("core.v1.PodSpec"), api.NamedType("core.v1.Container")
	kind.Walk(object.Data, func(path source.Path, fields map[string]any, of *api.Type) bool {
		if of == podSpec {
			sites = append(sites, template(slices.Clone(path)))
			return false
		}
		if list := release.Field(of, "containers"); list != nil && list.Elem == container && (fields["containers"] != nil || fields["initContainers"] != nil) {
			sites = append(sites, podSite{path: slices.Clone(path), spec: map[string]any{"containers": fields["containers"], "initContainers": fields["initContainers"]}})
		}
		return true
	})
	slices.SortFunc(sites, func(a, b podSite) int { return a.path.Compare(b.path) })
	return sites
}

// isPolicy reports whether an object's templates may be patterns to match pods with.
func isPolicy(object *model.Object) bool { return strings.HasSuffix(object.Kind(), "Policy") }
