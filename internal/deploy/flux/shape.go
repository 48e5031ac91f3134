package flux

import "github.com/kval-lint/kval-lint/internal/deploy"

var (
	text, flag = deploy.String, deploy.Bool
	texts      = deploy.List(text)
	textMap    = deploy.Object{deploy.AnyKey: text}
	refShape   = deploy.Object{"kind": text, "name": text, "namespace": text}
	imageList  = deploy.List(deploy.Object{"name": text, "newName": text, "newTag": text, "digest": text})
)

var kustomizationShape = deploy.Object{"spec": deploy.Object{
	"sourceRef": refShape, "path": text, "targetNamespace": text, "namePrefix": text, "nameSuffix": text,
	"patches": deploy.Patches, "images": imageList, "components": texts, "ignoreMissingComponents": flag,
	"commonMetadata": deploy.Object{"labels": textMap, "annotations": textMap},
	"decryption":     deploy.Object{"provider": text},
	"postBuild": deploy.Object{
		"substitute": textMap, "substituteStrategy": text,
		"substituteFrom": deploy.List(deploy.Object{"kind": text, "name": text, "optional": flag}),
	},
}}

var releaseShape = deploy.Object{"spec": deploy.Object{
	"chart": deploy.Object{"spec": deploy.Object{
		"chart": text, "version": text, "sourceRef": refShape, "valuesFiles": texts, "valuesFile": text, "reconcileStrategy": text, "ignoreMissingValuesFiles": flag,
	}},
	"chartRef": refShape, "releaseName": text, "targetNamespace": text, "values": deploy.Object{},
	"valuesFrom": deploy.List(deploy.Object{
		"kind": text, "name": text, "valuesKey": text, "targetPath": text, "literal": flag, "optional": flag,
	}),
	"install":        deploy.Object{"disableSchemaValidation": flag, "crds": text, "disableHooks": flag},
	"uninstall":      nil,
	"upgrade":        deploy.Object{"disableSchemaValidation": flag, "disableHooks": flag},
	"commonMetadata": deploy.Object{"labels": textMap, "annotations": textMap},
	"test":           deploy.Object{"enable": flag},
	"postRenderers":  deploy.List(deploy.Object{"kustomize": deploy.Object{"patches": deploy.Patches, "images": imageList}}),
}}

var legacyReleaseShape = deploy.Object{"spec": deploy.Object{
	"chart":       deploy.Object{"repository": text, "name": text, "version": text, "git": text, "ref": text, "path": text},
	"releaseName": text, "targetNamespace": text, "values": deploy.Object{}, "valuesFrom": deploy.List(deploy.Object{}),
}}
