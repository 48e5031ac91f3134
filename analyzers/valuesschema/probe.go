package valuesschema

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

var textToken = regexp.MustCompile(`kvalmarker\d+x`)

// A prober renders one chart with values of its own making.
type prober struct {
	ctx     context.Context
	server  *target.Server
	release *api.Release
	render  *helm.Render
	uses    []usage.Use
	reads   usage.Reads
	// required fills in what the chart leaves to the installer.
	required []setting
	probes   int
	// skipped holds the values that were left unchecked at the limit on renders.
	skipped map[string]bool
}

// A landing is a Kubernetes field at which a marker arrived unchanged.
type landing struct {
	trial  trial
	object *model.Object
	field  source.Path
	kind   *api.Type
	// token is where the marker's scalar is, in or at the field.
	token source.Path
}

// A feed is a value and the fields that it is written to.
type feed struct {
	path     source.Path
	landings []landing
}

func newProber(ctx context.Context, server *target.Server, render *helm.Render, uses []usage.Use, reads usage.Reads) *prober {
	p := &prober{ctx: ctx, server: server, release: server.API, render: render, uses: uses, reads: reads, skipped: map[string]bool{}}
	for _, use := range p.uses {
		if use.Form != usage.Required && use.Form != usage.Printed || !use.Certain || slices.Contains(use.Path, any(usage.Any)) {
			continue
		}
		// A blank that is printed untested, as in an image's name, can break the YAML around it.
		current := p.current(use.Path)
		if use.Form == usage.Required && (current == nil || current == "") || current == "" && !p.reads.At(use.Path...).Tested() {
			p.required = append(p.required, setting{path: use.Path, value: example})
		}
	}
	return p
}

// current returns a default value, also of a subchart that is switched off.
func (p *prober) current(path source.Path) any {
	value, found := path.Lookup(p.render.Values)
	for _, chart := range usage.Charts(p.render.Chart) {
		if !found && !chart.Enabled && path.HasPrefix(chart.Path) {
			value, found = path[len(chart.Path):].Lookup(chart.Defaults.Values)
		}
	}
	return value
}

func (p *prober) probe(settings []setting) ([]*model.Object, error) {
	var values any = map[string]any{}
	for _, next := range slices.Concat(p.required, assignments(settings)) {
		values = chartvalues.Put(values, next.path, next.value)
	}
	p.probes++
	return p.render.Probe(p.ctx, source.Get[map[string]any](values))
}

// mostlyFails reports whether more templates fail than objects come out, even with
// the required values filled in, as happens without the chart's library. Few markers
// could then be seen, and each failure costs every probe another pass.
func (p *prober) mostlyFails() bool {
	objects, err := p.probe(nil)
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		return len(joined.Unwrap()) > len(objects)
	}
	return err != nil && len(objects) == 0
}

// follow runs the trials and returns the values that feed a field, in the
// order of their paths.
func (p *prober) follow(trials []trial) []feed {
	landings := map[string][]landing{}
	for len(trials) > 0 {
		var lost []trial
		for _, batch := range batches(trials) {
			lost = append(lost, p.run(batch, landings)...)
		}
		trials = nil
		for _, next := range lost {
			if next.shapes = next.shapes[1:]; len(next.shapes) > 0 {
				trials = append(trials, next)
			}
		}
	}
	var feeds []feed
	for _, name := range slices.Sorted(maps.Keys(landings)) {
		feeds = append(feeds, feed{landings[name][0].trial.path, landings[name]})
	}
	return feeds
}

// run renders a batch and returns the trials whose markers were nowhere to be
// seen. One marker can break a whole template, so after a failure the lost ones
// are tried again in halves.
func (p *prober) run(batch []trial, landings map[string][]landing) (lost []trial) {
	// Half of the renders are kept for the proofs.
	if len(batch) == 0 || p.probes >= limits.SchemaProbes/2 {
		for _, next := range batch {
			p.skipped[next.path.String()] = true
		}
		return nil
	}
	var settings []setting
	for _, next := range batch {
		settings = append(settings, next.with(next.marker())...)
	}
	objects, err := p.probe(settings)
	seen := sightings(objects)
	for _, next := range batch {
		found := p.landings(next, seen)
		switch {
		case len(seen[fmt.Sprint(next.token())]) == 0 || slices.ContainsFunc(found, p.spilled):
			lost = append(lost, next)
		case len(found) > 0:
			landings[next.path.String()] = append(landings[next.path.String()], found...)
		}
	}
	if err == nil || len(batch) == 1 {
		return lost
	}
	return append(p.run(lost[:len(lost)/2], landings), p.run(lost[len(lost)/2:], landings)...)
}

// A sighting is a scalar that holds a token, or is one.
type sighting struct {
	object *model.Object
	path   source.Path
	whole  bool
}

func sightings(objects []*model.Object) map[string][]sighting {
	seen := map[string][]sighting{}
	var visit func(object *model.Object, path source.Path, value any)
	visit = func(object *model.Object, path source.Path, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(object, path.Child(key), value[key])
			}
		case []any:
			for i, item := range value {
				visit(object, path.Child(i), item)
			}
		case int64:
			seen[fmt.Sprint(value)] = append(seen[fmt.Sprint(value)], sighting{object, path, true})
		case string:
			for _, token := range textToken.FindAllString(value, -1) {
				seen[token] = append(seen[token], sighting{object, path, token == value})
			}
		}
	}
	for _, object := range objects {
		visit(object, nil, object.Data)
	}
	return seen
}

// landings returns the fields of known type at which a trial's marker arrived unchanged.
func (p *prober) landings(t trial, seen map[string][]sighting) []landing {
	var found []landing
	token := fmt.Sprint(t.token())
	for _, at := range seen[token] {
		field, intact := at.path, at.whole
		switch t.shapes[0] {
		case "object":
			field, intact = field.Parent(), intact && field.Key() == token
		case "array":
			field, intact = field.Parent(), intact && field.Key() == ""
		}
		kind := p.typeAt(at.object, field)
		// A scalar printed into a string field lacks only quotes, which is the template's fault.
		if intact && kind != nil && (len(field) < len(at.path) || kind.Shape != api.String) {
			found = append(found, landing{t, at.object, field, kind, at.path})
		}
	}
	return found
}

// spilled reports whether a map marker may have missed its field. A list need
// not be indented below its key; a map in its place leaves that key empty and
// joins the keys beside it.
func (p *prober) spilled(at landing) bool {
	for key, value := range source.Get[map[string]any](at.object.Data, at.field...) {
		if kind := p.release.TypeAt(at.kind, source.Path{key}); value == nil && kind != nil && kind.Shape == api.List {
			return true
		}
	}
	return false
}

// typeAt returns the type of a field, or nil.
func (p *prober) typeAt(object *model.Object, field source.Path) *api.Type {
	if kind := p.release.Kind(object.APIVersion(), object.Kind()); kind != nil && len(field) > 0 {
		return p.release.TypeAt(kind.Type, field)
	}
	if field.HasPrefix(source.Path{"metadata"}) {
		return p.release.TypeAt(api.NamedType("meta.v1.ObjectMeta"), field[1:])
	}
	if len(field) == 0 {
		return nil
	}
	return kube.CustomType(p.server, object, field)
}
