package references

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// namedPorts returns the names in the list of ports of a container or a Service's spec.
func namedPorts(object *model.Object, holder source.Path) (ports []reference.Part) {
	reference.Each(object.Data, holder, "ports[].name", func(path source.Path, value any) {
		if name, _ := value.(string); name != "" {
			ports = append(ports, reference.Part{Sort: reference.PortName, Name: name, Path: path})
		}
	})
	return ports
}

func portsOf(l *reference.Labelled) (ports []reference.Part) {
	if l.Spec == nil {
		return namedPorts(l.Object, source.Path{"spec"})
	}
	for _, container := range l.Containers(l.Spec) {
		// Of the init containers, only sidecars serve.
		if container.Parent().Key() == "containers" || source.Get[string](l.Data, container.Child("restartPolicy")...) == "Always" {
			ports = append(ports, namedPorts(l.Object, container)...)
		}
	}
	return ports
}

func mayBe(port, wanted reference.Part) bool {
	return port.Name == wanted.Name || model.Placeholder(port.Name) != ""
}

func protocolOf(object *model.Object, port reference.Part) string {
	return cmp.Or(source.Get[string](object.Data, port.Path.Parent().Child("protocol")...), "TCP")
}

// selectedPorts reports a port's name that nothing which is selected has.
func (c check) selectedPorts(s reference.Selector, selected []*reference.Labelled) {
	if len(s.Ports) == 0 || slices.ContainsFunc(selected, func(l *reference.Labelled) bool { return !l.IsExact || !isFinal(l.Member) }) {
		return
	}
	for _, wanted := range s.Ports {
		protocol := protocolOf(s.From.Object, wanted)
		serves := func(l *reference.Labelled) bool {
			return slices.ContainsFunc(portsOf(l), func(port reference.Part) bool {
				has := protocolOf(l.Object, port)
				return mayBe(port, wanted) && (s.From.Kind() != "Service" || has == protocol || model.AnyPlaceholder(has, protocol))
			})
		}
		if !slices.ContainsFunc(selected, serves) {
			c.lacksPort(s, wanted, selected)
		}
	}
}

func (c check) lacksPort(s reference.Selector, wanted reference.Part, selected []*reference.Labelled) {
	// A selector is written for what comes with it. Other matches may be there by chance.
	beside := slices.IndexFunc(selected, func(l *reference.Labelled) bool { return reference.Batch(l.Unit) == reference.Batch(c.Unit) })
	l := selected[max(beside, 0)]
	if beside < 0 && c.gapsFor(reference.Service).in[l.Place] || !c.IsWhole() {
		return
	}
	ports, own := portsOf(l), end{s.From.Object, wanted.Path, ""}
	if i := slices.IndexFunc(ports, func(port reference.Part) bool { return port.Name == wanted.Name }); i >= 0 {
		own.says = fmt.Sprintf("the port %q of %s is %s, but the Service's is %s", wanted.Name, l, protocolOf(l.Object, ports[i]), protocolOf(s.From.Object, wanted))
		c.report(ruleBroken, own, "give both the same protocol", end{l.Object, ports[i].Path, "is the container's port"})
		return
	}
	meant, hint := choose(wanted, ports)
	if !s.OfServices && !suggest.IsSlip(wanted.Name, meant.Name) && slices.ContainsFunc(selected, c.mayGetSidecar) {
		return
	}
	there, help := end{l.Object, l.Path, "has the labels that are selected"}, ""
	if hint != "" {
		there = end{l.Object, meant.Path, "is its port " + spell(meant)}
	}
	if s.OfServices {
		help = "name a port of the Service, and not one of the container"
	}
	own.says = fmt.Sprintf("the selected %s has no port named %q%s", l, wanted.Name, hint)
	c.report(ruleBroken, own, help, there)
}

// mayGetSidecar reports whether a pod or its namespace asks a webhook for further containers.
func (c check) mayGetSidecar(l *reference.Labelled) bool {
	asks := func(metadata any) bool {
		for _, field := range []string{"labels", "annotations"} {
			for key, value := range source.Get[map[string]any](metadata, field) {
				if containsAny(key, "inject", "sidecar", "istio.io/rev", "dapr.io/") && value != "false" && value != "disabled" {
					return true
				}
			}
		}
		return false
	}
	return asks(source.Get[any](l.Data, l.Path.Parent()...)) ||
		slices.ContainsFunc(c.Cluster.Named("Namespace", l.Namespace()), func(m model.Member) bool { return asks(m.Data["metadata"]) })
}

// probedPorts are the fields of a container that the kubelet looks up among its own ports.
var probedPorts = []string{
	"livenessProbe.httpGet.port", "readinessProbe.httpGet.port", "startupProbe.httpGet.port",
	"livenessProbe.tcpSocket.port", "readinessProbe.tcpSocket.port", "startupProbe.tcpSocket.port",
	"lifecycle.postStart.httpGet.port", "lifecycle.preStop.httpGet.port",
}

func (c check) probes(m model.Member) {
	if !reference.KindOf(m.Object).IsWorkload() {
		return // an operator adds ports to its template
	}
	for _, spec := range m.PodSpecs() {
		for _, container := range m.Containers(spec) {
			for _, field := range probedPorts {
				reference.Each(m.Data, container, field, func(path source.Path, value any) {
					name, _ := value.(string)
					// A number in quotes is the API server's to refuse.
					if _, err := strconv.Atoi(name); err != nil && name != "" && model.Placeholder(name) == "" {
						c.probe(m, spec, container, reference.Part{Sort: reference.PortName, Name: name, Path: path})
					}
				})
			}
		}
	}
}

func (c check) probe(m model.Member, spec, container source.Path, wanted reference.Part) {
	ports := namedPorts(m.Object, container)
	if slices.ContainsFunc(ports, func(port reference.Part) bool { return mayBe(port, wanted) }) {
		return
	}
	own := end{m.Object, wanted.Path, fmt.Sprintf("the container has no port named %q", wanted.Name)}
	for _, other := range m.Containers(spec) {
		for _, port := range namedPorts(m.Object, other) {
			if port.Name == wanted.Name {
				own.says += ", and the kubelet does not look in the others"
				c.report(ruleBroken, own, "write the port's number", end{m.Object, port.Path, "is another container's port"})
				return
			}
		}
	}
	there := end{m.Object, container.Child("name"), "is the container"}
	if meant, hint := choose(wanted, ports); hint != "" {
		own.says, there = own.says+hint, end{m.Object, meant.Path, "is its port " + spell(meant)}
	}
	c.report(ruleBroken, own, "", there)
}
