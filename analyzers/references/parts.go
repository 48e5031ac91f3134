package references

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// An offer is the keys, ports or listeners of one target.
type offer struct {
	parts []reference.Part
	has   map[[2]string]bool
	isAll bool
}

type offerKey struct{ *reference.Target }

func (c check) offerOf(t *reference.Target) offer {
	return model.Across(c.Cluster, offerKey{t}, func() offer {
		o := offer{has: map[[2]string]bool{}}
		o.parts, o.isAll = t.Parts()
		for _, part := range o.parts {
			o.has[[2]string{string(part.Sort), part.Name}] = true
		}
		return o
	})
}

func (o offer) holds(part reference.Part) bool { return o.has[[2]string{string(part.Sort), part.Name}] }

func (o offer) refuses(part reference.Part) bool {
	// AWS's load balancer controller takes this port for a pointer to an annotation.
	return o.isAll && !o.holds(part) && model.Placeholder(part.Name) == "" && part.Name != "use-annotation"
}

// parts reports what a reference asks for and every one of its targets lacks.
func (c check) parts(ref reference.Reference, targets []*reference.Target) {
	for _, part := range ref.Parts {
		if slices.ContainsFunc(targets, func(t *reference.Target) bool { return !c.offerOf(t).refuses(part) }) {
			continue
		}
		if part.Sort == reference.Key && c.isEdited(ref.To) {
			continue
		}
		target := targets[0]
		message := fmt.Sprintf("%s has no %s %s", describe(ref.To), part.Sort, spell(part))
		there, help := definition(target), ""
		if number, isBehind := portInFrontOf(target, part); isBehind {
			message += fmt.Sprintf("; that is the targetPort of its port %s", number.Name)
			there, help = end{target.Object, number.Path, "is the Service's port"}, "a backend names the Service's own port"
		} else if meant, hint := choose(part, c.offerOf(target).parts); hint != "" {
			message += hint
			there = end{target.Object, meant.Path, fmt.Sprintf("is its %s %s", meant.Sort, spell(meant))}
		}
		c.report(ruleBroken, end{ref.From.Object, part.Path, message}, help, there)
	}
}

func spell(part reference.Part) string {
	if part.Sort == reference.PortNumber || part.Sort == reference.ListenerPort {
		return part.Name
	}
	return strconv.Quote(part.Name)
}

// mostListed keeps a message to one line.
const mostListed = 4

// choose returns the part that may be meant, and the end of a message that names it.
func choose(wanted reference.Part, offered []reference.Part) (meant reference.Part, hint string) {
	var alike []reference.Part
	var names, spelt []string
	for _, part := range offered {
		if part.Sort == wanted.Sort && !slices.Contains(spelt[:min(len(spelt), mostListed+1)], spell(part)) {
			alike, names, spelt = append(alike, part), append(names, part.Name), append(spelt, spell(part))
		}
	}
	if match, isNear := suggest.Nearest(wanted.Name, names); isNear {
		meant = alike[slices.Index(names, match.Name)]
		return meant, fmt.Sprintf("; did you mean %s?", spell(meant))
	}
	if len(alike) == 0 || len(alike) > mostListed {
		return meant, ""
	}
	return alike[0], "; it has " + strings.Join(spelt, ", ")
}

// portInFrontOf returns the Service's port whose targetPort was asked for in its place.
func portInFrontOf(service *reference.Target, wanted reference.Part) (port reference.Part, found bool) {
	reference.Each(service.Data, nil, "spec.ports[].targetPort", func(path source.Path, value any) {
		at := path.Parent().Child("port")
		if number := source.Get[int64](service.Data, at...); !found && number != 0 && fmt.Sprint(value) == wanted.Name {
			port, found = reference.Part{Name: strconv.FormatInt(number, 10), Path: at}, true
		}
	})
	return port, found
}

// environment reports an envFrom whose source holds nothing but whole files of variables.
func (c check) environment(ref reference.Reference, targets []*reference.Target) {
	if ref.Use != reference.Environment || len(targets) > 1 {
		return
	}
	offered := c.offerOf(targets[0])
	if !offered.isAll || slices.ContainsFunc(offered.parts, func(key reference.Part) bool { return !strings.HasSuffix(key.Name, ".env") }) {
		return
	}
	key := offered.parts[0]
	if text := source.Get[string](targets[0].Data, "data", key.Name); ref.To.Kind == reference.ConfigMap && !strings.Contains(text, "=") {
		return // it is a setting such as "spring.env"
	}
	message := fmt.Sprintf("envFrom sets none of the variables in %q, because %s holds that file as one key", key.Name, describe(ref.To))
	c.report(ruleBroken, end{ref.From.Object, ref.Path, message}, `give each variable a key; in a generator, list the file under "envs"`,
		end{targets[0].Object, key.Path, "is that key"})
}
