package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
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
	finding := c.at.finding(ruleBuild, "%q adds %s, which the build already has", secret.Address(c.at.text()), describe(c.second.id()))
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
			s.dropped, s.duplicateIn = true, s.clash.at.scope
		}
	}
	return true
}

var consideredField = regexp.MustCompile(`considering field '([^']*)' of object (\S+): `)

// dropObstacle handles a failure to walk down to a field, such as a reference or
// a label. The fault is with whoever wrote a scalar on the way, or a map for
// a name, whichever step then ran into it.
func (b *Build) dropObstacle(failure error) bool {
	match := consideredField.FindStringSubmatch(failure.Error())
	if match == nil {
		return false
	}
	keys := strings.Split(strings.ReplaceAll(match[1], "[]", ""), "/")
	for _, it := range b.items {
		isNamed := func(id resid.ResId) bool { return strings.Contains(match[2], "/"+id.Name+".") }
		if !strings.HasPrefix(match[2], it.id().Kind+".") || !it.renamed && !slices.ContainsFunc(it.ids, isNamed) {
			continue
		}
		for _, t := range slices.Backward(it.touches) {
			written, rest, writes := t.writesToward(keys)
			if !writes || t.dropped || t.unsure {
				continue
			}
			path, isName, found := obstacle(written.value, rest, nil)
			if !found || isName && !strings.Contains(failure.Error(), "no 'name' field") {
				continue
			}
			needed, at := "a map or a list of maps", written.child(path...)
			if isName {
				needed = "a name"
			}
			b.reportIn(t.scope, at.finding(ruleBuild, "%s is %s, but kustomize needs %s there", cmp.Or(path.String(), "the value"), shape(at.value), needed))
			t.dropped, t.reported = true, path
			return true
		}
	}
	return false
}

// writesToward returns what a step writes on the way to a field, and the keys
// that lead on from there.
func (t touch) writesToward(keys []string) (written entry, rest []string, writes bool) {
	switch {
	case t.object != nil:
		return entry{value: t.object.Data, origin: t.object.Origin}, keys, true
	case t.operation == nil:
		return entry{}, nil, false
	}
	named := slices.DeleteFunc(pointer(t.operation.text("path")), func(part string) bool { return strings.Trim(part, "-0123456789") == "" })
	if len(named) > len(keys) || !slices.Equal(named, keys[:len(named)]) {
		return entry{}, nil, false
	}
	return t.operation.child("value"), keys[len(named):], true
}

// obstacle returns the scalar that lies on the way to a field, or the field
// itself if it is a map that names nothing. Lists are looked through.
func obstacle(data any, keys []string, at source.Path) (path source.Path, isField, found bool) {
	switch data := data.(type) {
	case nil, asBuilt:
		return nil, false, false
	case map[string]any:
		if len(keys) == 0 {
			return at, true, data["name"] == nil
		}
		return obstacle(data[keys[0]], keys[1:], at.Child(keys[0]))
	case []any:
		for i, item := range data {
			if path, isField, found = obstacle(item, keys, at.Child(i)); found {
				return path, isField, true
			}
		}
		return nil, false, false
	}
	return at, false, len(keys) > 0
}
