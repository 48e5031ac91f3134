package kustomize

import (
	"context"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Request is one build, as a tool that runs kustomize would ask for it.
type Request struct {
	// Name becomes the unit's name. The default is Dir.
	Name string
	// Repo holds Dir. Nil means the repository that is being checked.
	Repo *snapshot.Files
	// Dir is the folder to build, relative to the root of Repo. It is empty when
	// only Objects are built.
	Dir string
	// Resources stand in for a kustomization file when Dir has none. They are
	// files, and folders that have one, relative to the root of Repo.
	Resources []string
	// Objects are further resources, such as a chart's for a post-renderer.
	Objects []*model.Object
	// At is where a failure is reported that no entry of a file accounts for.
	At source.Span

	// Fields are edited into the kustomization, under its own field names:
	// namespace, namePrefix and nameSuffix overwrite; images and replicas replace
	// the entry of the same name; commonLabels and commonAnnotations merge; and
	// patches, components and labels are appended.
	Fields map[string]any
	// Origin locates Fields. Paths are those of Fields, as in patches[0].patch.
	Origin source.Origin

	// Unrestricted lets a kustomization read files outside its folder, though
	// never outside Repo.
	Unrestricted bool
	// Substituted says that variables are replaced, or files decrypted, around the
	// build, so that an entry with a placeholder may match after all.
	Substituted bool
	Controller
}

// A Controller is how a build in a cluster differs from one on the command line.
type Controller struct {
	// WithoutHelm refuses helmCharts, and MayBeEmpty takes a kustomization with no field.
	WithoutHelm, MayBeEmpty bool
	// Filter, if set, keeps some of the repository's files from the build. It must be comparable.
	Filter Filter
}

// A Filter knows which files a deployer does not get.
type Filter interface {
	// Withholds completes "because ..." for such a file, and is empty for any other.
	Withholds(name string) (why string)
}

// Print returns an object's data as "kustomize build" writes it: keys sorted,
// and neither comments nor needless quotes.
func Print(data map[string]any) ([]byte, error) { return sigsyaml.Marshal(data) }

// An Inflater renders a helmCharts entry. It returns nil when the chart is
// neither in the repository nor in the cache.
type Inflater func(ctx context.Context, env job.Env, chart Chart) *model.Unit

// A Chart is a helmCharts entry, with its paths resolved.
type Chart struct {
	// Repo and Dir name the chart's folder below chartHome. Dir is empty when
	// there is no such folder, and the chart comes from Repository.
	Repo *snapshot.Files
	Dir  string

	Repository, Name, Version string
	ReleaseName, Namespace    string
	// Values are the layers over the chart's defaults, lowest precedence first.
	Values []Values

	IncludeCRDs, SkipTests, SkipHooks bool
	// KubeVersion replaces the cluster's version, and APIVersions add to its own.
	KubeVersion string
	APIVersions []string
	// At is the entry in the kustomization.
	At source.Span
}

// Values are one layer of a chart's values.
type Values struct {
	Data   map[string]any
	Origin source.Origin
}
