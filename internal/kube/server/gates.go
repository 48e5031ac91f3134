package server

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
)

// A switchboard answers Kubernetes' questions about feature gates. It lets one
// goroutine try an object with more gates on, while the others see no change.
type switchboard struct {
	featuregate.FeatureGate
	states atomic.Pointer[map[featuregate.Feature]gateState]

	oneTrial sync.Mutex
	trial    atomic.Pointer[gateTrial]
}

type gateState struct {
	on, switchable bool
	// named is set when the settings give the state, so that it is no guess.
	named bool
}

type gateTrial struct {
	except featuregate.Feature
	opened []featuregate.Feature
}

var gates = &switchboard{FeatureGate: feature.DefaultFeatureGate}

func init() { feature.DefaultFeatureGate = gates }

func (s *switchboard) state(name featuregate.Feature) gateState {
	if states := s.states.Load(); states != nil {
		if state, known := (*states)[name]; known {
			return state
		}
	}
	return gateState{on: s.FeatureGate.Enabled(name)}
}

// Enabled reports whether a gate is on for the calling goroutine.
func (s *switchboard) Enabled(name featuregate.Feature) bool {
	state, trial := s.state(name), s.trial.Load()
	if state.on || !state.switchable || trial == nil || name == trial.except || !isInTrial() {
		return state.on
	}
	if !slices.Contains(trial.opened, name) {
		trial.opened = append(trial.opened, name)
	}
	return true
}

// withAllOn runs a function with every gate on that a cluster could switch on,
// except one. It returns those that were off and were asked about.
func (s *switchboard) withAllOn(except featuregate.Feature, run func()) []featuregate.Feature {
	s.oneTrial.Lock()
	defer s.oneTrial.Unlock()
	trial := &gateTrial{except: except}
	s.trial.Store(trial)
	defer s.trial.Store(nil)
	markTrial(run)
	slices.Sort(trial.opened)
	return trial.opened
}

// markTrial is a frame that only a trial has on its stack. Kubernetes passes no
// context to a gate, so nothing else tells its goroutine from the rest.
//
//go:noinline
func markTrial(run func()) { run() }

func isInTrial() bool {
	mark := reflect.ValueOf(markTrial).Pointer()
	var callers [64]uintptr
	for skip := 0; ; skip += len(callers) {
		count := runtime.Callers(skip, callers[:])
		if slices.ContainsFunc(callers[:count], func(pc uintptr) bool { return runtime.FuncForPC(pc).Entry() == mark }) {
			return true
		}
		if count < len(callers) {
			return false
		}
	}
}
