package source

import (
	"regexp"
	"strings"
	"sync"
)

// secretMarker finds the documents whose text may hold a Secret's values. It
// works on text so that it also covers documents that do not parse, or whose
// kind is misspelt or lost.
var secretMarker = regexp.MustCompile(`(?im)\bkind\\?["']?\s*:\s*\\?["']?Secret(s|List)?\b|\bsecretGenerator\b|\bstringData\b|` +
	`^type: *["']?(Opaque\b|kubernetes\.io/)`)

// objectStart tells a new object from the rest of one that a stray separator
// has cut, such as an unindented "-----BEGIN" line.
var objectStart = regexp.MustCompile(`(?m)^\W*(apiVersion|kind)\W`)

// urlCredentials finds a password in a URL, or a token in place of the user's name.
var urlCredentials = regexp.MustCompile(`://[^/\s@:"']*:[^/\s@"']+@|https?://[^/\s@"']+@`)

// secretRanges records the lines of a file that no output may show.
type secretRanges struct {
	mu    sync.Mutex
	whole bool
	lines map[int]bool
	// read holds the lines whose own text was searched, since a minified one has
	// many findings. It is nil until the documents have been searched.
	read map[int]bool
}

// Conceal keeps the span's lines out of every excerpt. Call it for text that
// becomes a secret elsewhere; documents that are Secrets are found unaided.
func (s Span) Conceal() {
	if s.IsZero() {
		return
	}
	s.File.secrets.mu.Lock()
	defer s.File.secrets.mu.Unlock()
	s.File.conceal(s.Start, s.End)
}

// Conceal keeps the whole file out of every excerpt.
func (f *File) Conceal() {
	if f.host != nil {
		f.Span(0, len(f.Text)).Conceal()
		return
	}
	f.secrets.mu.Lock()
	defer f.secrets.mu.Unlock()
	f.secrets.whole = true
}

// Concealed reports whether a 1-based line may hold a secret value.
func (f *File) Concealed(line int) bool {
	f.secrets.mu.Lock()
	defer f.secrets.mu.Unlock()
	if f.secrets.read == nil {
		f.secrets.read = map[int]bool{}
		if strings.Contains(f.Text, "@") {
			for _, at := range urlCredentials.FindAllStringIndex(f.Text, -1) {
				f.conceal(at[0], at[1])
			}
		}
		inSecret := false
		for _, part := range splitYAML(f.Text, 0) {
			text := strings.TrimSuffix(f.Text[part.start:part.end], "\n")
			if inSecret = secretMarker.MatchString(text) || inSecret && !objectStart.MatchString(text); inSecret {
				f.conceal(part.start, part.start+len(text))
			}
		}
	}
	if !f.secrets.read[line] && line <= f.LineCount() {
		if f.secrets.read[line] = true; spellsOutSecret(f.Line(line)) {
			f.conceal(f.LineStart(line), f.LineStart(line))
		}
	}
	return f.secrets.whole || f.secrets.lines[line]
}

func (f *File) conceal(start, end int) {
	if f.secrets.lines == nil {
		f.secrets.lines = map[int]bool{}
	}
	for line, last := f.LineAt(start), f.LineAt(end); line <= last; line++ {
		f.secrets.lines[line] = true
	}
}
