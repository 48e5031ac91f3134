package projects

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A table has three sorts of row, with tabs between their cells:
//
//	release  NAME
//	kind     APIVERSION  KIND  namespaced|cluster  TYPE
//	TYPE     FIELD       TYPE  [words=A;B] [pattern=RE] [least=N] [most=N] [required]
//
//go:embed tables/*.tsv
var tableFiles embed.FS

type table struct {
	release string
	kinds   map[string][]*Kind // by group
	limits  map[*api.Type][]*Limit
}

// A Kind is one version of a project's kind.
type Kind struct {
	Project          *Project
	APIVersion, Name string
	Namespaced       bool
	Type             *api.Type
}

// IsCompletedByTools reports whether people keep only the start of such an object,
// as operator-sdk has them do.
func (k *Kind) IsCompletedByTools() bool { return k.Name == "ClusterServiceVersion" }

// A Limit is what every release in a table asks of a field, beyond its type. In
// a list or map, all but Required is asked of the items.
type Limit struct {
	Field    string
	Required bool
	// Duration is set for text that Go's time.ParseDuration must read.
	Duration    bool
	Words       []string
	Pattern     func() *regexp.Regexp
	Least, Most *int64
}

func (p *Project) readTable() *table {
	text, _ := tableFiles.ReadFile("tables/" + p.table + ".tsv") // a test reads them all
	t := &table{kinds: map[string][]*Kind{}, limits: map[*api.Type][]*Limit{}}
	types := api.NewExtension()
	for line := range strings.Lines(string(text)) {
		switch row := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); {
		case strings.HasPrefix(line, "#"):
		case row[0] == "release":
			t.release = row[1]
		case row[0] == "kind":
			root := types.Type(row[4])
			for field, typeName := range map[string]string{"apiVersion": "string", "kind": "string", "metadata": "meta.v1.ObjectMeta", "status": "any"} {
				types.AddField(root, field, typeName)
			}
			group, _, _ := strings.Cut(row[1], "/")
			t.kinds[group] = append(t.kinds[group], &Kind{p, row[1], row[2], row[3] == "namespaced", root})
		default:
			parent := types.Type(row[0])
			typeName, isDuration := strings.CutSuffix(row[2], "duration")
			if isDuration {
				typeName += "string"
			}
			types.AddField(parent, row[1], typeName)
			if isDuration || len(row) > 3 {
				t.limits[parent] = append(t.limits[parent], readLimit(&Limit{Field: row[1], Duration: isDuration}, row[3:]))
			}
		}
	}
	return t
}

func readLimit(limit *Limit, cells []string) *Limit {
	for _, cell := range cells {
		name, value, _ := strings.Cut(cell, "=")
		number, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "required":
			limit.Required = true
		case "words":
			limit.Words = strings.Split(value, ";")
		case "pattern":
			limit.Pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(value) })
		case "least":
			limit.Least = &number
		case "most":
			limit.Most = &number
		}
	}
	return limit
}
