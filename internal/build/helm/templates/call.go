package templates

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"
)

// Bound runs work, which alone may use Call and Step, until it ends or meets a limit.
func (s *Sandbox) Bound(work func()) error {
	done := make(chan any)
	// The budget stops the work by ending its goroutine.
	go func() {
		defer func() { done <- recover() }()
		if s.budget.exceeded == "" {
			work()
		}
	}()
	if cause := <-done; cause != nil {
		panic(cause)
	}
	if s.budget.exceeded != "" {
		return LimitError(s.budget.exceeded)
	}
	return nil
}

// Step charges for one step that goes through, or writes, a value.
func (s *Sandbox) Step(value any) { s.budget.step(s.budget.measure(value)) }

// A carrier takes arguments into a template, and the result out of it.
type carrier struct {
	Arguments []any
	result    any
}

// Keep is what the template hands its result to.
func (c *carrier) Keep(result any) string {
	c.result = result
	return ""
}

var callPlace = regexp.MustCompile(`^template: .*?: executing ".*?" at <.*?>: `)

// Call calls one function, text/template's own included, as a template would. A
// name that starts with a dot is a field or method of the first argument.
func (s *Sandbox) Call(name string, arguments ...any) (any, error) {
	words := []string{name}
	for i := range arguments {
		words = append(words, fmt.Sprintf("(index .Arguments %d)", i))
	}
	if strings.HasPrefix(name, ".") {
		words = append([]string{words[1] + name}, words[2:]...)
	}
	id := fmt.Sprint(name, "/", len(arguments))
	caller := s.root.Lookup(id)
	if caller == nil {
		var err error
		if caller, err = s.root.New(id).Parse("{{.Keep (" + strings.Join(words, " ") + ")}}"); err != nil {
			return nil, fmt.Errorf("there is no template function %q", name)
		}
	}
	made := &carrier{Arguments: arguments}
	if failure, failed := errors.AsType[template.ExecError](caller.Execute(&meteredWriter{budget: &s.budget}, made)); failed {
		return nil, errors.New(callPlace.ReplaceAllString(failure.Error(), ""))
	}
	return made.result, nil
}
