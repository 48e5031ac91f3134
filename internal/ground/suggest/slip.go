package suggest

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// In a word shorter than shortWord, nearly any other letter makes another word,
	// as with "uid" and "gid". In one of longWord letters hardly any does.
	shortWord = 4
	longWord  = 6
)

// lookalikes are words of configuration that are one letter from another of them.
var lookalikes = strings.Fields(`http https grpc grpcs ldap ldaps amqp amqps redis rediss smtp smtps snmp imap imaps mqtt mqtts
	sftp ftps tftp sync async symmetric asymmetric path patch batch match watch role rule node mode code model test text form from
	host post port sort cost lock block clock reader header leader state stage stale scale start store score core cors cert
	line link list last live load lead read real time tier trace track route router server serve worker worked public publish`)

// alike holds the sets of letters that stand in for each other: the vowels, letters
// of one sound, and keys that touch on a QWERTY keyboard.
var alike = strings.Fields(`aeiouy ck cs sz qwa was wes esd erd rdf rtf tfg tyg ygh yuh uhj uij ijk iok okl opl asz szx sdx dxc
	dfc fcv fgv gvb ghb hbn hjn jnm jkm`)

// IsSlip reports whether written can only be meant, mistyped: the two differ in
// letter case and word breaks, or by one slip of the fingers. A near name that is
// another word, such as minReplicas for maxReplicas or ipv4 for ipv6, is no slip.
func IsSlip(written, meant string) bool {
	typed, _ := lettersOf(written)
	wanted, starts := lettersOf(meant)
	if slices.Equal(typed, wanted) {
		return written != meant
	}
	if len(wanted) == 0 || distance(typed, wanted) != 1 {
		return false
	}
	at := 0
	for at < min(len(typed), len(wanted)) && typed[at] == wanted[at] {
		at++
	}
	extra := len(typed) - len(wanted)
	if extra == 0 && at+1 < len(typed) && typed[at+1] != wanted[at+1] && slices.Contains(starts, at+1) {
		return unicode.IsLetter(typed[at]) && unicode.IsLetter(wanted[at]) // a swap across two words
	}
	if extra > 0 && at > 0 && typed[at] == typed[at-1] {
		return unicode.IsLetter(typed[at]) // a key struck twice
	}
	// A letter between two words may belong to either, and must be a slip in both.
	for i, start := range starts[:len(starts)-1] {
		end := starts[i+1]
		if (start <= at && at < end || at == end && extra > 0) && !isSlipInWord(typed[start:end+extra], wanted[start:end], at-start) {
			return false
		}
	}
	return true
}

// isSlipInWord takes two words that are one edit apart, and where they first differ.
func isSlipInWord(typed, wanted []rune, at int) bool {
	isWord := func(letters []rune) bool { return slices.Contains(lookalikes, string(letters)) }
	switch {
	case isWord(typed) && isWord(wanted):
		return false
	case len(typed) > len(wanted):
		plural := at == len(wanted) && typed[at] == 's'
		return unicode.IsLetter(typed[at]) && (plural || len(wanted) >= shortWord || at > 0 && at < len(wanted))
	case len(typed) < len(wanted):
		return unicode.IsLetter(wanted[at]) && (len(wanted) > shortWord || at > 0)
	case !unicode.IsLetter(typed[at]) || !unicode.IsLetter(wanted[at]):
		return false
	case at+1 < len(typed) && typed[at+1] != wanted[at+1]:
		return true // two neighbours are swapped
	case len(wanted) >= longWord:
		return true
	}
	return len(wanted) >= shortWord && slices.ContainsFunc(alike, func(set string) bool {
		return strings.ContainsRune(set, typed[at]) && strings.ContainsRune(set, wanted[at])
	})
}

// lettersOf returns a name in lower case without its word breaks, and the offsets
// at which its words start, followed by its length.
func lettersOf(name string) (letters []rune, starts []int) {
	previous := '_'
	for _, r := range name {
		if r != '_' && r != '-' {
			if previous == '_' || previous == '-' || unicode.IsUpper(r) && !unicode.IsUpper(previous) {
				starts = append(starts, len(letters))
			}
			letters = append(letters, unicode.ToLower(r))
		}
		previous = r
	}
	return letters, append(starts, len(letters))
}
