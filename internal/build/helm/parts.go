package helm

import (
	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// What a Release and a Chart are made of, so that a deployer needs only this package.
type (
	// A Layer is one source of values above a chart's defaults.
	Layer = layering.Layer
	// A Set is an expression in the grammar of Helm's --set flags.
	Set = layering.Set
	// A Flag says how a Set types its values.
	Flag = layering.Flag
	// A Template is a file under templates/.
	Template = load.Template
)

// Helm's --set, --set-string, --set-file and --set-literal.
const (
	SetTyped   = layering.SetTyped
	SetString  = layering.SetString
	SetFile    = layering.SetFile
	SetLiteral = layering.SetLiteral
)

// ReadLayer reads a values file as Helm does.
func ReadLayer(file *source.File) (Layer, []model.Finding) { return layering.Read(file) }

// CheckLayers returns the faults that Helm finds in layers whatever the chart is.
func CheckLayers(layers []Layer) []model.Finding {
	_, _, problems := layering.Merge(layers)
	return problems
}
