package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

func thingCRD(spec string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: ` + spec + "}}}}]\n"
}

func thing(spec string) string {
	return "---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: " + spec + "\n"
}

// rulesFound checks some files, and returns the rule of each finding.
func rulesFound(t *testing.T, options engine.Options, texts ...string) string {
	t.Helper()
	files := fstest.MapFS{}
	for i, text := range texts {
		files[fmt.Sprintf("%d.yaml", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	var rules []string
	for _, finding := range run(t, files, options) {
		rules = append(rules, finding.Rule.ID)
	}
	return strings.Join(rules, " ")
}

func TestTheOracleHasAValidObjectOfEveryKind(t *testing.T) {
	fixtures := fixture.Load(t, "manifests")
	var all strings.Builder
	for _, file := range fixtures[slices.IndexFunc(fixtures, func(f *fixture.Fixture) bool { return f.Name == "manifests/every-kind" })].Files {
		all.Write(file.Data)
	}
	for _, kind := range api.Newest().Kinds() {
		if server.StrategyOf(kind) != nil && !strings.Contains(all.String(), "\nkind: "+kind.Name+"\n") {
			t.Errorf("every-kind.txtar has no %s", kind.Name)
		}
	}
}

func TestNamedFeatureGates(t *testing.T) {
	const toZero = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: a}
spec:
  minReplicas: 0
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]
`
	const renamed = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {hostnameOverride: b, containers: [{name: a, image: a}]}\n"
	for _, c := range []struct {
		gates      api.Gates
		text, want string
	}{
		{"HPAScaleToZero=true", toZero, ""},
		{"HPAScaleToZero=false", toZero, "invalid-value"},
		{"HostnameOverride=true", renamed, ""},
		{"HostnameOverride=false", renamed, "server-warning"},
		{"", toZero, "server-warning"},
	} {
		if got := rulesFound(t, engine.Options{FeatureGates: c.gates}, c.text); got != c.want {
			t.Errorf("with %q: got %q, want %q", c.gates, got, c.want)
		}
	}
}

func TestWarningsBeginWithTheirRelease(t *testing.T) {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {ports: [{port: 80}], %s}\n"
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a}], %s}\n"
	for since, text := range map[int]string{
		32: fmt.Sprintf(pod, "volumes: [{name: a, projected: {sources: [{}]}}]"),
		33: fmt.Sprintf(pod, `hostAliases: [{ip: "2001:DB8::0:1", hostnames: [a]}]`),
		35: fmt.Sprintf(service, "trafficDistribution: PreferClose"),
	} {
		for minor, want := range map[int]string{since - 1: "", since: "server-warning"} {
			if got := rulesFound(t, engine.Options{Kubernetes: &api.Release{Minor: minor}}, text); got != want {
				t.Errorf("on 1.%d: got %q, want %q for\n%s", minor, got, want, text)
			}
		}
	}
}

func TestCostlyCRDsAreBounded(t *testing.T) {
	slow, long := strings.Repeat("a{1,1000}", 20)+"b", strings.Repeat("a", 30_000)
	list := func(rule string) string {
		return thingCRD(`{type: array, maxItems: 100000, items: {type: integer}, x-kubernetes-validations: [{rule: "` + rule + `"}]}`)
	}
	zeros := func(count int) string { return thing("[0" + strings.Repeat(",0", count-1) + "]") }
	// Each is estimated at nearly all that a unit may take, and ends at its first letter.
	nearly := thing(strings.Repeat("b", 4_000))
	for name, c := range map[string]struct{ crd, things, want string }{
		"a pattern":           {thingCRD(`{type: string, pattern: "` + slow + `"}`), thing(long), "limit-exceeded"},
		"a pattern in anyOf":  {thingCRD(`{type: string, anyOf: [{pattern: "` + slow + `"}]}`), thing(long), "limit-exceeded"},
		"objects that add up": {thingCRD(`{type: string, pattern: "^b|` + slow + `"}`), nearly + nearly + thing("b"), "limit-exceeded"},
		"a default":           {thingCRD(`{type: string, pattern: "` + slow + `", default: ` + long + `}`), "", "limit-exceeded"},
		"a pattern in a rule": {thingCRD(`{type: string, maxLength: 30000, x-kubernetes-validations: [{rule: "self.matches('` + slow + `')"}]}`), thing(long), "limit-exceeded"},
		"a long loop":         {list("self.all(x, x >= 0)"), zeros(60_000), "limit-exceeded"},
		"a short loop":        {list("self.all(x, x > 0)"), zeros(500), "invalid-value"},
		"a type that doubles": {list("[1]" + strings.Repeat(".map(x, {x: x})", 30) + ".size() > 0"), "", "limit-exceeded"},
	} {
		if got := rulesFound(t, engine.Options{}, c.crd, c.things); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAResourceIsWrongOnlyIfEveryCopyRefusesIt(t *testing.T) {
	copyWith := func(size, zone string) string {
		return thingCRD(fmt.Sprintf("{type: object, properties: {size: {type: %s}, zone: {type: %s}}}", size, zone))
	}
	object := thing("{size: big, zone: a}")
	for want, crds := range map[string][]string{
		"":           {copyWith("integer", "string"), copyWith("string", "integer"), copyWith("integer", "boolean"), copyWith("string", "string")},
		"field-type": {copyWith("integer", "integer"), copyWith("integer", "integer"), copyWith("integer", "string")},
	} {
		if got := rulesFound(t, engine.Options{}, append(crds, object)...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnObjectChoosesHowArgoCDSendsIt(t *testing.T) {
	const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: web}
  source: {repoURL: https://git.example.com/acme/site.git, path: web}
  syncPolicy: {syncOptions: [%s]}
`
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, annotations: {argocd.argoproj.io/sync-options: %q}}\nsecrets: [null]\n"
	for _, c := range []struct {
		shared, own string
		refused     bool
	}{{"ServerSideApply=true", "", true}, {"ServerSideApply=true", "Replace=true", false}, {"", "ServerSideApply=true", true}, {"", "", false}} {
		findings := run(t, fstest.MapFS{
			"application.yaml": {Data: fmt.Appendf(nil, application, c.shared)},
			"web/account.yaml": {Data: fmt.Appendf(nil, account, c.own)},
		}, engine.Options{})
		if refused := slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rule == model.RuleMissingField }); refused != c.refused {
			t.Errorf("with %q, and %q on the object: refused is %t: %v", c.shared, c.own, refused, describe(findings))
		}
	}
}
