package explain

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A mismatch is a value that does not decode as its field's type.
type mismatch struct {
	// wanted completes "must be", as in "an integer".
	wanted string
	// malformed is set when the value has the right JSON type but not the form.
	malformed bool
	// meant is the value that the author plainly meant, or nil.
	meant any
	help  string
}

var shapeNouns = map[api.Shape]string{
	api.Object: "a map", api.Map: "a map", api.List: "a list", api.String: "a string", api.Bool: "true or false",
	api.Int32: "an integer", api.Int64: "an integer", api.Number: "a number", api.Bytes: "a base64 string",
	api.IntOrString: "an integer or a string", api.Quantity: "a quantity such as 500m, 2 or 128Mi",
	api.Time: "a time such as 2026-01-31T09:00:00Z", api.MicroTime: "a time such as 2026-01-31T09:00:00.000000Z",
}

// checkScalar returns nil when a value that is not null decodes as the type.
func checkScalar(value any, want *api.Type) *mismatch {
	var fits, wellFormed bool
	switch value := value.(type) {
	case string:
		fits, wellFormed = checkString(value, want.Shape)
	case bool:
		fits, wellFormed = want.Shape == api.Bool, true
	case int64:
		is32 := want.Shape == api.Int32 || want.Shape == api.IntOrString
		if is32 && (value > math.MaxInt32 || value < math.MinInt32) {
			return &mismatch{wanted: fmt.Sprintf("between %d and %d", math.MinInt32, math.MaxInt32), malformed: true}
		}
		fits, wellFormed = is32 || want.Shape == api.Int64 || want.Shape == api.Number || want.Shape == api.Quantity, true
	case float64:
		fits, wellFormed = want.Shape == api.Number || want.Shape == api.Quantity, true
	case []any:
		// Go's decoder also takes bytes as a list of numbers.
		asJSON, _ := json.Marshal(value)
		fits, wellFormed = want.Shape == api.Bytes && json.Unmarshal(asJSON, new([]byte)) == nil, true
	}
	switch {
	case fits && wellFormed:
		return nil
	case fits && want.Shape == api.Bytes:
		return &mismatch{wanted: shapeNouns[want.Shape], malformed: true, help: "encode the value; a Secret takes plain text under stringData"}
	case fits:
		return &mismatch{wanted: shapeNouns[want.Shape], malformed: true}
	}
	return newMismatch(value, want.Shape)
}

func checkString(text string, want api.Shape) (fits, wellFormed bool) {
	var err error
	switch want {
	case api.String, api.IntOrString:
	case api.Bytes:
		_, err = base64.StdEncoding.DecodeString(text)
	case api.Quantity:
		if hasHugeExponent(text) {
			return true, false
		}
		_, err = resource.ParseQuantity(strings.Trim(text, " "))
	case api.Time:
		_, err = time.Parse(time.RFC3339, text)
	case api.MicroTime:
		_, err = time.Parse(metav1.RFC3339Micro, text)
	default:
		return false, false
	}
	return true, err == nil
}

// hasHugeExponent guards against quantities such as 1e999999999, which
// Kubernetes' arithmetic would write out digit by digit.
func hasHugeExponent(text string) bool {
	at := strings.IndexAny(text, "eE")
	exponent, err := strconv.Atoi(strings.TrimSpace(text[at+1:]))
	return at >= 0 && err == nil && max(exponent, -exponent) > 9999
}

// newMismatch describes a value of the wrong JSON type.
func newMismatch(value any, want api.Shape) *mismatch {
	m := &mismatch{wanted: shapeNouns[want]}
	switch value := value.(type) {
	case string:
		number, err := strconv.ParseInt(value, 10, 32)
		isInteger := err == nil && strconv.FormatInt(number, 10) == value
		if isInteger && (want == api.Int32 || want == api.Int64 || want == api.Number) {
			m.meant, m.help = number, "remove the quotes"
		} else if want == api.Bool && (value == "true" || value == "false") {
			m.meant, m.help = value == "true", "remove the quotes"
		}
	case bool:
		if want == api.String {
			m.meant, m.help = strconv.FormatBool(value), "quote it; unquoted yes, no, on, off, y and n are booleans too"
		}
	case int64, float64:
		if want == api.String {
			m.meant, m.help = strings.ReplaceAll(fmt.Sprint(value), "+", ""), "quote it"
		}
	case map[string]any:
		if want == api.List {
			m.help = `start each item with "- "`
		}
	case []any:
		if want == api.Object || want == api.Map {
			m.help = `write its entries as "key: value", without dashes`
		}
	}
	return m
}

func (m *mismatch) fault(object *model.Object, path source.Path, value any) Fault {
	text, isString := value.(string)
	// YAML reads a manual's [NAME] as a list.
	if items, _ := value.([]any); len(items) == 1 && model.Placeholder(fmt.Sprint(items)) == fmt.Sprint(items) || model.Placeholder(text) != "" {
		return unknowable(path, source.Value)
	}
	// In quotes the number would be accepted, and would match no port.
	if _, isNumber := value.(int64); isNumber && path.Key() == "port" && object.Group() == "monitoring.coreos.com" && strings.HasSuffix(object.Kind(), "Monitor") {
		m = &mismatch{wanted: m.wanted, help: "write the port's name, and not its number"}
	}
	// Without quotes "400" would be accepted, and would let others write to the file.
	if _, isNumber := m.meant.(int64); isNumber && len(text) == len("400") && !strings.ContainsAny(text, "89") && (path.Key() == "mode" || path.Key() == "defaultMode") {
		m = &mismatch{wanted: m.wanted, help: fmt.Sprintf("write 0%s if it is octal, as for chmod, and %[1]s if it is decimal", text)}
	}
	fault := Fault{Class: WrongType, Path: path, Help: m.help}
	shown := Show(object, path, value)
	switch {
	case m.malformed:
		fault.Class = Invalid
		fault.Message = fmt.Sprintf("%s must be %s", subject(path), m.wanted)
		if shown != "" && m.help == "" {
			fault.Message += ", not " + shown
		}
	case shown == "":
		fault.Message = fmt.Sprintf("%s must be %s, but it is %s", subject(path), m.wanted, noun(value))
	default:
		fault.Message = fmt.Sprintf("%s must be %s, but %s is %s", subject(path), m.wanted, shown, noun(value))
	}
	if m.meant != nil && isString {
		fault.Edits = func(at source.Location) []model.Edit { return model.Unquote(at, text) }
	} else if m.meant != nil {
		fault.Edits = model.Quote
	}
	return fault
}

// TypeFault describes a field whose value has another type than it must.
func TypeFault(object *model.Object, path source.Path, want api.Shape) Fault {
	value, _ := path.Lookup(object.Data)
	return newMismatch(value, want).fault(object, path, value)
}
