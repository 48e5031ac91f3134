package source

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/limits"
)

var (
	errTooDeep  = fmt.Errorf("nesting is deeper than the limit of %d levels", limits.Nesting)
	errTooLarge = fmt.Errorf("aliases expand past the limit of %d MiB a document", limits.ExpandedBytes>>20)
)

// decode gives the document the meaning that sigs.k8s.io/yaml gives it. That
// library goes through JSON text, which doubles the cost, so ordinary data is
// converted directly and only the rest takes the long way.
func (d *Document) decode() error {
	text := []byte(d.Text())
	if !strings.HasSuffix(d.Text(), "\n") {
		text = append(text, '\n')
	}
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
	var ordinary bool
	if d.Data, ordinary = convert(parsed); ordinary {
		return nil
	}
	// Keys of different types can collide once they are printed.
	d.mayRepeatKeys, d.Data = true, nil
	asJSON, err := sigsyaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(asJSON, &d.Data)
}

// convert reports false for data that a trip through JSON would change.
func convert(value any) (converted any, ordinary bool) {
	switch typed := value.(type) {
	case nil, bool:
		return value, true
	case string:
		return value, utf8.ValidString(typed)
	case int:
		return int64(typed), true
	case float64:
		return value, typed != math.Trunc(typed) && !math.IsNaN(typed)
	case []any:
		for i, item := range typed {
			if typed[i], ordinary = convert(item); !ordinary {
				return nil, false
			}
		}
		return value, true
	case map[any]any:
		fields := make(map[string]any, len(typed))
		for key, item := range typed {
			name, isString := key.(string)
			if fields[name], ordinary = convert(item); !ordinary || !isString || !utf8.ValidString(name) {
				return nil, false
			}
		}
		return fields, true
	}
	return nil, false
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
