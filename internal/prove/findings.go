package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
)

// A fault is a finding's place before any edit, and its rule. The message is left
// out, since it may quote a name that a repair has changed.
type fault struct {
	path   string
	offset int
	rule   *model.Rule
}

func (b *bench) faultOf(finding model.Finding) fault {
	name := finding.Span.File.Path
	return fault{name, b.formerOffset(name, finding.Span.Start), finding.Rule}
}

// compareFindings objects to each finding that was to go, or was not there before.
func (t *trial) compareFindings(findings []model.Finding) {
	expected, repaired := maps.Clone(t.findings), map[fault][]string{}
	for _, r := range t.repairs {
		for _, finding := range r.findings {
			at := fault{finding.Span.File.Path, finding.Span.Start, finding.Rule}
			expected[at]--
			repaired[at] = append(repaired[at], finding.Message)
		}
	}
	for _, finding := range findings {
		at := t.faultOf(finding)
		switch {
		case slices.Contains(repaired[at], finding.Message):
			t.blame(finding, "would not remove the finding")
		case expected[at] > 0:
			expected[at]--
		case !slices.ContainsFunc(t.repairs, func(r *repair) bool { return t.hid(r, finding) }):
			t.blame(finding, fmt.Sprintf("would bring a new finding, %s at %s:%d", finding.Rule, at.path, finding.Span.From().Line))
		}
	}
}

// hid reports whether a finding was there all along, in text that nothing could
// judge: below a misspelt key, or in an object of no known kind. That excuses it
// only where the repaired fault was an error, or the edit would turn something that
// deploys into something that does not.
func (t *trial) hid(r *repair, finding model.Finding) bool {
	switch {
	case !r.isOfError(), finding.Rule == model.RuleDuplicateKey:
		return false
	case finding.Rule == model.RuleMissingInput:
		// A deployer's object that can now be read asks for a chart that is not at hand.
		return finding.Span.File.Path == r.path()
	case finding.Rule == kube.RuleWarning:
		// The server warns only of an object that it accepts.
		clusters := t.before.clusters(r.path())
		return slices.ContainsFunc(t.before.clusters(finding.Span.File.Path), func(cluster string) bool { return slices.Contains(clusters, cluster) })
	case r.intent.Effect == model.Retypes:
		return false
	}
	within := func(span source.Span) bool {
		if span.IsZero() || span.File.Path != r.path() {
			return false
		}
		start, end := r.hidden()
		offset := t.formerOffset(r.path(), span.Start)
		return start <= offset && offset < end
	}
	// A value that a template writes below the key is as hidden as the template's text.
	return within(finding.Span) || slices.ContainsFunc(finding.Notes, func(note source.Related) bool { return within(note.Span) })
}

// hidden returns the range of text that the repaired fault kept from being judged.
// It goes by indentation, since the file may be a template, or hold YAML in a string.
func (r *repair) hidden() (start, end int) {
	text := r.File().Text
	if r.retitles {
		length := strings.Index(text[r.End():]+"\n---", "\n---")
		return strings.LastIndex(text[:r.Start()], "\n---") + 1, r.End() + length
	}
	line := r.File().LineAt(r.Start())
	rest, _, _ := strings.Cut(text[r.End():], "\n")
	value, isKey := strings.CutPrefix(strings.TrimLeft(rest, "\"' "), ":")
	if !isKey {
		return 0, 0
	}
	value, end = strings.TrimLeft(value, " \t"), r.End()+len(rest)
	if value != "" && !strings.ContainsAny(value[:1], "{[#&!") {
		return r.Start(), end - len(value) + 1
	}
	depth := len(strings.TrimRight(text[r.File().LineStart(line):r.Start()], "\"'"))
	for line++; line <= r.File().LineCount(); line++ {
		written := r.File().Line(line)
		content := strings.TrimLeft(written, " ")
		indent := len(written) - len(content)
		isAside := content == "" || content[0] == '#' || strings.HasPrefix(content, "{{")
		if !isAside && (indent < depth || indent == depth && !strings.HasPrefix(content, "- ")) {
			break
		}
		end = r.File().LineStart(line) + len(written)
	}
	return r.Start(), end
}
