package source

import (
	"regexp"
	"strings"
)

const (
	longSecretWord = `(?i:password|passwd|passphrase|token|secret|credentials?|connection[_-]?string|` +
		`(api|secret|access|private|license|encryption|signing|master|account|auth|ssh)[_-]?key)`
	// "pass" must be a word of its own, unlike in "bypass".
	shortSecretWord = `(?:[a-z]Pass|(?i:(\b|_)pass|pwd|dsn))`
	secretWord      = `(?:` + longSecretWord + `|` + shortSecretWord + `)`
)

var (
	endsInSecretWord = regexp.MustCompile(secretWord + `$`)
	holdsSecretWord  = regexp.MustCompile(longSecretWord + `|` + shortSecretWord + `(\b|_)`)
	secretAssignment = regexp.MustCompile(secretWord + `["']?\s*[:=]\s*\S`)
	// A brace opens a template's action or a map, unless it holds no key.
	literalSecret  = regexp.MustCompile(secretWord + `["']?\s*[:=](\s+[^\s{]|[^\s{=]|\s*\{[^{}:]+\})`)
	refersToSecret = regexp.MustCompile(`(?i)^\s*(existing\w*secret|automount\w*|(use|create)\w*(secret|token)|usepassword|\w*pullsecret)(["']?\s*:[^:=]*)?$`)
)

// NamesSecret reports whether a name ends in a word such as "password", and does
// not, like existingSecret, only refer to one or switch it on.
func NamesSecret(name string) bool {
	return endsInSecretWord.MatchString(name) && !refersToSecret.MatchString(name)
}

// MentionsSecret reports whether such a word is anywhere in a name, as in
// DB_PASSWORD_PROD. A field such as secretName only refers to one.
func MentionsSecret(name string) bool {
	return holdsSecretWord.MatchString(name) && !strings.HasSuffix(name, "Name")
}

// SetsSecret reports whether a line gives a value to a name that NamesSecret.
func SetsSecret(line string) bool {
	return secretAssignment.MatchString(line) && !refersToSecret.MatchString(line)
}

// spellsOutSecret is the narrower test that suits any file, templates and schemas too.
func spellsOutSecret(line string) bool { return literalSecret.MatchString(line) && SetsSecret(line) }
