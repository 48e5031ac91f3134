package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source/simpleyaml"
)

var (
	errTooDeep  = fmt.Errorf("nesting is deeper than the limit of %d levels", limits.Nesting)
	errTooLarge = fmt.Errorf("aliases expand past the limit of %d MiB a document", limits.ExpandedBytes>>20)
)

// decode gives the document the meaning that sigs.k8s.io/yaml gives it.
func (d *Document) decode() error {
	var simple bool
	if d.Data, simple = simpleyaml.Read(d.Text()); simple {
		return nil
	}
	text := []byte(d.Text())
	if !strings.HasSuffix(d.Text(), "\n") {
		text = append(text, '\n')
	}
	// This first pass finds repeated keys, and sizes that JSON text could not hold.
	var parsed any
	err := yamlv2.UnmarshalStrict(text, &parsed)
	if _, repeats := errors.AsType[*yamlv2.TypeError](err); repeats {
		d.mayRepeatKeys, parsed = true, nil
		err = yamlv2.Unmarshal(text, &parsed)
	}
	if err != nil {
		return err
	}
	if err := checkSize(parsed); err != nil {
		return err
	}
	d.mayRepeatKeys = d.mayRepeatKeys || hasTypedKeys(parsed)
	asJSON, err := sigsyaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(asJSON, &d.Data)
}

// hasTypedKeys finds the keys, such as 1 or yes, that can collide with a string
// once they are printed.
func hasTypedKeys(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasTypedKeys)
	case map[any]any:
		for key, item := range value {
			if _, isString := key.(string); !isString || hasTypedKeys(item) {
				return true
			}
		}
	}
	return false
}

// checkSize refuses data that later steps could not walk or print in bounds.
// Aliased strings share memory, so the parser's own guard does not see them.
func checkSize(data any) error {
	var size sizer
	size.add(data, 0)
	switch {
	case size.tooDeep:
		return errTooDeep
	case size.bytes > limits.ExpandedBytes:
		return errTooLarge
	}
	return nil
}

type sizer struct {
	bytes   int
	tooDeep bool
}

func (s *sizer) add(value any, depth int) {
	if depth > limits.Nesting {
		s.tooDeep = true
		return
	}
	s.bytes++
	switch value := value.(type) {
	case string:
		s.bytes += len(value)
	case []any:
		for _, item := range value {
			s.add(item, depth+1)
		}
	case map[string]any:
		for _, item := range value {
			s.add(item, depth+1)
		}
	case map[any]any:
		for key, item := range value {
			s.add(key, depth+1)
			s.add(item, depth+1)
		}
	}
}
