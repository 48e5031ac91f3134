package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// dropClashes handles a failure over two resources with one name. Once kustomize
// has confirmed the ledger's first clash, all are dropped together: a base that
// is included twice has one for each object, and is one fault.
func (b *Build) dropClashes(failure error) bool {
	clashing := slices.DeleteFunc(slices.Clone(b.steps), func(s *step) bool { return s.clash == nil || s.field != "resources" })
	confirmed := slices.IndexFunc(clashing, func(s *step) bool {
		return strings.Contains(failure.Error(), "already registered id: "+s.clash.second.id().String())
	})
	if confirmed < 0 {
		return false
	}
	c := clashing[confirmed].clash
	finding := c.at.finding(ruleBuild, "%q adds %s, which the build already has", shown(c.at.text()), describe(c.second.id()))
	if c.at.text() == "" {
		finding = c.at.finding(ruleBuild, "this entry adds %s, which the build already has", describe(c.second.id()))
	}
	finding.Notes = append(finding.Notes, related(c.first.source(), "defines it first"))
	if c.first.source() != c.second.source() {
		finding.Notes = append(finding.Notes, related(c.second.source(), "defines it again"))
	}
	b.reportIn(c.at.scope, finding)
	for _, s := range clashing {
		if s.clash.at == c.at || s.clash.at.scope == c.at.scope && s.clash.at.at().Span == finding.Span {
			s.dropped, s.duplicate = true, true
		}
	}
	return true
}

var consideredField = regexp.MustCompile(`considering field '([^']*)' of object (\S+): `)

// dropObstacle handles a failure to walk down to a field, such as a reference or
// a label. The fault is with whoever wrote a scalar on the way, whichever step
// then ran into it.
func (b *Build) dropObstacle(failure error) bool {
	match := consideredField.FindStringSubmatch(failure.Error())
	if match == nil {
		return false
	}
	keys := strings.Split(strings.ReplaceAll(match[1], "[]", ""), "/")
	for _, it := range b.items {
		if !strings.HasPrefix(match[2], it.id().Kind+".") {
			continue
		}
		for _, t := range slices.Backward(it.touches) {
			if t.object == nil || t.dropped || t.unsure {
				continue
			}
			if path, found := obstacle(t.object.Data, keys, nil); found {
				value, _ := path.Lookup(t.object.Data)
				b.reportIn(t.scope, model.At(t.object.Origin.Locate(path, source.Value), ruleBuild,
					path.String()+" is "+shape(value)+", but kustomize needs a map or a list of maps there"))
				t.dropped, t.reported = true, path
				return true
			}
		}
	}
	return false
}

// obstacle returns the scalar that lies on the way to a field. Lists are looked through.
func obstacle(data any, keys []string, at source.Path) (source.Path, bool) {
	if len(keys) == 0 {
		return nil, false
	}
	switch data := data.(type) {
	case nil, asBuilt:
		return nil, false
	case map[string]any:
		return obstacle(data[keys[0]], keys[1:], at.Child(keys[0]))
	case []any:
		for i, item := range data {
			if path, found := obstacle(item, keys, at.Child(i)); found {
				return path, true
			}
		}
		return nil, false
	}
	return at, true
}
