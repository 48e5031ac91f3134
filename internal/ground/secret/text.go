package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// InLine reports whether a file's own text shows that a 1-based line may hold a
// secret. The text need not parse.
func InLine(file *source.File, line int) bool { return secretsOf(file).lines[line] }

var secretsOf = source.PerFile(func(file *source.File) *scanned { return scan(file.Text) })

// scanned is what some text says of its own secrets.
type scanned struct {
	// lines are those with a value, and all those of a document that holds a Secret,
	// since a slip can put a value on any of them.
	lines map[int]bool
	// values are sorted.
	values []extent
}

var (
	// secretMarker also finds a Secret whose kind is misspelt or lost.
	secretMarker = regexp.MustCompile(`(?i)\bkind\\?["']?\s*:?\s*\\?["']?Secret(s|List)?\b|\bsecretGen\w*r\b|\bstringData\b`)
	secretType   = regexp.MustCompile(`^type: *["']?(Opaque\b|kubernetes\.io/)`)
	// objectStart tells a new object from the rest of one that a stray separator
	// has cut, such as an unindented "-----BEGIN" line.
	objectStart = regexp.MustCompile(`^\W*(apiVersion|kind)\W`)
	opensBlock  = regexp.MustCompile(`(^| )([|>][-+\d]*|<<-?\w+)\s*$`)
)

type scanner struct {
	scanned
	all []line
	// taken marks the lines that are values from end to end, so none is read twice.
	taken []bool
}

func scan(text string) *scanned {
	s := scanner{scanned: scanned{lines: map[int]bool{}}}
	if !mayName(text) && !strings.Contains(text, "://") && !hasScheme(text) && !strings.Contains(text, "stringData") && !strings.Contains(text, "type:") && logins(text) == nil {
		return &s.scanned
	}
	offset := 0
	for written := range strings.SplitSeq(text, "\n") {
		s.all, offset = append(s.all, readLine(written, offset)), offset+len(written)+1
	}
	s.taken = make([]bool, len(s.all))
	s.documents()
	for i, l := range s.all {
		s.add(i, credentials(l.text)...)
		if mayName(l.text) {
			s.named(i)
		}
	}
	slices.SortFunc(s.values, byStart)
	return &scanned{s.lines, slices.Compact(s.values)}
}

func (s *scanner) add(i int, values ...extent) {
	for _, value := range values {
		s.lines[i+1] = true
		s.values = append(s.values, extent{s.all[i].offset + value.start, s.all[i].offset + value.end})
	}
}

// take adds all of a line, or with keyed only what follows its key.
func (s *scanner) take(i int, keyed bool) {
	l := s.all[i]
	if keyed && (l.separated || IsName(l.key) || isValueKey(l.key)) {
		s.add(i, literal(l.text, l.value)...)
	} else if colon := strings.Index(l.text, ": "); keyed && l.key != "" && colon > l.column {
		s.add(i, literal(l.text, extent{colon + 1, len(l.text)})...) // the key has a space in it
	} else if !s.taken[i] {
		s.taken[i] = true
		s.add(i, literal(l.text, extent{l.column, len(l.text)})...)
	}
}

func (s *scanner) documents() {
	inSecret := false
	for start, end := 0, 0; start < len(s.all); start = end + 1 {
		marked, isObject := false, false
		for end = start; end < len(s.all) && !strings.HasPrefix(s.all[end].text, "---"); end++ {
			text := s.all[end].text
			marked = marked || (mayName(text) || strings.Contains(text, "stringData")) && secretMarker.MatchString(text) ||
				strings.HasPrefix(text, "type:") && secretType.MatchString(text)
			isObject = isObject || inSecret && objectStart.MatchString(text)
		}
		if inSecret = marked || inSecret && !isObject; inSecret {
			s.secretDocument(start, end, !marked)
		}
	}
}

// secretDocument adds the values under data, and a secret generator's literals.
func (s *scanner) secretDocument(start, end int, isCutOff bool) {
	const outside = -2
	depth, generator := outside, ""
	if isCutOff {
		depth = -1
	}
	for i := start; i < end; i++ {
		l := s.all[i]
		if s.lines[i+1] = true; l.isBlank() {
			continue
		}
		if l.separated && l.column <= depth {
			depth = outside
		}
		switch {
		case depth != outside:
			s.take(i, true)
		case strings.Contains(l.key, "Gen"):
			generator = l.key
		case l.key == "data", l.key == "stringData", l.key == "literals" && !strings.HasPrefix(generator, "configMap"):
			depth = l.column
			for _, p := range pairsIn(l.text) {
				if p.at >= l.value.start {
					s.add(i, literal(l.text, p.value)...)
				}
			}
		}
	}
}

// named reads a line that has a word such as "password" in it.
func (s *scanner) named(i int) {
	l := s.all[i]
	if l.key == "secretKey" && s.hasSibling(i, remoteRef) {
		return
	}
	s.add(i, namedIn(l.text)...)
	switch {
	case l.isBlank():
	case strings.Contains(l.text, "-----BEGIN") && strings.Contains(l.text, "PRIVATE KEY"):
		s.privateKey(i)
	case IsName(l.key) && l.separated:
		s.below(i)
	case IsName(l.key) && (l.key == strings.ToUpper(l.key) || !strings.Contains(l.written(), " ")):
		s.take(i, true) // the separator is lost, and this is no sentence
		s.below(i)
	case l.key == "" && isFlag(l.lastWord()):
		if next := s.next(i, 1); next >= 0 && s.all[next].isItem && !strings.HasPrefix(strings.TrimLeft(s.all[next].written(), `"'`), "--") {
			s.take(next, false)
		}
	case IsName(l.lastWord()):
		s.valueBeside(i)
	}
}

// hasSibling reports whether the map that a line is in has a key.
func (s *scanner) hasSibling(i int, key string) bool {
	column := s.all[i].column
	for j := i + 1; j < min(len(s.all), i+longestBlock) && s.all[j].column >= column; j++ {
		if l := s.all[j]; l.column == column && (l.isItem || l.key == key) {
			if l.isItem {
				break
			}
			return true
		}
	}
	for j := i; j >= max(0, i-longestBlock) && s.all[j].column >= column; j-- {
		if l := s.all[j]; l.column == column && (l.isItem || l.key == key) {
			return l.key == key
		}
	}
	return false
}

func (s *scanner) privateKey(i int) {
	if begin := strings.Index(s.all[i].text, "-----BEGIN"); strings.Contains(s.all[i].text, "-----END") {
		s.add(i, extent{begin, len(s.all[i].text)})
		return
	}
	for i++; i < len(s.all) && !s.taken[i] && !strings.Contains(s.all[i].text, "-----END") && !s.all[i].separated; i++ {
		s.take(i, false)
	}
}

// below adds the lines that carry on a secret value: a block of text, the items
// of a list, or a "value". Other keys below it refer to a secret, and are not one.
func (s *scanner) below(i int) {
	head := s.all[i]
	isBlock := opensBlock.MatchString(head.written())
	for j := i + 1; j < len(s.all) && !s.taken[j]; j++ {
		switch l := s.all[j]; {
		case strings.TrimSpace(l.text) == "", l.isBlank() && !isBlock:
		case isBlock && l.column > head.column:
			s.take(j, false)
			s.take(j, true)
		case l.separated && isValueKey(l.key) && l.column > head.column:
			s.take(j, true)
			head, isBlock = l, opensBlock.MatchString(l.written())
		case l.separated && (l.column <= head.column || strings.HasPrefix(l.text[l.column+len(l.key):]+" ", ": ") || l.text[l.column] == '"'),
			strings.HasPrefix(l.text, "---"), l.text[l.column] == '{',
			l.column <= head.column && (l.isItem || !isBlock && head.written() != ""):
			return
		default:
			s.take(j, false)
		}
	}
}

// next returns the nearest line in a direction that is not blank, or -1.
func (s *scanner) next(i, direction int) int {
	for i += direction; i >= 0 && i < len(s.all); i += direction {
		if !s.all[i].isBlank() {
			return i
		}
	}
	return -1
}

// nearby is how many lines may part a name from its value.
const nearby = 3

// valueBeside adds the value that belongs to a line such as "name: DB_PASSWORD".
// It trusts dashes and braces more than indentation, which is what people get wrong.
func (s *scanner) valueBeside(i int) {
	name := s.all[i]
	endsEntry := func(l line) bool { return l.key == "name" || strings.ContainsAny(l.text[l.column:l.column+1], "{}") }
	isVariable := name.lastWord() == strings.ToUpper(name.lastWord()) && name.isItem && name.key != ""
	for j, n := s.next(i, 1), 0; j >= 0 && n < nearby && !endsEntry(s.all[j]); j, n = s.next(j, 1), n+1 {
		l := s.all[j]
		if l.isItem && !name.isItem {
			break
		}
		// What follows a variable's name is its value, however that is spelt.
		if isValueKey(l.key) || n == 0 && isVariable && !l.isItem && l.column >= name.column && l.written() != "" && !strings.HasPrefix(l.key, "valueF") {
			s.take(j, true)
			s.below(j)
			return
		}
		if l.isItem {
			break
		}
	}
	if name.isItem {
		return
	}
	for j, n := s.next(i, -1), 0; j >= 0 && n < longestBlock && !endsEntry(s.all[j]); j, n = s.next(j, -1), n+1 {
		if l := s.all[j]; isValueKey(l.key) {
			s.take(j, true)
			s.below(j)
			return
		} else if l.separated && (l.isItem || l.column < name.column) {
			return
		}
	}
}

// longestBlock is how far back a value is looked for that comes before its name.
const longestBlock = 100
