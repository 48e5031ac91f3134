package server

import (
	"encoding/json"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kval-lint/kval-lint/internal/ground/once"
)

// toTyped decodes data into a Kubernetes API type. Kubernetes' converter visits
// every field that a type has, and copies its whole cache for each new one, which
// can take a sixth of a run. So fill goes first, and the converter takes what it declines.
func toTyped(data map[string]any, object runtime.Object) error {
	if fill(reflect.ValueOf(object).Elem(), data) {
		return nil
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(data, object)
}

// fill sets a zero value from decoded JSON, and reports whether it could.
func fill(target reflect.Value, data any) bool {
	if data == nil {
		return true
	}
	switch target.Kind() {
	case reflect.String:
		text, isText := data.(string)
		target.SetString(text)
		return isText
	case reflect.Bool:
		truth, isBool := data.(bool)
		target.SetBool(truth)
		return isBool
	case reflect.Int32, reflect.Int64:
		number, isInteger := data.(int64)
		target.SetInt(number)
		return isInteger
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return fill(target.Elem(), data)
	case reflect.Slice:
		return fillSlice(target, data)
	case reflect.Map:
		return fillMap(target, data)
	case reflect.Struct:
		return fillStruct(target, data)
	}
	return false
}

func fillSlice(target reflect.Value, data any) bool {
	items, isList := data.([]any)
	if !isList {
		return viaJSON(target, data) // base64
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if !fill(target.Index(i), item) {
			return false
		}
	}
	return true
}

func fillMap(target reflect.Value, data any) bool {
	entries, isMap := data.(map[string]any)
	target.Set(reflect.MakeMapWithSize(target.Type(), len(entries)))
	key, value := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
	for name, entry := range entries {
		if value.SetZero(); !fill(key, name) || !fill(value, entry) {
			return false
		}
		target.SetMapIndex(key, value)
	}
	return isMap
}

func fillStruct(target reflect.Value, data any) bool {
	if _, decodesItself := target.Addr().Interface().(json.Unmarshaler); decodesItself {
		return viaJSON(target, data)
	}
	entries, isMap := data.(map[string]any)
	indexes := fieldIndexes(target.Type())
	for name, entry := range entries {
		if index, isField := indexes[name]; isField && !fill(target.FieldByIndex(index), entry) {
			return false
		}
	}
	return isMap
}

func viaJSON(target reflect.Value, data any) bool {
	text, err := json.Marshal(data)
	return err == nil && json.Unmarshal(text, target.Addr().Interface()) == nil
}

var indexesByType once.Map[reflect.Type, map[string][]int]

// fieldIndexes finds a struct's fields by JSON name, through those that it inlines.
func fieldIndexes(of reflect.Type) map[string][]int {
	return indexesByType.Get(of, func() map[string][]int {
		indexes := map[string][]int{}
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				indexes[name] = field.Index
			} else if field.Type.Kind() == reflect.Struct {
				for name, index := range fieldIndexes(field.Type) {
					indexes[name] = append([]int{field.Index[0]}, index...)
				}
			}
		}
		return indexes
	})
}
