package usage

import (
	"fmt"
	"slices"
)

// Choices and guards only yield hints, so those past these bounds can go.
const maxChoices, maxGuards = 8, 64

// allOf joins two lists of guards. Unbounded, "and $x $x" would double them each time.
func allOf(first, second []Guard) []Guard {
	all := slices.Concat(first, second)
	return all[:min(len(all), maxGuards)]
}

// A choice is what a term is under some guards. Charts put their switches in
// helpers that print "true", and in variables that a branch sets.
type choice struct {
	term
	guards []Guard
}

// withChoice adds a term to a list of choices, or the term's own if it has some.
func withChoice(choices []choice, t term, guards []Guard) []choice {
	more := t.choices
	if more == nil {
		more = []choice{{term: t}}
	}
	for _, next := range more[:min(len(more), maxChoices-len(choices))] {
		choices = append(slices.Clip(choices), choice{next.term, allOf(guards, next.guards)})
	}
	return choices
}

// prints adds to the output of the template that is being included.
func (w *walker) prints(t term) {
	if w.emit(t.value); !w.running.isFile {
		*w.output = withChoice(*w.output, t, w.guards[w.callerGuards:])
	}
}

// constant returns the text that a term prints as, if that is fixed.
func (t term) constant() (text string, isFixed bool) {
	if t.literal != nil {
		return fmt.Sprint(t.literal), true
	}
	if len(t.value) != 1 {
		return "", false
	}
	text, isText := t.value[0].(string)
	return text, isText && !hasGap(text)
}

// choose returns the guards under which some choice passes a test, and those
// under which none does.
func choose(choices []choice, test func(term) (guards []Guard, possible bool)) (ifTrue, ifFalse []Guard) {
	for _, next := range choices {
		guards, possible := test(next.term)
		if guards = allOf(next.guards, guards); !possible || len(guards) == 0 {
			continue
		}
		if ifTrue == nil {
			ifTrue = guards
		} else {
			ifTrue = withFallbacks(ifTrue, next.value)
		}
		ifFalse = allOf(ifFalse, guards[len(guards)-1].negated())
	}
	return ifTrue, ifFalse
}

// oneOf returns a term that is one of some choices.
func oneOf(v value, choices []choice) term {
	result := term{value: v, choices: choices}
	result.ifTrue, result.ifFalse = choose(choices, func(t term) ([]Guard, bool) {
		text, isFixed := t.constant()
		return t.when(true), !isFixed || text != "" && t.literal != false
	})
	return result
}

// equalTo returns the guards under which a term is a text, and is not.
func (t term) equalTo(want string) (ifTrue, ifFalse []Guard) {
	if t.choices == nil && t.subject() != nil {
		return []Guard{{Path: t.subject(), Want: want}}, []Guard{{Path: t.subject(), Want: Unlike(want)}}
	}
	return choose(t.choices, func(t term) ([]Guard, bool) {
		if text, isFixed := t.constant(); isFixed {
			return nil, text == want
		}
		if want == "true" || want == "false" {
			return t.when(want == "true"), true
		}
		guards, _ := t.equalTo(want)
		return guards, guards != nil
	})
}

// withFallbacks marks guards as needless for the uses of some other values.
func withFallbacks(guards []Guard, fallbacks value) []Guard {
	guards = slices.Clone(guards)
	for i := range guards {
		for _, member := range fallbacks {
			if r, isRef := member.(*ref); isRef && len(guards[i].Fallbacks) < maxChoices {
				guards[i].Fallbacks = append(slices.Clip(guards[i].Fallbacks), r.path)
			}
		}
	}
	return guards
}
