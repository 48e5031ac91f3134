package deploy

import "sync"

// sharing records which charts get each file or object of values. One that is
// passed to several, such as a cluster's common settings, is not meant to be
// read whole by each.
type sharing struct {
	firstChart, shared sync.Map
}

// Pass records, while planning, that a chart gets the values from a source. A
// source is a file's path, a Ref, or anything else that can be compared.
func (s *Site) Pass(source any, chart Chart) {
	name := chart.Named.Text()
	if first, _ := s.sharing.firstChart.LoadOrStore(source, name); first != name {
		s.sharing.shared.Store(source, true)
	}
}

// PassObject is Pass for a key of a ConfigMap or Secret. A run that follows only
// some releases cannot tell that no other chart gets it.
func (s *Site) PassObject(source any, chart Chart) {
	s.Pass(source, chart)
	if !s.MayReachRequested(ValuesElsewhere) {
		s.sharing.shared.Store(source, true)
	}
}

// AddFrom adds the values that come from one source.
func (v *Values) AddFrom(site *Site, source any, add func()) {
	first := len(v.Layers)
	add()
	for i := first; i < len(v.Layers); i++ {
		v.Layers[i].Shared = func() bool {
			_, shared := site.sharing.shared.Load(source)
			return shared
		}
	}
}
