package updates

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const (
	argoHook    = "argocd.argoproj.io/hook"
	argoOptions = "argocd.argoproj.io/sync-options"
	helmHook    = "helm.sh/hook"
	helmPolicy  = "helm.sh/resource-policy"
)

// hasArgoOption reports whether an object has one of some sync options.
func hasArgoOption(object *model.Object, options ...string) bool {
	written := strings.FieldsFunc(object.Annotation(argoOptions), func(r rune) bool { return r == ',' || r == ' ' })
	return slices.ContainsFunc(written, func(option string) bool { return slices.Contains(options, option) })
}

// appHasOption reports whether the Application of a unit has one of some sync options.
func appHasOption(unit *change.Unit, options ...string) bool {
	sync, found := model.StageOf[argocd.Sync](unit.Unit)
	return found && slices.ContainsFunc(sync.Options().Texts(), func(option string) bool { return slices.Contains(options, option) })
}

// Whose instructions an object's annotations are. One that nothing here deploys may be anyone's.
func mayBeArgo(u *change.Unit) bool { return u.Deployer == model.ArgoCD || u.Deployer == "" }
func mayBeFlux(u *change.Unit) bool {
	return !u.Apply.Release && (u.Deployer == model.Flux || u.Deployer == "")
}

// isHook is true of what is deleted and made again on each run, and never pruned.
func isHook(m *change.Member) bool {
	return mayBeArgo(m.Unit) && m.Annotation(argoHook) != "" ||
		(mayBeArgo(m.Unit) || m.Unit.Apply.Release) && m.Annotation(helmHook) != ""
}

// isLeftAlone is true of what its deployer creates, and then neither updates nor deletes.
func isLeftAlone(m *change.Member) bool {
	if mayBeFlux(m.Unit) {
		return flux.Says(m.Object, "ssa", "ignore") || flux.Says(m.Object, "reconcile", "disabled")
	}
	return false
}

// isInCRDsFolder is true of what Helm takes from a chart's crds/.
func isInCRDsFolder(m *change.Member) bool {
	span := m.Origin.Locate(source.Path{"kind"}, source.Value).Span
	if !m.Unit.Apply.Release || span.IsZero() {
		return false
	}
	folders := strings.Split(path.Dir(span.File.Path), "/")
	return slices.Contains(folders, "crds") && !slices.Contains(folders, "templates")
}

// isMadeAgain reports whether the deployer gets round an update, or sends none.
func isMadeAgain(p *change.Pair) bool {
	m, unit := p.New, p.New.Unit
	switch {
	case isHook(p.Old), isHook(m), isLeftAlone(p.Old), isLeftAlone(m), isNamedAfresh(m):
		return true
	case mayBeFlux(unit) && (flux.Says(m.Object, "force", "enabled") || flux.Says(m.Object, "ssa", "IfNotPresent")):
		return true
	case mayBeArgo(unit) && (hasArgoOption(m.Object, "Force=true") || hasArgoOption(p.Old.Object, "Force=true")):
		// Argo CD will not delete these two, and replaces them in place.
		return unit.Deployer == "" || m.Kind() != model.CRDKind && m.Kind() != "Namespace"
	case m.Kind() == model.CRDKind && isInCRDsFolder(m):
		return unit.Owner == nil || source.Get[string](unit.Owner.Data, "spec", "upgrade", "crds") != "CreateReplace"
	}
	// Argo CD reads Force only on the object.
	return unit.Apply.Force && unit.Deployer != model.ArgoCD
}

// varying matches what gives another result on each upgrade, and that a render pins.
var varying = regexp.MustCompile(`\{\{[^}]*(\b(rand[A-Z]\w+|uuidv4|now)\b|\.Release\.Revision)`)

// isNamedAfresh is true of a chart's Job or Pod that may get a new name on each upgrade.
func isNamedAfresh(m *change.Member) bool {
	if _, isRendered := model.StageOf[*helm.Render](m.Unit.Unit); !isRendered || m.Kind() != "Job" && m.Kind() != "Pod" {
		return false
	}
	name := m.Origin.Locate(source.Path{"metadata", "name"}, source.Value)
	return name.Trust != source.Exact && slices.ContainsFunc(append(slices.Clip(name.Via), source.Related{Span: name.Span}), func(place source.Related) bool {
		return !place.Span.IsZero() && varying.MatchString(place.Span.File.Text)
	})
}

// methodOf returns how an update is sent. Only Argo CD replaces an object whole.
func methodOf(m *change.Member) model.Method {
	method := m.Unit.MethodOf(m.Object)
	if method == model.Create && m.Unit.Deployer != model.ArgoCD {
		return model.ClientSide
	}
	return method
}

// doubtOf completes "is not an error, because ...", or is empty if the update will be sent.
func doubtOf(p *change.Pair) string {
	was, is := p.Old.Unit, p.New.Unit
	_, expires := source.Path{"spec", "ttlSecondsAfterFinished"}.Lookup(p.Old.Data)
	reconcile, _ := model.StageOf[flux.Reconcile](is.Unit)
	sync, _ := model.StageOf[argocd.Sync](is.Unit)
	render, isRendered := model.StageOf[*helm.Render](is.Unit)
	switch {
	case is.Deployer == "":
		return "nothing in the repository says how the object is applied"
	case !slices.Contains(is.Twins, was):
		return "the object changes owner, and the former one may delete it first"
	case expires && p.New.Kind() == "Job":
		return "the Job may be gone by then, as it has ttlSecondsAfterFinished"
	case reconcile.Unsure || sync.Unsure:
		return "its deployer may get further settings"
	case isRendered && render.Incomplete:
		return "the release has values that are not known offline"
	case appHasOption(is, "RespectIgnoreDifferences=true") && ignoresKind(sync, p.New.Kind()):
		return "the Application's ignoreDifferences may hold the field back"
	}
	return ""
}

func ignoresKind(sync argocd.Sync, kind string) bool {
	for _, entry := range sync.Spec.Get("ignoreDifferences").Items() {
		if named := entry.Get("kind").Text(); named == kind || named == "*" {
			return true
		}
	}
	return false
}

// wayOut never advises to recreate what holds data.
func wayOut(p *change.Pair, rejection *field.Error) string {
	unit := p.New.Unit
	switch kind := p.New.Kind(); {
	case kind == model.CRDKind && strings.HasPrefix(rejection.Field, "status.storedVersions"):
		return "keep the version listed, with served: false, until its objects are migrated and it has left status.storedVersions"
	case kind == model.CRDKind:
		return "keep the old value; deleting a CRD to make it again deletes all its resources"
	case kind == "PersistentVolumeClaim" || kind == "PersistentVolume":
		return "keep the old value, or add one under a new name and move the data"
	case kind == "Deployment" && rejection.Field == "spec.strategy.rollingUpdate":
		return "the rollingUpdate that the server filled in stays; spell it out in one deploy, and drop it with the new type in the next"
	case kind == "StatefulSet":
		return "keep the old value, or first run kubectl delete statefulset --cascade=orphan, which leaves the pods and claims"
	case unit.Deployer == model.ArgoCD:
		return "give it a new name, or have it recreated with the annotation " + argoOptions + ": Force=true,Replace=true"
	case unit.Apply.Release && kind == "Job":
		return "make it a hook with the annotation " + helmHook + ", or put {{ .Release.Revision }} in its name"
	case unit.Apply.Release:
		return "keep the old value, give it a new name, or delete it before the upgrade; Helm's --force does not help"
	case unit.Deployer == model.Flux:
		return "give it a new name, or have it recreated with the annotation kustomize.toolkit.fluxcd.io/force: enabled"
	}
	return "keep the old value, give it a new name, or delete it before it is applied"
}
