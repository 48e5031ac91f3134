package valuesschema

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// worksElsewhere reports whether, under other switches, the chart makes good use
// of a value that the schema accepts. The schema then suits that mode.
func (c check) worksElsewhere(failed landing, found conflict) bool {
	path := failed.trial.path.Child(found.below...)
	if slices.Contains(found.allowed, "object") && c.readsKeyOf(path) {
		return true
	}
	for _, switches := range c.otherRoutes(failed.trial) {
		for _, shape := range found.allowed {
			if shape == "boolean" || shape == "number" || shape == "null" {
				continue // no marker has such a type
			}
			next := trial{path: failed.trial.path, switches: switches, shapes: []string{shape}}
			objects, _ := c.probe(next.with(chartvalues.Put(nil, found.below, next.marker())))
			seen := sightings(objects)[fmt.Sprint(next.token())]
			if len(seen) > 0 && !slices.ContainsFunc(seen, func(at sighting) bool { return c.isRefused(at, failed) }) {
				return true
			}
		}
	}
	return false
}

// readsKeyOf reports whether a template names a key of a value, and so takes it for a map.
func (c check) readsKeyOf(path source.Path) bool {
	return slices.ContainsFunc(c.uses, func(use usage.Use) bool {
		return use.Certain && len(use.Path) == len(path)+1 && use.Path.HasPrefix(path) && use.Path.Key() != ""
	})
}

// otherRoutes returns the switches of the other ways in which a trial's value is
// read, the defaults first.
func (c check) otherRoutes(failed trial) [][]setting {
	var routes [][]setting
	tried := map[string]bool{fmt.Sprint(assignments(failed.switches)): true}
	add := func(switches []setting) {
		if route := fmt.Sprint(assignments(switches)); !tried[route] && len(routes) <= maxRoutes {
			tried[route], routes = true, append(routes, switches)
		}
	}
	add(nil)
	for _, use := range c.uses {
		if use.Form >= usage.Ranged && slices.Equal(c.withExampleKeys(use.Path), failed.path) {
			if switches, reachable := c.switches(use); reachable {
				add(switches)
			}
		}
	}
	return routes
}

// isRefused reports whether a marker is surely in a place that cannot take it.
func (c check) isRefused(at sighting, failed landing) bool {
	value, _ := at.path.Lookup(at.object.Data)
	if at.object.String() == failed.object.String() && at.path.HasPrefix(failed.field) {
		field, _ := failed.field.Lookup(at.object.Data)
		return !fits(c.release, failed.kind, field)
	}
	// The nearest known type decides, unless it leaves its content free.
	for field := at.path; len(field) > 0; field = field.Parent() {
		if kind := c.typeAt(at.object, field); kind != nil {
			return kind.Shape != api.Any && (len(field) < len(at.path) || !fits(c.release, kind, value))
		}
	}
	return false
}
