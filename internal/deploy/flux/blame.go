package flux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	expression = regexp.MustCompile(`\$\{[^}]*\}`)
	// harmless is text that is unlikely to be what makes a name or a host invalid.
	harmless = regexp.MustCompile(`^[a-z0-9./:-]*$`)
)

// Locate implements deploy.Rewrite.
func (s substitution) Locate(after map[string]any, path source.Path, part source.Part) source.Location {
	before := s.Before(path)
	// A variable can hold a whole list or map, so the path may go on below its site.
	existing := before.Existing(s.object.Data)
	for _, site := range s.sites {
		if !slices.Equal(site.path, existing) {
			continue
		}
		if below := len(before) > len(existing); site.part == part && !below || site.part == source.Value && below {
			result, _ := path[:len(existing)].Lookup(after)
			return s.blame(site, result)
		}
	}
	return s.object.Origin.Locate(before, part)
}

// Before implements deploy.Rewrite, by undoing the substitution of map keys.
func (s substitution) Before(path source.Path) source.Path {
	before := slices.Clone(path)
	for _, site := range s.sites {
		if last := len(site.path) - 1; site.part == source.Key && last < len(before) && before.HasPrefix(site.path.Parent()) {
			if key, err := s.expand(site.text); err == nil && before[last] == key {
				before[last] = site.text
			}
		}
	}
	return before
}

// blame chooses between the text that uses variables and a variable's definition.
// The text is often shared by several Kustomizations, and right for the others.
func (s substitution) blame(site site, result any) source.Location {
	written := s.object.Origin.Locate(site.path, site.part).AtMost(source.Derived)
	var names []string
	for _, use := range usesIn(site.text) {
		if s.isUnknown(use.name) || s.isUndefined(use) {
			return written.AtMost(source.Unknown)
		}
		if s.defined[use.name].Text() != "" && !slices.Contains(names, use.name) {
			names = append(names, use.name)
		}
	}
	_, isString := result.(string)
	lostQuotes := !isString && !written.Span.IsZero() && strings.IndexAny(written.Span.Text(), `"'`) == 0
	if len(names) == 1 && !lostQuotes && harmless.MatchString(expression.ReplaceAllString(site.text, "")) {
		defined := s.defined[names[0]].At().AtMost(source.Derived)
		defined.Secret = defined.Secret || s.object.IsSecret(site.path)
		defined.Via = slices.Concat([]source.Related{{Span: written.Span, Message: "uses it as ${" + names[0] + "}"}}, written.Via, defined.Via)
		return defined
	}
	written.Via = slices.Clone(written.Via)
	for _, name := range names {
		written.Via = append(written.Via, source.Related{Span: s.defined[name].At().Span, Message: fmt.Sprintf("defines ${%s}", name)})
	}
	if lostQuotes {
		written.Via = append(written.Via, source.Related{Message: "kustomize drops these quotes before Flux fills in the variable"})
	}
	return written
}

// within locates the expression at an offset of a site, which matters in a
// script or a dashboard of many lines.
func (s substitution) within(site site, offset int) source.Location {
	location := s.object.Origin.Locate(site.path, site.part)
	if offset >= 0 && strings.Contains(site.text, "\n") && !location.Span.IsZero() {
		length := strings.IndexAny(site.text[offset:]+"\n", "}\n") + 1
		location.Span = source.Embed(site.text, location.Span).Span(offset, offset+length)
	}
	return location
}
