package terraform

import (
	"regexp"
	"slices"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// newFunctions returns the functions that Terraform takes unchanged from cty,
// and file. A call to any other gives an unknown value.
func (m *module) newFunctions() map[string]function.Function {
	return map[string]function.Function{
		"chomp": stdlib.ChompFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
		"flatten": stdlib.FlattenFunc, "format": format, "join": stdlib.JoinFunc, "jsonencode": stdlib.JSONEncodeFunc,
		"keys": stdlib.KeysFunc, "lower": stdlib.LowerFunc, "merge": stdlib.MergeFunc, "split": stdlib.SplitFunc,
		"trimspace": stdlib.TrimSpaceFunc, "upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
		"tostring": conversion(cty.String), "toset": conversion(cty.Set(cty.String)),
		"file": unary(func(name cty.Value) cty.Value {
			if name.Type() == cty.String {
				if file := m.readFile(name.AsString()); file != nil {
					return cty.StringVal(file.Text)
				}
			}
			return cty.DynamicVal
		}),
	}
}

var hugeWidth = regexp.MustCompile(`%[^a-zA-Z%]*\d{4}`)

// format is unknown for a width that would pad a few bytes out to many.
var format = function.New(&function.Spec{
	Params: stdlib.FormatFunc.Params(), VarParam: stdlib.FormatFunc.VarParam(), Type: function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if hugeWidth.MatchString(args[0].AsString()) {
			return cty.UnknownVal(cty.String), nil
		}
		return stdlib.FormatFunc.Call(args)
	},
})

func unary(apply func(cty.Value) cty.Value) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return apply(args[0]), nil },
	})
}

func conversion(to cty.Type) function.Function {
	return unary(func(value cty.Value) cty.Value {
		if converted, err := convert.Convert(value, to); err == nil {
			return converted
		}
		return cty.DynamicVal
	})
}

// readFile returns nil for a file that is not at hand.
func (m *module) readFile(name string) *source.File {
	resolved, _, known := m.resolve(name)
	if !known {
		return nil
	}
	file, err := m.repo.File(resolved)
	if err != nil {
		return nil
	}
	if !slices.Contains(m.read, file.Path) {
		m.read = append(m.read, file.Path)
	}
	return file
}
