package analyzers_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// describe prints all of each finding, for comparing one run with another.
func describe(findings []model.Finding) []string {
	var lines []string
	for _, finding := range findings {
		line := fmt.Sprintf("%s: %s [%s] %s", finding.Span, finding.Message, finding.Rule, finding.Help)
		for _, note := range finding.Notes {
			line += fmt.Sprintf(" | %s %s", note.Span, note.Message)
		}
		lines = append(lines, line)
	}
	return lines
}

func expectSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func eachFixture(t *testing.T, folder string, check func(*testing.T, *fixture.Fixture)) {
	for _, f := range fixture.Load(t, folder) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			check(t, f)
		})
	}
}

func resaved(files fstest.MapFS, save func(text string) string) fstest.MapFS {
	saved := fstest.MapFS{}
	for name, file := range files {
		saved[name] = &fstest.MapFile{Data: []byte(save(string(file.Data)))}
	}
	return saved
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			saved, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return saved
		}
	}
	eachFixture(t, "manifests", func(t *testing.T, f *fixture.Fixture) {
		want := describe(run(t, f.Files, engine.Options{}))
		for name, save := range map[string]func(string) string{
			"CRLF":             crlf,
			"BOM":              func(text string) string { return "\ufeff" + text },
			"UTF-16LE":         utf16(unicode.LittleEndian),
			"UTF-16BE":         utf16(unicode.BigEndian),
			"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
			"other scripts": func(text string) string {
				return strings.ReplaceAll(text, "\nspec:\n", "\nspec: # 仕様 مواصفات 😀\n")
			},
		} {
			expectSame(t, name, describe(run(t, resaved(f.Files, save), engine.Options{})), want)
		}
	})
}

func TestJSONGivesTheSameFindings(t *testing.T) {
	messages := func(findings []model.Finding) (texts []string) {
		for _, finding := range findings {
			texts = append(texts, finding.Span.File.Path+": "+finding.Message)
		}
		return slices.Sorted(slices.Values(texts))
	}
	asJSON := func(text, separator string) (stream string) {
		for _, doc := range source.Parse(source.NewFile("", []byte(text))) {
			value, _ := json.MarshalIndent(doc.Data, "", "\t")
			stream += string(value) + separator
		}
		return stream
	}
	eachFixture(t, "manifests", func(t *testing.T, f *fixture.Fixture) {
		separator := "\n"
		if f.Files["deployer.yaml"] != nil {
			separator = "\n---\n" // kustomize, unlike kubectl, reads no stream of JSON
		}
		saved := resaved(f.Files, func(text string) string { return asJSON(text, separator) })
		if path.Base(f.Name) != "syntax" { // what does not parse has no JSON form
			expectSame(t, "JSON", messages(run(t, saved, engine.Options{})), messages(run(t, f.Files, engine.Options{})))
		}
	})
}

// shuffledFS lists folders in a seeded random order.
type shuffledFS struct {
	fstest.MapFS
	seed uint64
}

func (s shuffledFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := s.MapFS.ReadDir(name)
	rand.New(rand.NewPCG(s.seed, 0)).Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return entries, err
}

func TestResultsDependOnNeitherFileOrderNorWorkers(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		want := describe(run(t, f.Files, engine.Options{Workers: 1}))
		for _, workers := range []int{2, 8} {
			got := run(t, shuffledFS{f.Files, uint64(workers)}, engine.Options{Workers: workers})
			expectSame(t, fmt.Sprintf("%d workers", workers), describe(got), want)
		}
	})
}

func TestAFileNamedAloneGetsItsFindingsOfAFullRun(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		// A kind without a schema is noted once a run, wherever it is first met.
		oncePerRun := func(finding model.Finding) bool { return finding.Rule == model.RuleMissingSchema }
		byFile := map[string][]model.Finding{}
		for _, finding := range slices.DeleteFunc(run(t, f.Files, engine.Options{}), oncePerRun) {
			byFile[finding.Span.File.Path] = append(byFile[finding.Span.File.Path], finding)
		}
		for name := range f.Files {
			if strings.HasPrefix(name, "testdata/") || strings.HasPrefix(name, "out/") {
				continue // a full run leaves these out
			}
			var own []model.Finding
			for _, finding := range slices.DeleteFunc(run(t, f.Files, engine.Options{Targets: []model.Target{{Path: name}}}), oncePerRun) {
				switch file := finding.Span.File.Path; {
				case file == name && len(byFile[name]) == 0 && finding.Rule == model.RuleNotChecked:
					// Only a named file is told that nothing reads it.
				case file == name:
					own = append(own, finding)
				case !slices.ContainsFunc(byFile[file], func(full model.Finding) bool {
					return full.Span.Start == finding.Span.Start && full.Message == finding.Message
				}):
					t.Errorf("naming %s gives what a full run does not: %s", name, describe([]model.Finding{finding}))
				}
			}
			expectSame(t, name, describe(own), describe(byFile[name]))
		}
	})
}
