package podsecurity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
)

// A placer finds the field behind each violation, which the library does not give,
// by checking pods that hold one part of the real one.
type placer struct {
	checker
	pod     *corev1.Pod
	request *admit.Request
	faults  []admit.Fault
}

func faultsOf(pod *corev1.Pod, request *admit.Request, c checker) []admit.Fault {
	all := c.violations(pod)
	if len(all) == 0 {
		return nil
	}
	p, spec := &placer{checker: c, pod: pod, request: request}, source.Path{"spec"}
	for _, key := range slices.Sorted(maps.Keys(pod.Annotations)) {
		p.field(source.Path{"metadata", "annotations", key}, source.Value, func(part *corev1.Pod) { part.Annotations = map[string]string{key: pod.Annotations[key]} })
	}
	p.field(spec.Child("hostNetwork"), source.Value, func(part *corev1.Pod) { part.Spec.HostNetwork = pod.Spec.HostNetwork })
	p.field(spec.Child("hostPID"), source.Value, func(part *corev1.Pod) { part.Spec.HostPID = pod.Spec.HostPID })
	p.field(spec.Child("hostIPC"), source.Value, func(part *corev1.Pod) { part.Spec.HostIPC = pod.Spec.HostIPC })
	for i := range pod.Spec.Volumes {
		at := spec.Child("volumes", i)
		for key, value := range source.Get[map[string]any](request.Sent.Data, at...) {
			if key != "name" && value != nil && (len(at) == 3 || key < at.Key()) {
				at = spec.Child("volumes", i, key)
			}
		}
		p.field(at, source.Key, func(part *corev1.Pod) { part.Spec.Volumes = pod.Spec.Volumes[i : i+1] })
	}
	inherited := p.check(func(part *corev1.Pod) { part.Spec.SecurityContext = pod.Spec.SecurityContext })
	for _, found := range inherited {
		p.add(p.written(spec.Child("securityContext"), found), found)
	}
	for i, container := range pod.Spec.InitContainers {
		p.container(spec.Child("initContainers", i), container, inherited)
	}
	for i, container := range pod.Spec.Containers {
		p.container(spec.Child("containers", i), container, inherited)
	}
	if len(p.faults) == 0 {
		p.faults = append(p.faults, admit.Fault{Path: spec, Part: source.Key, Message: all[0].String()})
	}
	return p.faults
}

// check keeps the two fields that decide which checks apply.
func (p *placer) check(fill func(part *corev1.Pod)) []violation {
	part := &corev1.Pod{Spec: corev1.PodSpec{OS: p.pod.Spec.OS, HostUsers: p.pod.Spec.HostUsers}}
	fill(part)
	return p.violations(part)
}

func (p *placer) field(at source.Path, part source.Part, fill func(part *corev1.Pod)) {
	for _, found := range p.check(fill) {
		p.faults = append(p.faults, admit.Fault{Path: at, Part: part, Message: found.String()})
	}
}

func (p *placer) add(at source.Path, found violation) {
	p.faults = append(p.faults, admit.Fault{Path: at, Message: found.String()})
}

// written returns the first field below a path that a check judges, or else that path.
func (p *placer) written(within source.Path, found violation) source.Path {
	at := within
	source.Walk(source.Get[any](p.request.Sent.Data, within...), within, func(path source.Path, value any) {
		isUnset := value == nil || value == "" || value == int64(0) && path.Key() == "hostPort"
		if len(at) == len(within) && path.Key() == fieldOf[found.id] && path.Key() != "" && !isUnset {
			at = path
		}
	})
	return at
}

// container gives one fault for all that it fails to set, since one edit mends them.
func (p *placer) container(at source.Path, container corev1.Container, inherited []violation) {
	var reasons []string
	var details []source.Related
	for _, found := range p.check(func(part *corev1.Pod) {
		part.Spec.SecurityContext, part.Spec.Containers = p.pod.Spec.SecurityContext, []corev1.Container{container}
	}) {
		switch field := p.written(at, found); {
		case slices.Contains(inherited, found):
		case len(field) > len(at):
			p.add(field, found)
		case found.id == "hostPorts": // hostNetwork gives these, and has its own finding
		default:
			reasons, details = append(reasons, found.ForbiddenReason), append(details, source.Related{Message: found.ForbiddenDetail})
		}
	}
	if len(reasons) > 0 {
		message := fmt.Sprintf("container %q lacks settings (%s)", container.Name, strings.Join(reasons, ", "))
		p.faults = append(p.faults, admit.Fault{Path: at.Child("securityContext"), Lacking: true, Message: message, Notes: details})
	}
}
