package helmfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// The keys that some release of Helmfile takes. It refuses any other.
var (
	topKeys = strings.Fields(`apiVersions bases chart commonLabels defaultInherit environments helmBinary helmDefaults helmfiles hooks
		kubeContext kubeVersion kustomizeBinary llm lockFilePath missingFileHandler missingFileHandlerConfig namespace releases repositories
		templates values charts context`)
	sharedKeys = strings.Fields(`atomic cascade cleanupOnFail createNamespace deleteTimeout deleteWait devel
		disableAutoDetectedKubeVersionForDiff disableOpenAPIValidation disableValidation enableDNS force forceConflicts helmStuckGrace
		historyMax insecureSkipTLSVerify keyring kubeContext plainHttp postRenderer postRendererArgs recreatePods reuseValues
		rollbackOnFailure serverSide skipDeps skipRefresh skipSchemaValidation suppressOutputLineRegex syncReleaseLabels takeOwnership
		timeout trackMode verify wait waitForJobs waitRetries tillerless tillerNamespace tls tlsCACert tlsCert tlsKey`)
	defaultsKeys = slices.Concat(sharedKeys, strings.Fields("args diffArgs skipCRDs syncArgs templateArgs"))
	releaseKeys  = slices.Concat(sharedKeys, strings.Fields(`adopt apiVersions chart chartPath condition conditionTemplate dependencies
		description directory disableValidationOnInstall env forceGoGetter forceNamespace hooks inherit installed installedTemplate
		jsonPatches kubeVersion kubedogBurst kubedogQPS labels missingFileHandler missingFileHandlerConfig name namespace needs secrets
		set setString setTemplate skipKinds strategicMergePatches suppressDiff trackFailOnError trackFailedLogs trackKinds trackLogs
		trackResources trackTimeout transformers unitTests updateStrategy values valuesPathPrefix valuesTemplate verifyTemplate version
		waitTemplate`))
	environmentKeys = strings.Fields("kubeContext mergeStrategy missingFileHandler missingFileHandlerConfig secrets values")
	settingKeys     = strings.Fields("file name value values")
	repositoryKeys  = strings.Fields(`caFile certFile keyFile keyring managed name oci passCredentials password plainHttp registryConfig
		skipTLSVerify url username verify`)

	// listKeys hold a list wherever they stand.
	listKeys = strings.Fields("bases helmfiles inherit needs releases repositories secrets set setString setTemplate values valuesTemplate")
)

// checkKeys reports what Helmfile's strict decoding refuses in one document.
func (s *state) checkKeys(document deploy.Field) {
	s.checkMap(document, "a helmfile", topKeys)
	s.checkMap(document.Get("helmDefaults"), "helmDefaults", defaultsKeys)
	for _, repository := range document.Get("repositories").Items() {
		s.checkMap(repository, "a repository", repositoryKeys)
	}
	for _, name := range document.Get("environments").Keys() {
		s.checkMap(document.Get("environments", name), "an environment", environmentKeys)
	}
	releases := document.Get("releases").Items()
	for _, name := range document.Get("templates").Keys() {
		releases = append(releases, document.Get("templates", name))
	}
	for _, release := range releases {
		s.checkMap(release, "a release", releaseKeys)
		for _, setting := range slices.Concat(release.Get("set").Items(), release.Get("setString").Items()) {
			s.checkMap(setting, "an entry of set", settingKeys)
		}
	}
	if document.Get("environments").IsSet() && document.Get("releases").IsSet() && !s.legacy {
		finding := model.At(document.Get("releases").KeyAt(), model.RuleInvalidValue, "Helmfile refuses environments and releases in one part of a file")
		finding.Help = `put the environments first, and a line of "---" after them`
		s.report(finding)
	}
}

func (s *state) checkMap(settings deploy.Field, what string, known []string) {
	for _, key := range settings.Keys() {
		field := settings.Get(key)
		if _, isList := field.Value.([]any); slices.Contains(known, key) || isUnknown(key) {
			if !isList && field.IsSet() && slices.Contains(listKeys, key) && !hasHole(field) {
				s.report(model.At(field.Origin.Locate(nil, source.Key), model.RuleFieldType, fmt.Sprintf("%s must be a list in %s", key, what)))
			}
			continue
		}
		finding := model.At(field.KeyAt(), model.RuleUnknownField, fmt.Sprintf("unknown field %q in %s%s", key, what, didYouMean(key, known)))
		if _, isSlip := suggest.Nearest(key, known); !isSlip {
			finding.Excuse = "a later Helmfile may have this field"
			finding = finding.AtMost(model.Warning)
		}
		s.report(finding)
	}
}
