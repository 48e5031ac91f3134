// Package limits holds the bounds that keep a run on a stranger's repository
// short and small. Each is far above real use; docs/limits.md lists them.
package limits

import "time"

const (
	// FileBytes bounds one file read from the repository or the cache.
	FileBytes = 32 << 20
	// Nesting bounds the depth of maps and lists in one document, and of calls
	// between templates.
	Nesting = 200
	// ExpandedBytes bounds one document once its variables are substituted.
	ExpandedBytes = 64 << 20
	// DocumentItems bounds the lines and commas of one document, and so its keys
	// and list items.
	DocumentItems = 500_000
	// AliasBytes bounds what aliases add to all the documents of one file.
	AliasBytes = 16 << 20
	// AliasFactor bounds the same by the file's own size, once it is past
	// FreeAliasBytes, so that many small files cannot add up either.
	AliasFactor = 32
	// FreeAliasBytes is what aliases may add to a file of any size.
	FreeAliasBytes = 256 << 10
	// ArchiveBytes bounds one unpacked chart archive or download.
	ArchiveBytes = 100 << 20
	// RenderedBytes bounds what one build or render produces.
	RenderedBytes = 64 << 20
	// TemplateSteps bounds the loop rounds and template calls of one render.
	TemplateSteps = 1_000_000
	// RenderedItems bounds the lines and commas in the output of one render.
	RenderedItems = 2_000_000
	// FailedTemplates bounds the templates that fail in one render. Each costs
	// another pass, and so many mostly share one cause.
	FailedTemplates = 20
	// SwitchedRenders bounds the renders that look for faults in one chart's branches,
	// and again those that confirm them.
	SwitchedRenders = 40
	// TemplateActions bounds the {{ }} actions written in one template file.
	TemplateActions = 100_000
	// UsageSteps bounds the search for the values that one chart can read.
	UsageSteps = 20_000_000
	// SchemaSteps bounds the work of checking one value against a JSON Schema.
	SchemaSteps = 5_000_000
	// SchemaProbes bounds the renders that compare one values schema with its templates.
	SchemaProbes = 200
	// KeyProbes bounds the keys of one layer of values that are tried by rendering.
	KeyProbes = 10
	// DeploymentDepth bounds a chain of Applications or Kustomizations that each
	// deploy the next.
	DeploymentDepth = 12
	// DeploymentRepeats bounds how often one folder of Applications or
	// Kustomizations is deployed with different settings.
	DeploymentRepeats = 500
	// GeneratedRows bounds the sets of parameters that the generators of one
	// ApplicationSet give, at all their levels together.
	GeneratedRows = 10_000
	// TerraformLocalBytes bounds the value of one Terraform local.
	TerraformLocalBytes = 1 << 20
	// Includes bounds how often one kustomize build includes a base or component.
	Includes = 5000
	// CopiedBytes bounds what the copy operations of one JSON patch add to an object.
	CopiedBytes = 4 << 20
	// Copies bounds how many times over JSON patches and replacements repeat one field.
	Copies = 1000
	// FixTrials bounds the rebuilds that tell harmful repairs from the others.
	FixTrials = 200
	// CRDSteps bounds the work of CRDs' patterns and CEL rules on the objects of one
	// unit, and of compiling one CRD or admission policy.
	CRDSteps = 200_000_000
	// FreeCRDSteps is what each object may take without counting towards CRDSteps.
	FreeCRDSteps = 250_000
	// PolicyCost bounds the CEL cost of admission policies on the objects of one unit.
	PolicyCost = 20_000_000
	// PolicyTrials bounds the list items that are tried alone, to place one refusal.
	PolicyTrials = 200
	// BuildTime is the default processor time allowed for one build or render.
	BuildTime = 20 * time.Second
	// BuildPatience is how many times that a kustomize build may spend in search of
	// the entries that fail, and how long others wait for one that was left behind.
	BuildPatience = 3
	// KeptRuns and KeptBytes bound the results that are kept between runs.
	KeptRuns = 200
	// KeptBytes bounds the size of them all.
	KeptBytes = 256 << 20
	// TreeBytes bounds one fetched git revision once it is unpacked.
	TreeBytes = 1 << 30
	// StallTime is how long a server may send nothing.
	StallTime = 30 * time.Second
	// DownloadTime bounds one download from start to end.
	DownloadTime = 5 * time.Minute
	// FetchDepth bounds a chain of downloads that each refer to the next.
	FetchDepth = 20
	// FetchRefs bounds the remote inputs of one fetch.
	FetchRefs = 10_000
)
