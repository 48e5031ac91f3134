package terraform

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// pure holds the functions that need no module, most of them unchanged from cty.
var pure = map[string]function.Function{
	"chomp": stdlib.ChompFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
	"flatten": stdlib.FlattenFunc, "format": format, "join": stdlib.JoinFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"keys": stdlib.KeysFunc, "lower": stdlib.LowerFunc, "merge": stdlib.MergeFunc, "split": stdlib.SplitFunc,
	"trimspace": stdlib.TrimSpaceFunc, "upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
	"distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "sort": stdlib.SortFunc, "substr": stdlib.SubstrFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "zipmap": stdlib.ZipmapFunc,
	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc,
	"tostring": conversion(cty.String), "tonumber": conversion(cty.Number), "tobool": conversion(cty.Bool), "toset": conversion(cty.Set(cty.String)),
	"tolist": conversion(cty.List(cty.DynamicPseudoType)), "tomap": conversion(cty.Map(cty.DynamicPseudoType)),
	"yamldecode": decoder(ctyyaml.YAMLDecodeFunc), "jsondecode": decoder(stdlib.JSONDecodeFunc),
	"lookup": ofKnown(func(args []cty.Value) (cty.Value, error) {
		value, diagnostics := hcl.Index(args[0], args[1], nil)
		if !diagnostics.HasErrors() {
			return value, nil
		} else if len(args) > 2 {
			return args[2], nil
		}
		return cty.NilVal, diagnostics
	}),
	"length": ofKnown(func(args []cty.Value) (cty.Value, error) {
		if args[0].Type() == cty.String {
			return stdlib.Strlen(args[0])
		} else if args[0].Type().IsSetType() {
			return args[0].Length(), nil
		}
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}),
	"index": ofKnown(func(args []cty.Value) (cty.Value, error) {
		for key, item := range args[0].Elements() {
			if same := item.Equals(args[1]); !same.IsKnown() {
				return cty.DynamicVal, nil
			} else if same.True() {
				return key, nil
			}
		}
		return cty.NilVal, errors.New("no item has this value")
	}),
	"coalesce": ofKnown(func(args []cty.Value) (cty.Value, error) {
		// Unlike cty's, it passes over empty strings.
		for i, arg := range args {
			if arg.RawEquals(cty.StringVal("")) {
				args[i] = cty.NullVal(cty.String)
			}
		}
		return stdlib.Coalesce(args...)
	}),
	"indent": ofKnown(func(args []cty.Value) (cty.Value, error) {
		if width, _ := args[0].AsBigFloat().Float64(); width*float64(strings.Count(args[1].AsString(), "\n")) > limits.TerraformLocalBytes {
			return cty.DynamicVal, nil
		}
		return stdlib.Indent(args[0], args[1])
	}),
	"replace": ofKnown(func(args []cty.Value) (cty.Value, error) {
		text, old, with := args[0].AsString(), args[1].AsString(), args[2].AsString()
		if isPattern := len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/'; isPattern || strings.Count(text, old)*len(with) > limits.TerraformLocalBytes {
			return cty.DynamicVal, nil
		}
		return cty.StringVal(strings.ReplaceAll(text, old, with)), nil
	}),
}

var unknownFunction = ofKnown(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

// newFunctions adds those that read files.
func (m *module) newFunctions() map[string]function.Function {
	functions := maps.Clone(pure)
	functions["file"] = ofKnown(func(args []cty.Value) (cty.Value, error) {
		if file := m.readFile(args[0].AsString()); file != nil {
			if snapshot.IsData(file.Path) && slices.ContainsFunc(source.Parse(file), func(d *source.Document) bool { return source.Get[[]any](d.Data) != nil }) {
				m.replaced[file.Path] = true // a list is for Terraform to take apart
			}
			return cty.StringVal(file.Text), nil
		}
		return cty.DynamicVal, nil
	})
	functions["fileset"] = ofKnown(func(args []cty.Value) (cty.Value, error) {
		return m.fileset(args[0].AsString(), args[1].AsString()), nil
	})
	functions["templatefile"] = ofKnown(func(args []cty.Value) (cty.Value, error) {
		template, isRead := m.template(args[0].AsString())
		if !isRead || m.templatesOpen > 0 { // Terraform allows no template inside another
			return cty.DynamicVal, nil
		}
		m.templatesOpen++
		defer func() { m.templatesOpen-- }()
		for name, value := range args[1].AsValueMap() {
			template.names[name] = template.literal(value)
		}
		return template.value(), nil
	})
	return functions
}

// functionsFor has any other function give an unknown value. If it failed, try would take the next choice.
func (m *module) functionsFor(root hclsyntax.Node) map[string]function.Function {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor never fails
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			if _, isDefined := m.functions[call.Name]; !isDefined {
				m.functions[call.Name] = unknownFunction
			}
		}
		return nil
	})
	return m.functions
}

// ofKnown makes a function that is called only with known arguments. One that it
// cannot take, so that cty panics, gives an unknown value.
func ofKnown(apply func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (result cty.Value, err error) {
			defer func() {
				if recover() != nil {
					result, err = cty.DynamicVal, nil
				}
			}()
			return apply(slices.Clone(args))
		},
	})
}

// decoder is unknown for text whose nesting or aliases are past the limits.
func decoder(decode function.Function) function.Function {
	return ofKnown(func(args []cty.Value) (cty.Value, error) {
		documents := source.ParseYAML(source.NewFile("", []byte(args[0].AsString())))
		if slices.ContainsFunc(documents, func(d *source.Document) bool { return d.Err != nil }) {
			return cty.DynamicVal, nil
		}
		return decode.Call(args)
	})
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

func conversion(to cty.Type) function.Function {
	return ofKnown(func(args []cty.Value) (cty.Value, error) {
		if converted, err := convert.Convert(args[0], to); err == nil {
			return converted, nil
		}
		return cty.DynamicVal, nil
	})
}

// fileset is unknown if nothing matches, since the files may be made before a run.
func (m *module) fileset(folder, pattern string) cty.Value {
	dir, _, isKnown := m.resolve(folder)
	if !isKnown {
		return cty.DynamicVal
	}
	var names []cty.Value
	for _, name := range m.repo.Below(dir) {
		if dir != "." {
			name = strings.TrimPrefix(name, dir+"/")
		}
		if matches, _ := doublestar.Match(path.Clean(pattern), name); matches { // a bad pattern matches nothing
			names = append(names, cty.StringVal(name))
		}
	}
	if len(names) == 0 {
		return cty.DynamicVal
	}
	return cty.SetVal(names)
}

// readFile returns nil for a file that is not at hand.
func (m *module) readFile(name string) *source.File {
	resolved, _, isKnown := m.resolve(name)
	if !isKnown {
		return nil
	}
	file, err := m.repo.File(resolved)
	if err != nil {
		return nil
	}
	m.read[file.Path] = true
	return file
}
