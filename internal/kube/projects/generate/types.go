package main

import (
	"slices"
	"strings"
)

// A valueType is the JSON form of a Go type.
type valueType struct {
	// name is a scalar or a type of Kubernetes' tables, as they write it, or list, dictionary or record.
	name   string
	elem   *valueType
	record *recordType

	words       []string
	pattern     string
	least, most *int64
}

const list, dictionary, record = "[]", "{}", "record"

var anything = valueType{name: "any"}

// A recordType is a struct of the project's own.
type recordType struct {
	name   string
	fields map[string]*field
}

type field struct {
	valueType
	required bool
}

// A kind is one version of a kind.
type kind struct {
	apiVersion, name string
}

type root struct {
	*recordType
	namespaced bool
}

func (t valueType) holdsPods() bool {
	if t.elem != nil {
		return t.elem.holdsPods()
	}
	return slices.Contains([]string{"core.v1.PodTemplateSpec", "core.v1.PodSpec", "core.v1.Container", "batch.v1.JobSpec"}, t.name)
}

// A merger widens the types of one release until they take all that another takes.
type merger map[[2]*recordType]bool

func (m merger) records(into, other *recordType) {
	if m[[2]*recordType{into, other}] {
		return
	}
	m[[2]*recordType{into, other}] = true
	for name, own := range into.fields {
		if theirs := other.fields[name]; theirs == nil {
			own.required = false
		} else {
			*own = field{m.values(own.valueType, theirs.valueType), own.required && theirs.required}
		}
	}
	for name, theirs := range other.fields {
		if into.fields[name] == nil {
			into.fields[name] = &field{valueType: theirs.valueType}
		}
	}
}

func (m merger) values(own, other valueType) valueType {
	switch both := []string{own.name, other.name}; {
	case own.name == other.name:
	case strings.HasPrefix(own.name, "int") && strings.HasPrefix(other.name, "int") && !slices.Contains(both, "int-or-string"):
		own.name = "int64"
	case slices.Contains(both, "string") && slices.Contains(both, "duration"):
		return valueType{name: "string"}
	default:
		return anything
	}
	if own.elem != nil {
		elem := m.values(*own.elem, *other.elem)
		own.elem = &elem
	}
	if own.record != nil {
		m.records(own.record, other.record)
	}
	if own.words != nil && other.words != nil {
		own.words = slices.Concat(own.words, other.words)
	} else {
		own.words = nil
	}
	if own.pattern != other.pattern {
		own.pattern = ""
	}
	own.least, own.most = wider(own.least, other.least, slices.Min), wider(own.most, other.most, slices.Max)
	return own
}

func wider(a, b *int64, pick func([]int64) int64) *int64 {
	if a == nil || b == nil {
		return nil
	}
	return new(pick([]int64{*a, *b}))
}
