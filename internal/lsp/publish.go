package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

const rulePages = "https://github.com/kval-lint/kval-lint/blob/HEAD/rulesdocs/"

var (
	// documented are the rules that have a page, as those of outside analyzers do not.
	documented = sync.OnceValue(func() rules.Set {
		set, _ := rules.NewSet() // only further rules can clash
		return set
	})
	severities = map[model.Level]int{model.Error: 1, model.Warning: 2, model.Note: 3}
	// Editors fade the text of the first tag, and strike through that of the second.
	tags = map[*model.Rule][]int{
		model.Documented("unused-value"): {1}, model.Documented("unused-ignore"): {1}, model.Documented("deprecated-api"): {2},
	}
)

func (s *server) publishOpen(d *document) {
	diagnostics := s.mistakes(d.repository)[d.uri]
	for _, finding := range d.own {
		diagnostics = append(diagnostics, s.diagnostic(d.repository, finding))
	}
	s.publish(d.uri, &d.version, diagnostics)
}

// publishClosed publishes what the documents' checks found in files that are not open.
func (s *server) publishClosed() {
	byURI, seen := map[string][]diagnostic{}, map[*repository]map[fault]bool{}
	for _, d := range s.documents {
		r := d.repository
		if seen[r] == nil {
			seen[r] = map[fault]bool{}
			maps.Copy(byURI, s.mistakes(r))
		}
		for _, finding := range d.others {
			if uri := s.uriOf(r, finding.Span.File.Path); !seen[r][faultOf(finding)] {
				byURI[uri], seen[r][faultOf(finding)] = append(byURI[uri], s.diagnostic(r, finding)), true
			}
		}
	}
	uris := slices.AppendSeq(slices.Collect(maps.Keys(byURI)), maps.Keys(s.published))
	slices.Sort(uris)
	for _, uri := range slices.Compact(uris) {
		if s.document(uri) != nil {
			continue
		}
		if s.publish(uri, nil, byURI[uri]); len(byURI[uri]) == 0 {
			delete(s.published, uri)
		}
	}
}

// publish sends a file's diagnostics unless the editor has them.
func (s *server) publish(uri string, version *int, diagnostics []diagnostic) {
	// An empty list clears the file, where null is refused.
	message, _ := json.Marshal(publishParams{uri, version, append([]diagnostic{}, diagnostics...)}) // these types always encode
	if s.published[uri] != string(message) {
		s.published[uri] = string(message)
		s.notify("textDocument/publishDiagnostics", json.RawMessage(message))
	}
}

func (s *server) diagnostic(r *repository, f report.Finding) diagnostic {
	d := diagnostic{Range: s.locate(r, f.Span).Range, Severity: severities[f.Level], Code: f.Rule.ID, Source: toolName, Tags: tags[f.Rule]}
	if documented()[f.Rule.ID] != nil {
		d.CodeDescription = &link{rulePages + f.Rule.ID + ".md"}
	}
	lines := []string{safetext.Line(f.Message)}
	for _, note := range f.Notes {
		switch {
		case note.Span.IsZero():
			lines = append(lines, safetext.Line("note: "+note.Message))
		case note.Span.File.External || !s.client.TextDocument.PublishDiagnostics.RelatedInformation:
			lines = append(lines, safetext.Line(fmt.Sprintf("note: %s %s", note.Span, note.Message)))
		default:
			d.Related = append(d.Related, related{s.locate(r, note.Span), safetext.Line(note.Message)})
		}
	}
	if f.Help != "" {
		lines = append(lines, safetext.Line("help: "+f.Help))
	}
	d.Message = strings.Join(lines, "\n")
	return d
}

// mistakes returns, by URI, the faults in a repository's settings.
func (s *server) mistakes(r *repository) map[string][]diagnostic {
	if r.loaded == nil || r.failure == nil {
		return nil
	}
	byURI := map[string][]diagnostic{}
	for _, err := range partsOf(r.failure) {
		if mistake, placed := errors.AsType[*config.Mistake](err); placed {
			// The path is as the command would show it.
			written := mistake.Span.File.Path
			uri := fileURI(written)
			if name, inside := r.space.Inside(written); inside {
				uri = s.uriOf(r, name)
			} else if !filepath.IsAbs(written) {
				uri = s.uriOf(r, path.Join(r.space.WorkDir(), written))
			}
			byURI[uri] = append(byURI[uri], diagnostic{
				Range: s.encoding.rangeOf(mistake.Span), Severity: severities[model.Error], Source: toolName, Message: safetext.Line(mistake.Message),
			})
		}
	}
	return byURI
}

func partsOf(err error) (parts []error) {
	joined, isList := err.(interface{ Unwrap() []error })
	if !isList {
		return []error{err}
	}
	for _, each := range joined.Unwrap() {
		parts = append(parts, partsOf(each)...)
	}
	return parts
}

func firstOf(err error) string { return safetext.Line(partsOf(err)[0].Error()) }
