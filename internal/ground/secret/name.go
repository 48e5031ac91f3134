// Package secret says which names, fields, values and lines of text are secret,
// and holds the gate that keeps them out of what is printed. Rules need not know
// of it: they word their findings freely, and the engine passes each through a Gate.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Stars stands where a secret was.
const Stars = "***"

var (
	// secretKeys are the words that make a key a secret, as in apiKey.
	secretKeys = strings.Fields("api secret access private license encryption signing master account auth ssh")
	// These match a name's words in lower case, each with a space before it.
	secretWord = regexp.MustCompile(`(password|passwd|passphrase|token|secret|credentials?|connection ?string| pass|pwd|dsn|` +
		`(` + strings.Join(secretKeys, "|") + `) ?key)\d*\b`)
	// switchOrReference matches the names that only point at a secret or turn one on.
	switchOrReference = regexp.MustCompile(`^ (existing .*secret|automount.*|(use|create|enable)( .*)? (secret|token)|use password|(.* )?pull ?secret)$`)

	// aboutSecret are the words that make a name describe a secret, as in TOKEN_FILE.
	aboutSecret = strings.Fields(`name names namespace ref refs key keys file files path dir url uri endpoint host port type
		enabled required ttl timeout seconds expiry expiration lifetime length size policy mode method provider store
		generator header env volume mount class`)
	// stillSecret are the words that may end a field's name, as in passwordHash.
	stillSecret = strings.Fields(`value hash base base64 b64 data string prod production staging dev test old new`)
)

// IsName reports whether a key, variable or flag is named like a secret, as
// DB_PASSWORD_PROD and clientSecret are, and secretName and existingSecret are not.
func IsName(name string) bool {
	if len(name) > longestName || !mayName(name) {
		return false
	}
	spaced := spacedWords(name)
	found := secretWord.FindAllStringIndex(spaced, -1)
	if found == nil || switchOrReference.MatchString(spaced) {
		return false
	}
	after := strings.Fields(spaced[found[len(found)-1][1]:])
	if len(after) > 0 && after[0] == "key" && strings.HasSuffix(spaced[:found[len(found)-1][1]], "secret") {
		after = after[1:]
	}
	// APIs have hundreds of fields such as secretTemplate. People name the rest.
	if isField := !strings.ContainsAny(name, "_-.") && name != strings.ToUpper(name); isField {
		return !slices.ContainsFunc(after, func(word string) bool { return !slices.Contains(stillSecret, word) })
	}
	return !slices.ContainsFunc(after, func(word string) bool { return slices.Contains(aboutSecret, word) })
}

const longestName = 253

// mayName spares most names and lines the patterns.
func mayName(text string) bool {
	text = strings.ToLower(text)
	has := func(part string) bool { return strings.Contains(text, part) }
	return slices.ContainsFunc([]string{"pass", "pwd", "token", "secret", "credential", "dsn", "connection"}, has) ||
		has("key") && slices.ContainsFunc(secretKeys, has)
}

// spacedWords turns dbPassword and DB_PASSWORD into " db password".
func spacedWords(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range name {
		if isAlphanumeric(r) {
			if !isAlphanumeric(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
				words.WriteByte(' ')
			}
			words.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return words.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isValueKey reports whether a key is "value", or a slip for it.
func isValueKey(key string) bool {
	key = strings.ToLower(key)
	if len(key) < len("valu") || len(key) > len("values") {
		return false
	}
	shared := 0
	for _, letter := range "value" {
		if strings.ContainsRune(key, letter) {
			shared++
		}
	}
	return shared >= max(len(key)-1, len("valu"))
}

// isFlag reports whether an argument, such as --password, makes the next one secret.
func isFlag(argument string) bool {
	return strings.HasPrefix(argument, "--") && !strings.ContainsAny(argument, "= ") && IsName(argument)
}
