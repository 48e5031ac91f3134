package reference_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

func unitOf(id, namespace, text string) *model.Unit {
	unit := &model.Unit{Deployment: &model.Deployment{ID: id, Deployer: model.Flux, Namespace: namespace}}
	for _, doc := range source.ParseYAML(source.NewFile(id, []byte(text))) {
		unit.Objects = append(unit.Objects, model.Objects(doc.Fields(), doc)...)
	}
	return unit
}

const pod = `apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web, tier: front}}
spec:
  serviceAccountName: by-hand
  containers:
    - env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: token}}}]
      envFrom: [{configMapRef: {name: settings}}]
`

func TestReferencesResolveAcrossUnits(t *testing.T) {
	user := unitOf("user", "shop", pod)
	cluster := model.NewCluster("c", []*model.Unit{
		user,
		unitOf("maker", "shop", "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: other}, spec: {target: {name: login}}}"),
		unitOf("elsewhere", "bank", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: by-hand}}"),
		unitOf("unplaced", "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"),
	})
	var got []string
	for _, ref := range reference.Of(model.Member{Object: user.Objects[0], Unit: user}) {
		line := fmt.Sprintf("%s %d %t", ref.Path, len(ref.Parts), reference.In(cluster).MayResolve(ref.To))
		for _, target := range reference.In(cluster).Resolve(ref.To) {
			line += fmt.Sprintf(" %s %s", target.Unit.ID, target.Path)
		}
		got = append(got, line)
	}
	want := []string{
		"spec.serviceAccountName 0 false",
		"spec.containers[0].env[0].valueFrom.secretKeyRef.name 1 true maker spec.target.name",
		"spec.containers[0].envFrom[0].configMapRef.name 0 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestSelectorsNeedEveryLabelAndTheNamespace(t *testing.T) {
	for selector, want := range map[string]int{"{app: web}": 1, "{app: web, tier: back}": 0, "{app: web, pod-template-hash: x}": 1} {
		user := unitOf("user", "shop", "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: "+selector+"}}")
		cluster := model.NewCluster("c", []*model.Unit{user, unitOf("here", "shop", pod), unitOf("there", "bank", pod)})
		s, selects := reference.SelectorOf(model.Member{Object: user.Objects[0], Unit: user})
		if got := len(reference.LabelsIn(cluster).Select(s)); !selects || got != want {
			t.Errorf("%s selects %d, want %d", selector, got, want)
		}
	}
}
