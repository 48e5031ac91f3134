package main

import (
	"go/ast"
	"reflect"
	"strings"
)

// wellKnown gives the JSON forms of protobuf's own messages.
var wellKnown = map[string]string{
	"Duration": "duration", "Timestamp": "time", "Struct": "any", "Value": "any", "ListValue": "any", "Any": "any", "Empty": "any",
	"BoolValue": "bool", "StringValue": "string", "DoubleValue": "number", "FloatValue": "number",
	"Int32Value": "int32", "Int64Value": "int64", "UInt32Value": "int64", "UInt64Value": "int64",
}

func protobufForms(importPath string) map[string]string {
	if strings.HasPrefix(importPath, "github.com/golang/protobuf/") || strings.HasPrefix(importPath, "google.golang.org/protobuf/") {
		return wellKnown
	}
	return nil
}

// addProtobufField adds a message's field under its JSON name, or each choice of a oneof.
func (r *reader) addProtobufField(into *recordType, goField *ast.Field, tag reflect.StructTag, in *declaration) {
	if tag.Get("protobuf_oneof") != "" {
		for _, choice := range in.pkg.choices[goField.Type.(*ast.Ident).Name] {
			wrapper := in.pkg.types[choice]
			only := wrapper.Type.(*ast.StructType).Fields.List[0]
			r.addProtobufField(into, only, reflect.StructTag(unquote(only.Tag.Value)), wrapper)
		}
		return
	}
	name := ""
	for option := range strings.SplitSeq(tag.Get("protobuf"), ",") {
		// json= follows name=, where the two differ.
		if key, value, _ := strings.Cut(option, "="); key == "name" || key == "json" {
			name = value
		}
	}
	marks := markers{}.read(goField.Doc)
	for _, spelling := range []string{name, marks["altName"]} {
		if spelling != "" {
			into.fields[spelling] = &field{valueType: marks.apply(r.typeOf(goField.Type, in))}
		}
	}
}
