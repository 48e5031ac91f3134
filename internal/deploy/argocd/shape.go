package argocd

import "github.com/kval-lint/kval-lint/internal/deploy"

var (
	text, flag = deploy.String, deploy.Bool
	texts      = deploy.List(text)
	textMap    = deploy.Object{deploy.AnyKey: text}
)

var sourceShape = deploy.Object{
	"repoURL": text, "targetRevision": text, "path": text, "chart": text, "ref": text,
	"helm": deploy.Object{
		"valueFiles": texts, "values": text, "valuesObject": deploy.Object{},
		"parameters":     deploy.List(deploy.Object{"name": text, "value": text, "forceString": flag}),
		"fileParameters": deploy.List(deploy.Object{"name": text, "path": text}),
		"releaseName":    text, "namespace": text, "kubeVersion": text, "apiVersions": texts,
		"ignoreMissingValueFiles": flag, "skipSchemaValidation": flag, "skipCrds": flag, "skipTests": flag,
	},
	"kustomize": deploy.Object{
		"namePrefix": text, "nameSuffix": text, "namespace": text, "images": texts, "components": texts,
		"replicas": deploy.List(deploy.Object{"name": text}), "patches": deploy.Patches,
		"commonLabels": textMap, "commonAnnotations": textMap,
		"ignoreMissingComponents": flag, "labelWithoutSelector": flag, "labelIncludeTemplates": flag,
		"forceCommonLabels": flag, "forceCommonAnnotations": flag, "commonAnnotationsEnvsubst": flag,
	},
	"directory": deploy.Object{"recurse": flag, "include": text, "exclude": text},
	"plugin":    deploy.Object{},
}

var applicationShape = deploy.Object{"spec": deploy.Object{
	"source": sourceShape, "sources": deploy.List(sourceShape),
	"sourceHydrator": deploy.Object{"drySource": sourceShape},
	"destination":    deploy.Object{"namespace": text},
	"syncPolicy":     deploy.Object{"syncOptions": texts},
}}

var shapes = map[string]deploy.Shape{
	"Application": applicationShape,
	"ApplicationSet": deploy.Object{"spec": deploy.Object{
		"template": applicationShape, "templatePatch": text, "goTemplate": flag,
		"goTemplateOptions": texts, "generators": deploy.List(generatorShape(2)),
	}},
}

// generatorShape is that of a generator in which others may nest so deep.
func generatorShape(depth int) deploy.Object {
	paths := deploy.List(deploy.Object{"path": text, "exclude": flag})
	selector := deploy.Object{"matchLabels": textMap, "matchExpressions": deploy.List(deploy.Object{"key": text, "operator": text, "values": texts})}
	shape := deploy.Object{
		"list":     deploy.Object{"elements": deploy.List(deploy.Object{}), "elementsYaml": text},
		"git":      deploy.Object{"repoURL": text, "revision": text, "directories": paths, "files": paths, "pathParamPrefix": text, "values": textMap},
		"clusters": deploy.Object{"selector": selector, "values": textMap, "flatList": flag},
		"selector": selector,
	}
	if depth > 0 {
		children := deploy.List(generatorShape(depth - 1))
		shape["matrix"], shape["merge"] = deploy.Object{"generators": children}, deploy.Object{"generators": children, "mergeKeys": texts}
	}
	return shape
}
