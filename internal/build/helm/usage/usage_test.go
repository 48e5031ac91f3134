package usage

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func usageOf(text string, values map[string]any) (*Usage, Reads) {
	chart := &helm.Chart{Key: "web", Templates: []helm.Template{
		{Name: "templates/_part.tpl", File: source.NewFile("_part.tpl", []byte("{{ .part }}"))},
		{Name: "templates/main.yaml", File: source.NewFile("main.yaml", []byte(text))},
	}}
	walked := analyze(context.Background(), chart)
	reads, _ := walked.Reads(context.Background(), &helm.Render{Chart: chart, Values: values})
	return walked, reads
}

func isRead(reads Reads, path string) bool {
	for key := range strings.SplitSeq(path, ".") {
		reads = reads.At(key)
	}
	return len(reads) > 0
}

func TestReads(t *testing.T) {
	const helper = `{{ define "web.h" }}{{ .in.x }}{{ end }}`
	const returning = `{{ define "r" }} {{ if .Values.on }}{{ toYaml .Values.a }}{{ else }}{{ fail "off" }}{{ end }} {{ end }}`
	for _, test := range []struct{ name, text, read, unread string }{
		{"field", `{{ .Values.a.b }}`, "a.b a.b.c", "b a.c"},
		{"both arms", `{{ if .Values.on }}{{ .Values.a }}{{ else }}{{ $.Values.b }}{{ end }}`, "on a b", "c"},
		{"with", `{{ with .Values.a }}{{ .x }}{{ else }}{{ .Values.b }}{{ end }}`, "a.x b", "a.y a.Values"},
		{"only tested", `{{ if .Values.a }}on{{ end }}`, "a.any", "b"},
		{"range", `{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.x }}{{ .y }}{{ end }}`, "a.one.x a.two.y", "a.one.z"},
		{"range over names", `{{ range list "a" "b" }}{{ (index $.Values .).x }}{{ end }}`, "a.x b.x", "c a.y"},
		{"index", `{{ index .Values "a-b" "c" }}{{ get .Values.d "e" }}{{ dig "f" "g" 1 .Values.AsMap }}`, "a-b.c d.e f.g", "a-b.d d.f f.h"},
		{"computed index", `{{ (index .Values.a .Values.key).x }}`, "key a.any.x", "a.any.y"},
		{"serialized", `{{ toYaml .Values.a | nindent 2 }}`, "a.b.c", "b"},
		{"root serialized", `{{ toJson . }}`, "any.thing", ""},
		{"unknown function", `{{ novel .Values.a }}`, "a.b.c", "b"},
		{"default", `{{ (.Values.a | default .Values.b).x }}`, "a.x b.x", "a.y b.y"},
		{"reassigned", `{{ $v := .Values.a }}{{ if .Values.on }}{{ $v = .Values.b }}{{ end }}{{ $v.x }}`, "a.x b.x", "b.y"},
		{"carried round a loop", `{{ $v := dict }}{{ range until 2 }}{{ $v.x }}{{ $v = $.Values.b }}{{ end }}{{ .Values.b.z }}`, "b.x", "b.y"},
		{"path followed in a loop", `{{ $v := .Values.a }}{{ range splitList "." .Release.Name }}{{ $v = $v.next }}{{ end }}{{ $v.z }}`, "a.next.next.next.next.next.z", "b"},
		{"include", helper + `{{ include "web.h" (dict "in" .Values.a "root" $) }}`, "a.x", "a.y b"},
		{"computed name", helper + `{{ include (printf "%s.h" .Release.Name) (dict "in" .Values.a) }}`, "a.x", "a.y"},
		{"file", `{{ include (print .Template.BasePath "/_part.tpl") .Values.a }}`, "a.part", "a.y"},
		{"absent library", `{{ include "common.name" . }}`, "any.thing", ""},
		{"never included", `{{ define "dead" }}{{ .Values.a }}{{ end }}`, "", "a"},
		{"recursion", `{{ define "r" }}{{ .x }}{{ template "r" .next }}{{ end }}{{ template "r" .Values.a }}`, "a.next.next.next.next.x", "a.y"},
		{"merge", `{{ $c := deepCopy .Values.a }}{{ $_ := mustMergeOverwrite $c .Values.b }}{{ $c.x }}`, "a.x b.x", "a.y b.y"},
		{"merge into values", `{{ .Values.a.x }}{{ $_ := merge .Values.a .Values.b }}{{ .Values.b.z }}`, "b.x", "c"},
		{"set by a helper", `{{ define "s" }}{{ $_ := set .d "k" .v }}{{ end }}{{ $d := dict }}{{ include "s" (dict "d" $d "v" .Values.a) }}{{ $d.k.x }}{{ .Values.a.z }}`, "a.x", "a.y"},
		{"set on the root", `{{ $.k.x }}{{ $_ := set $ "k" .Values.a }}{{ .Values.a.z }}`, "a.x", "b"},
		{"tpl of a value", `{{ tpl .Values.text . }}`, "fromText", "b"},
		{"tpl in another context", `{{ tpl .Values.text (dict "Values" .Values.a) }}{{ .Values.a.z }}`, "a.fromText", "fromText"},
		{"helper called from a value", `{{ define "fromValue" }}{{ .Values.a }}{{ end }}{{ tpl .Values.call . }}`, "a", "b"},
		{"no tpl", `{{ .Values.text }}`, "text", "fromText"},
		{"tpl of a constant", `{{ tpl "{{ .Values.a }}" . }}`, "a", "fromText"},
		{"tpl of pieces", `{{ tpl (printf "{{ .Values.%s }}" .Release.Name) . }}`, "any", ""},
		{"arguments in a list", `{{ define "l" }}{{ (index . 0).Values.a }}{{ index . 1 }}{{ last . }}{{ end }}{{ include "l" (list . "x" .Values.b) }}`, "a b.x", "c"},
		{"position after append", `{{ (index (prepend (list .Values.a) .Values.b) 1).x }}`, "a.x", "a.y"},
		{"checksum", `{{ toYaml .Values | sha256sum }}{{ toJson .Values.a | sha1sum }}{{ .Values.b.x }}`, "a.any b.x", "c b.y"},
		{"through text", `{{ (toYaml .Values.a | fromYaml).x }}{{ (tpl (toJson .Values.b) . | fromJson).x }}`, "a.x b.x", "a.y b.y"},
		{"returned as text", returning + `{{ with include "r" . | trim }}{{ (fromYaml .).x }}{{ end }}`, "a.x", "a.y"},
		{"returned and printed", returning + `{{ (include "r" . | fromYaml).x }}{{ include "r" . | indent 2 }}`, "a.y", "b"},
		{"returned under a key", returning + `{{ define "k" }}k:{{ include "r" . | nindent 2 }}{{ end }}{{ (include "k" . | fromYaml).k.x }}{{ .Values.a.z }}`, "a.x", "b"},
		{"returned before text", returning + `{{ define "k" }}{{ include "r" . }}{{ .Values.b }}{{ end }}{{ (include "k" . | fromYaml).x }}`, "a.y b.x", "c"},
		{"text that is edited", `{{ (toYaml .Values.a | replace "y" "x" | fromYaml).x }}`, "a.y", "b"},
		{"values put back", `{{ $_ := set . "Values" (merge (deepCopy .Values.common) (omit .Values "common")) }}{{ .Values.a.x }}`, "a.x common.a.x", "b a.y common.b"},
		{"moved within values", `{{ .Values.a.k.x }}{{ $_ := set .Values.a "k" .Values.b }}{{ $_ := merge .Values.b .Values.c }}`, "b.x c.x", "b.y c.y"},
		{"moved under any key", `{{ .Values.a.k.x }}{{ $_ := set .Values.a .Release.Name (dict "x" .Values.b) }}{{ .Values.b.z }}`, "b.any", "c"},
		{"moved into what is printed", `{{ toYaml .Values.a }}{{ $_ := set .Values.a.deep "k" .Values.b }}{{ .Values.b.z }}`, "b.any", "c"},
		{"key sought among the keys", `{{ if has "x" (keys .Values.a) }}{{ .Values.a.y }}{{ end }}`, "a.x a.y", "a.z"},
		{"keys alone", `{{ keys .Values.a }}{{ .Values.a.one.x }}`, "a.one.x a.two.any", "a.one.y"},
		{"picked", `{{ toYaml (pick .Values "a") }}`, "a.x", "b"},
		{"keys of a dict", `{{ range $k, $_ := dict "a" 1 }}{{ index $.Values $k }}{{ end }}`, "a", "b"},
		{"path as a text", `{{ $v := .Values }}{{ range splitList "." "a.b" }}{{ $v = index $v . }}{{ end }}{{ $v }}`, "a.b.x", "b a.a"},
		{"path that may stop short", `{{ $v := .Values.a }}{{ range list "b" "c" }}{{ $v = index $v . }}{{ if $v.on }}{{ break }}{{ end }}{{ end }}{{ $v.x }}`, "a.b.x a.b.c.x", "b"},
		{"name from a helper", `{{ define "n" }}{{ if .Values.on }}a{{ else }}b{{ end }}{{ end }}{{ index .Values (include "n" .) }}`, "a b", "c"},
		{"argument never given", `{{ define "o" }}{{ if .all }}{{ toYaml .root }}{{ end }}{{ end }}{{ include "o" (dict "root" .) }}`, "", "a"},
		{"argument given later", `{{ define "o" }}{{ if .all }}{{ .root.Values.a }}{{ end }}{{ end }}{{ $d := dict "root" . }}{{ range until 2 }}{{ include "o" $d }}{{ $_ := set $d "all" true }}{{ end }}`, "a", "b"},
		{"recursion with the root", `{{ define "r" }}{{ .v.x }}{{ .root.Values.b }}{{ include "r" (dict "root" .root "v" .v.next) }}{{ end }}{{ include "r" (dict "root" . "v" .Values.a) }}`, "b a.next.next.next.next.x", "c a.y"},
		{"broken", `{{ if }}`, "any.thing", ""},
	} {
		_, reads := usageOf(test.text, map[string]any{"text": "{{ .Values.fromText }}", "alert": "{{ $labels.job }}", "call": `{{ template "fromValue" . }}`})
		for path := range strings.FieldsSeq(test.read) {
			if !isRead(reads, path) {
				t.Errorf("%s: %s is not read", test.name, path)
			}
		}
		for path := range strings.FieldsSeq(test.unread) {
			if isRead(reads, path) {
				t.Errorf("%s: %s is read", test.name, path)
			}
		}
	}
}

func TestCopiesOfOneLibraryAreOneDefinition(t *testing.T) {
	const library = `{{ define "name" }}{{ .Values.a }}{{ end }}`
	chart := &helm.Chart{Key: "web", Templates: []helm.Template{
		{Name: "templates/_one.tpl", File: source.NewFile("_one.tpl", []byte(library))},
		{Name: "templates/_two.tpl", File: source.NewFile("_two.tpl", []byte(library))},
		{Name: "templates/main.yaml", File: source.NewFile("main.yaml", []byte(`{{ include "name" . }}`))},
	}}
	uses := analyze(t.Context(), chart).Uses
	if last := uses[len(uses)-1]; last.Path.String() != "a" || !last.Certain || last.At.File.Path != "_one.tpl" {
		t.Errorf("got %s in %s, certain: %t", last.Path, last.At.File.Path, last.Certain)
	}
}

func TestGuards(t *testing.T) {
	const helpers = `{{ define "on" }}{{ if and .Values.a (not .Values.b) }}
		true{{ end }}{{ end }}{{ define "nested" }}{{ template "on" . }}{{ end }}{{ define "flag" }}{{ .Values.a }}{{ end }}` +
		`{{ define "kind" }}{{ if .Values.a }}Job{{ else if .Values.b }}Pod{{ else }}{{ .Values.kind }}{{ end }}{{ end }}`
	for condition, want := range map[string]string{
		`{{ $on := and .Values.a (not .Values.b) }}{{ if $on }}`:                    "a=true b=false",
		`{{ if ne .Values.mode "x" }}{{ else }}`:                                    "mode=x",
		`{{ if eq (toString .Values.a) "true" }}`:                                   "a=true",
		`{{ if include "on" . }}`:                                                   "a=true b=false",
		`{{ include "on" . }}{{ if include "nested" . }}`:                           "a=true b=false",
		`{{ if not (include "on" .) }}`:                                             "b=true",
		`{{ if eq (include "on" . | trim) "true" }}`:                                "a=true b=false",
		`{{ if eq "false" (include "flag" .) }}`:                                    "a=false",
		`{{ if eq (include "kind" .) "Pod" }}`:                                      "a=false b=true",
		`{{ if eq (include "kind" .) "Other" }}`:                                    "a=false b=false kind=Other",
		`{{ if eq (ternary "Job" "Pod" .Values.a) "Pod" }}`:                         "a=false",
		`{{ $on := false }}{{ if .Values.a }}{{ $on = true }}{{ end }}{{ if $on }}`: "a=true",
	} {
		walked, _ := usageOf(helpers+condition+`{{- toYaml .Values.c -}}{{ end }}`, nil)
		last := walked.Uses[len(walked.Uses)-1]
		var guards []string
		for _, guard := range last.Guards {
			guards = append(guards, fmt.Sprint(guard.Path, "=", guard.Want))
		}
		if got := strings.Join(guards, " "); got != want || last.Form != Serialized || last.At.Text() != "toYaml .Values.c" {
			t.Errorf("%s: got %q in form %d at %q, want %q", condition, got, last.Form, last.At.Text(), want)
		}
	}
}

func TestGuardsThatDoubleAreBounded(t *testing.T) {
	walked, _ := usageOf(`{{ $x := .Values.a }}`+strings.Repeat(`{{ $x := and $x $x }}`, 12)+`{{ if $x }}{{ .Values.c }}{{ end }}`, nil)
	if got := len(walked.Uses[len(walked.Uses)-1].Guards); got != maxGuards {
		t.Errorf("got %d guards, want %d", got, maxGuards)
	}
}

// helpers returns templates "h0" to "hN", of which each calls the one before it twice.
func helpers(levels int, prelude, argument string) string {
	text := `{{ define "h0" }}{{ $v := . }}{{ range .route }}{{ $v = get $v . }}{{ end }}{{ .root.Values.a }}{{ end }}`
	for level := 1; level <= levels; level++ {
		call := fmt.Sprintf(`{{ include "h%d" %s }}`, level-1, argument)
		text += fmt.Sprintf(`{{ define "h%d" }}%s%s%s{{ end }}`, level, prelude, call, call)
	}
	return text + fmt.Sprintf(`{{ include "h%d" (dict "root" . "route" (list "by")) }}`, levels)
}

func TestHelpersThatShareAGrowingDictAreWalkedInFull(t *testing.T) {
	walked, reads := usageOf(helpers(40, `{{ $_ := set . "seen" (dict "by" .root.Values.parts) }}`, "."), nil)
	if !isRead(reads, "a") || isRead(reads, "b") || walked.walked.steps > 100_000 {
		t.Errorf("a is read: %t, b is read: %t, after %d steps", isRead(reads, "a"), isRead(reads, "b"), walked.walked.steps)
	}
}

func TestAWalkThatCannotEndReadsEverything(t *testing.T) {
	chart := &helm.Chart{Key: "web", Templates: []helm.Template{
		{Name: "templates/main.yaml", File: source.NewFile("main.yaml", []byte(helpers(40, "", `(dict "root" .root)`)))},
	}}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{t.Context(), cancelled} {
		if reads, complete := analyze(ctx, chart).Reads(ctx, &helm.Render{Chart: chart}); complete || !isRead(reads, "b") {
			t.Errorf("complete: %t, b is read: %t", complete, isRead(reads, "b"))
		}
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ define "r" }}{{ include "r" (list . .) }}{{ end }}{{ include "r" $d }}`)
	f.Add(`{{ range $i, $v := .Values.a }}{{ eq $v }}{{ ternary }}{{ tpl "{{ tpl . . }}" $v | printf "%s%d" }}{{ break }}{{ end }}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, reads := usageOf("{{ .Values.first }}"+text, nil); !isRead(reads, "first") {
			t.Error("a plain read was lost")
		}
	})
}
