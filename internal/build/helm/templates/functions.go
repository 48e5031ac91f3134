package templates

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// library holds the functions that Helm takes from Sprig and text/template as
// they are, so that they can be wrapped, with those that vary pinned.
var library = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, helmsOwn := range []string{"env", "expandenv", "getHostByName", "fail", "toJson", "mustToJson", "fromJson"} {
		delete(functions, helmsOwn)
	}
	maps.Copy(functions, template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	maps.Copy(functions, pinned(functions))
	return functions
})

// helmFunctions remembers Helm's answer for each name that library lacks.
var helmFunctions sync.Map

// isFunction reports whether Helm defines a function. Its list is not exported,
// so the question is put as a template.
func isFunction(name string) bool {
	if library()[name] != nil {
		return true
	}
	defined, asked := helmFunctions.Load(name)
	if !asked {
		question := &chartv2.Chart{
			Metadata:  &chartv2.Metadata{Name: "question"},
			Templates: []*common.File{{Name: "templates/_question", Data: []byte("{{" + name + "}}")}},
		}
		_, err := engine.Engine{}.RenderWithContext(context.Background(), question, nil)
		defined, _ = helmFunctions.LoadOrStore(name, err == nil)
	}
	return defined.(bool)
}

func unknownFunction(name string) string {
	message := fmt.Sprintf("there is no template function %q", name)
	known := slices.Concat(slices.Collect(maps.Keys(library())), slices.Collect(maps.Keys(argumentChecks)),
		[]string{"include", "tpl", "required", "fail", "lookup", "fromJson", "index", "len"})
	slices.Sort(known)
	if match, found := suggest.Nearest(name, known); found {
		message += fmt.Sprintf("; did you mean %q?", match.Name)
	}
	return message
}
