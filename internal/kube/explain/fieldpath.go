package explain

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// internalNames maps the paths of Kubernetes' internal types to those that
// people write, where they differ by more than letter case or one level.
var internalNames = strings.NewReplacer(
	"spec.validation.", "spec.versions[0].schema.",
	"spec.subresources.", "spec.versions[0].subresources.",
	"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
	"spec.selectableFields", "spec.versions[0].selectableFields",
	"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
)

var firstStep = regexp.MustCompile(`^(?:\[([^\]]*)\]|\.?([^.\[]*))`)

// resolve follows a path as the server prints it, such as data[a.b] or
// spec.labels.example.com/team, which is ambiguous without the data. It returns
// the part that exists and the names of the steps that do not.
func resolve(data any, printed string) (found source.Path, rest []string) {
	if printed == "<nil>" {
		return nil, nil
	}
	for printed != "" {
		step, value, remainder := nextStep(data, printed)
		if step == nil {
			break
		}
		found, data, printed = append(found, step), value, remainder
	}
	for printed != "" {
		step := firstStep.FindStringSubmatch(printed)
		rest = append(rest, step[1]+step[2])
		printed = printed[max(len(step[0]), 1):]
	}
	return found, rest
}

func nextStep(data any, printed string) (step, value any, remainder string) {
	plain := firstStep.FindStringSubmatch(printed)
	if items, isList := data.([]any); isList {
		if index, err := strconv.Atoi(plain[1] + plain[2]); err == nil && index >= 0 && index < len(items) {
			return index, items[index], printed[len(plain[0]):]
		}
		// Some paths leave the index out, which is clear enough with one item.
		if len(items) == 1 && plain[2] != "" {
			return 0, items[0], printed
		}
		return nil, nil, ""
	}
	fields, _ := data.(map[string]any)
	text, closer := strings.TrimPrefix(printed, "."), ""
	if strings.HasPrefix(text, "[") {
		text, closer = text[1:], "]"
	}
	// The longest key wins, since keys may hold dots and brackets.
	for end := len(text); end >= 0; end-- {
		after, closed := strings.CutPrefix(text[end:], closer)
		if !closed || after != "" && after[0] != '.' && after[0] != '[' {
			continue
		}
		if value, has := fields[text[:end]]; has {
			return text[:end], value, after
		}
	}
	return nil, nil, ""
}

// search returns the shallowest path below root whose key or value is wanted.
func search(data any, root source.Path, wanted func(path source.Path, value any) bool) (source.Path, bool) {
	for queue := []source.Path{root}; len(queue) > 0; queue = queue[1:] {
		value, _ := queue[0].Lookup(data)
		if len(queue[0]) > len(root) && wanted(queue[0], value) {
			return queue[0], true
		}
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				queue = append(queue, queue[0].Child(key))
			}
		case []any:
			for i := range value {
				queue = append(queue, queue[0].Child(i))
			}
		}
	}
	return nil, false
}

// scalarText prints a scalar of any Go type, so that the value in a server's
// error can be compared with decoded data.
func scalarText(value any) (text string, isScalar bool) {
	reflected := reflect.Indirect(reflect.ValueOf(value))
	if reflected.Kind() == reflect.Slice && reflected.Len() == 1 {
		reflected = reflect.Indirect(reflect.ValueOf(reflected.Index(0).Interface()))
	}
	if reflected.Kind() == reflect.String {
		return reflected.String(), true
	}
	if !reflected.IsValid() || reflected.Kind() > reflect.Float64 {
		return "", false
	}
	return fmt.Sprint(reflected.Interface()), true
}
