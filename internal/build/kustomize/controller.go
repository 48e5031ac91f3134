package kustomize

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// checkDelivered reports an entry whose file or folder the deployer does not get.
// The build goes on with it, so that nothing else follows from the fault.
func (x *expander) checkDelivered(e steps.Entry, name string, target place) {
	if x.request.Filter == nil || target.repo.IsExternal() {
		return
	}
	file := target.path
	if target.isDir() {
		k := x.builder.kustomization(target)
		if k == nil {
			return
		}
		file = k.path
	}
	// What lies beside a withheld kustomization is part of the same fault.
	if why := x.request.Filter.Withholds(file); why != "" && (x.own.path == "" || x.request.Filter.Withholds(x.own.path) == "") {
		x.report(e.Finding(steps.RuleBuild, "the build cannot read %q, because %s", name, why))
	}
}

// checkInflation reports a chart where the deployer runs no Helm.
func (x *expander) checkInflation(c chart) {
	if x.request.WithoutHelm {
		finding := c.Finding(steps.RuleBuild, "the deployer runs kustomize with Helm switched off, so it refuses helmCharts")
		finding.Help = "install the chart with a HelmRelease"
		x.report(finding)
	}
}

// isEncryptedWhole reports a patch whose target SOPS hides, in a build that decrypts it first.
func (x *expander) isEncryptedWhole(documents []*source.Document) bool {
	return x.request.Substituted && slices.ContainsFunc(documents, func(doc *source.Document) bool {
		return model.IsEncrypted(doc.Fields()) && model.AnyPlaceholder(steps.TextAt(doc.Data, "kind"), steps.TextAt(doc.Data, "metadata", "name"))
	})
}
