package helm

import (
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Written is an object as a template wrote it, whether or not Helm then applies
// it, and before any later step has changed it.
type Written struct {
	*model.Object
	manifest *manifest
}

// Written lists the documents that the templates wrote, but for broken ones.
func (r *Render) Written() []Written {
	var written []Written
	for _, m := range r.manifests {
		if m.Fields() != nil {
			written = append(written, Written{&model.Object{Data: m.Fields(), Origin: m}, m})
		}
	}
	return written
}

// Text returns the document's YAML.
func (w Written) Text() string { return w.manifest.Text() }

// IsQuantity reports whether Kubernetes reads a field as an amount.
func (w Written) IsQuantity(field source.Path) bool { return w.manifest.isQuantity(field) }

// UnknownHook returns the event for which Helm leaves the object out, if there is one.
func (w Written) UnknownHook() (event string, at source.Location, found bool) {
	if _, unknown := w.manifest.hook(); unknown != nil {
		return *unknown, w.Origin.Locate(hookPath, source.Value), true
	}
	return "", source.Location{}, false
}

// A Print is the part of a field that one action wrote.
type Print struct {
	// Text is without its white space.
	Text string
	// Reads are the values that the action drew on.
	Reads []source.Path
	// Blame returns the line that sets one of those, with the action as a note.
	Blame func(value source.Path) source.Location
}

// Prints lists what actions wrote into a field. It costs a traced render.
func (w Written) Prints(field source.Path) (prints []Print) {
	m := w.manifest
	for _, writer := range visible(m.writers(m.content(field))) {
		if isAction(writer) {
			prints = append(prints, Print{writer.Text, pathsOf(writer.Action.AllReads()), func(value source.Path) source.Location {
				return m.place(blame{writer: writer, value: value, onValue: true}, field)
			}})
		}
	}
	return prints
}

// KubeVersion returns the version that the templates were told of.
func (r *Render) KubeVersion() common.KubeVersion {
	return r.input.Top["Capabilities"].(*common.Capabilities).KubeVersion
}

// KubeRange returns the kubeVersion of Chart.yaml, which may be empty, and the line
// to change if it does not fit.
func (r *Render) KubeRange() (string, source.Location) {
	at := r.Chart.content.Metadata.Locate(source.Path{"kubeVersion"}, source.Value)
	if at.Span.File.External {
		at = r.Release.Place()
	}
	return r.Chart.content.Base.Metadata.KubeVersion, at
}

// ChartCRDs returns the objects in crds/ of the chart whose template wrote the object.
func (w Written) ChartCRDs() []*model.Object { return objectsIn(w.manifest.chart.content.CRDs()) }
