package inventory

import (
	"regexp"
	"strings"
)

// A Sign is something in a file's text that shows what it may be for. Signs
// combine with |. A sign only says where to look: whoever asks still parses the file.
type Sign uint32

// The signs.
const (
	// CRD marks a file that may hold a CustomResourceDefinition.
	CRD Sign = 1 << iota
	// DeploysFolders marks objects that may deploy any path of a git repository.
	DeploysFolders
	// DeploysCharts marks objects that may install a chart.
	DeploysCharts
	// PatchDirective marks a strategic merge patch.
	PatchDirective
	// TestSettings marks the settings of a tool that tests policies or operators.
	TestSettings
	// LoadsAnywhere marks a file that has kustomize read outside a kustomization's folder.
	LoadsAnywhere
	// TerraformResource marks Terraform that may install a chart or apply a manifest.
	TerraformResource
	// TerraformCall marks Terraform that may call a local module.
	TerraformCall
	// Helmfile marks a file that may list Helmfile's releases, or further such files.
	Helmfile
)

// evidence is what each sign is known by: a word, which is quick to look for, and
// where that is not enough, a pattern that must match too.
var evidence = []struct {
	sign    Sign
	formats Format
	word    string
	pattern *regexp.Regexp
}{
	{CRD, Data, "CustomResourceDefinition", nil},
	// Argo's Workflows and Rollouts share the API version.
	{DeploysFolders, Data, "argoproj.io/v1alpha1", regexp.MustCompile(`kind["']?\s*:\s*["']?Application(Set)?\b`)},
	{DeploysFolders, Data, "kustomize.toolkit.fluxcd.io/v", fluxObject},
	{DeploysFolders, Data, "helm.fluxcd.io/v", fluxObject},
	{DeploysFolders, Data, "helm.toolkit.fluxcd.io/v", regexp.MustCompile(`GitRepository|Bucket|ExternalArtifact|HelmChart`)},
	{DeploysCharts, Data, "helm.toolkit.fluxcd.io/v", fluxObject},
	{PatchDirective, Data, "$patch", nil},
	{TestSettings, Data, ".kyverno.io/", regexp.MustCompile(`(chainsaw|cli)\.kyverno\.io/`)},
	{TestSettings, Data, "test.gatekeeper.sh/", nil},
	{LoadsAnywhere, Data | Script, "restrictor", regexp.MustCompile(`load[-_]restrictor[= ]+["']?(LoadRestrictionsNone|none)`)},
	{LoadsAnywhere, Data | Script, "apiVersion: kustomize.toolkit.fluxcd.io/", nil},
	{TerraformResource, Terraform, "helm_release", nil},
	{TerraformResource, Terraform, "kubernetes_manifest", nil},
	{TerraformResource, Terraform, "kubectl_manifest", nil},
	{TerraformResource, Data, `"resource"`, regexp.MustCompile(`"(helm_release|kubernetes_manifest|kubectl_manifest)"`)},
	{TerraformCall, Terraform, "source", regexp.MustCompile(`source\s*=\s*"\.\.?/`)},
	{TerraformCall, Data, `"module"`, regexp.MustCompile(`"source"\s*:\s*"\.\.?/`)},
	{Helmfile, Data | GoTemplate, "releases:", regexp.MustCompile(`(?m)^releases:`)},
	{Helmfile, Data | GoTemplate, "helmfiles:", regexp.MustCompile(`(?m)^helmfiles:`)},
	{Helmfile, Data | GoTemplate, "bases:", regexp.MustCompile(`(?m)^bases:`)},
}

var fluxObject = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(kustomize\.toolkit|helm\.toolkit|helm)\.fluxcd\.io/`)

func signsIn(format Format, text string) (signs Sign) {
	for _, e := range evidence {
		if e.formats&format != 0 && signs&e.sign == 0 && strings.Contains(text, e.word) && (e.pattern == nil || e.pattern.MatchString(text)) {
			signs |= e.sign
		}
	}
	return signs
}
