package reference

import (
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Selector is a field that picks pods or Services by their labels.
type Selector struct {
	From model.Member
	// Path leads to the Labels.
	Path   source.Path
	Labels map[string]string
	// OfServices is false for a selector of pods.
	OfServices bool
	// Places is empty if every namespace is searched.
	Places []Place
	// Ports are the names that it asks of what it selects.
	Ports []Part
}

type selectorRow struct {
	at         source.Path
	ofServices bool
	ports      string
}

var matchLabels = source.Path{"spec", "selector", "matchLabels"}

var selectorRows = map[Kind]selectorRow{
	Service:                           {at: source.Path{"spec", "selector"}, ports: "spec.ports[].targetPort"},
	{"policy", "PodDisruptionBudget"}: {at: matchLabels},
	{monitoring, "PodMonitor"}:        {at: matchLabels, ports: "spec.podMetricsEndpoints[].port"},
	{monitoring, "ServiceMonitor"}:    {at: matchLabels, ofServices: true, ports: "spec.endpoints[].port"},
}

// addedLabels are put on pods by their controllers.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"rollouts-pod-template-hash", "job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid",
}

// SelectorOf returns an object's selector. It leaves out matchExpressions, and the
// labels that controllers add, so it may select more than the real one.
func SelectorOf(from model.Member) (Selector, bool) {
	r, selects := selectorRows[KindOf(from.Object)]
	if !selects || source.Get[string](from.Data, "spec", "type") == "ExternalName" {
		return Selector{}, false
	}
	labels, areKnown := labelsAt(from.Data, r.at)
	maps.DeleteFunc(labels, func(key, _ string) bool { return slices.Contains(addedLabels, key) })
	s := Selector{From: from, Path: r.at, Labels: labels, OfServices: r.ofServices}
	if r.ports != "" {
		s.Ports = slices.DeleteFunc(partField{PortNumber, r.ports}.read(from.Data, nil), func(port Part) bool { return port.Sort != PortName })
	}
	if source.Get[bool](from.Data, "spec", "namespaceSelector", "any") {
		return s, areKnown && len(labels) > 0
	}
	Each(from.Data, nil, "spec.namespaceSelector.matchNames[]", func(_ source.Path, value any) {
		namespace, _ := value.(string)
		s.Places = append(s.Places, PlaceIn(from.Unit, namespace))
	})
	if len(s.Places) == 0 {
		s.Places = []Place{PlaceOf(from)}
	}
	return s, areKnown && len(labels) > 0
}

func labelsAt(data map[string]any, at source.Path) (labels map[string]string, areKnown bool) {
	labels, areKnown = map[string]string{}, true
	for key, value := range source.Get[map[string]any](data, at...) {
		text, isText := value.(string)
		labels[key], areKnown = text, areKnown && isText && !model.AnyPlaceholder(key, text)
	}
	return labels, areKnown
}

// A Labelled is a Service, or the pods of one template.
type Labelled struct {
	model.Member
	// Path leads to the Labels, and Spec to the pod spec. That is nil for a Service.
	Path, Spec source.Path
	Labels     map[string]string
	Place      Place
	// IsExact is false when it may get other labels than these.
	IsExact bool
}

// LabelledOf returns what selectors can pick of an object.
func LabelledOf(m model.Member) (all []*Labelled) {
	kind := KindOf(m.Object)
	add := func(at, spec source.Path) {
		labels, areKnown := labelsAt(m.Data, at)
		isExact := areKnown && !m.Partial && !m.MayBePatch && (kind == Service || kind.IsWorkload())
		all = append(all, &Labelled{Member: m, Path: at, Spec: spec, Labels: labels, Place: PlaceOf(m), IsExact: isExact})
	}
	if kind == Service {
		add(source.Path{"metadata", "labels"}, nil)
	}
	for _, spec := range m.PodSpecs() {
		add(spec.Parent().Child("metadata", "labels"), spec)
	}
	return all
}

// Misses returns, sorted, the selector's keys that the labels do not satisfy.
func (s Selector) Misses(l *Labelled) (keys []string) {
	for key, value := range s.Labels {
		if has, isSet := l.Labels[key]; !isSet || has != value {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// A label is one pair on pods or on Services, in one place or, for the zero Place, in any.
type label struct {
	place      Place
	onService  bool
	key, value string
}

// Labels finds what selectors select in one cluster.
type Labels struct {
	All     []*Labelled
	byLabel map[label][]*Labelled
}

type labelsKey struct{}

// LabelsIn returns the labels of a cluster's applied units, which are indexed once.
func LabelsIn(cluster *model.Cluster) *Labels {
	return model.Across(cluster, labelsKey{}, func() *Labels {
		x := &Labels{byLabel: map[label][]*Labelled{}}
		for _, m := range In(cluster).Members {
			x.All = append(x.All, LabelledOf(m)...)
		}
		for _, l := range x.All {
			for key, value := range l.Labels {
				for _, place := range []Place{l.Place, {}} {
					pair := label{place, l.Spec == nil, key, value}
					x.byLabel[pair] = append(x.byLabel[pair], l)
				}
			}
		}
		return x
	})
}

// Select returns what a selector picks.
func (x *Labels) Select(s Selector) (selected []*Labelled) {
	places := s.Places
	if len(places) == 0 {
		places = []Place{{}}
	}
	for _, place := range places {
		// Whatever has all the labels has the rarest.
		var rarest []*Labelled
		first := true
		for key, value := range s.Labels {
			if having := x.byLabel[label{place, s.OfServices, key, value}]; first || len(having) < len(rarest) {
				rarest, first = having, false
			}
		}
		for _, l := range rarest {
			if len(s.Misses(l)) == 0 {
				selected = append(selected, l)
			}
		}
	}
	return selected
}
