package templates

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"
)

// pinnedTime is what every render takes for the present.
var pinnedTime = time.Date(2026, time.January, 2, 15, 4, 5, 0, time.UTC)

// pinnedHash has the form of a bcrypt hash, which takes 60 ms to compute.
const pinnedHash = "$2a$10$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

// pinned replaces the functions whose result varies between runs or machines,
// or takes long to compute, with ones that give a result of the same form.
func pinned(sprig template.FuncMap) template.FuncMap {
	letters := func(count int) string { return strings.Repeat("x", max(count, 0)) }
	dateInZone := sprig["dateInZone"].(func(string, any, string) string)

	return template.FuncMap{
		"randAlpha": letters, "randAlphaNum": letters, "randAscii": letters,
		"randNumeric": func(count int) string { return strings.Repeat("1", max(count, 0)) },
		"randBytes":   func(count int) string { return base64.StdEncoding.EncodeToString([]byte(letters(count))) },
		"randInt":     func(least, _ int) int { return least },
		"uuidv4":      func() string { return "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa" },
		"shuffle":     func(text string) string { return text },
		"dict":        withPinnedKeys(sprig["dict"].(func(...any) map[string]any)),
		"keys":        sortedKeys,
		"values":      sortedValues,

		"now":        func() time.Time { return pinnedTime },
		"ago":        func(any) string { return "0s" },
		"date":       func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"htmlDate":   func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"mustToDate": time.Parse,
		"toDate": func(layout, text string) time.Time {
			date, _ := time.Parse(layout, text) // as in Sprig, a bad date is the zero time
			return date
		},

		"bcrypt":         func(string) string { return pinnedHash },
		"htpasswd":       func(user, _ string) string { return user + ":" + pinnedHash },
		"derivePassword": func(uint32, string, string, string, string) string { return letters(14) },
		"encryptAES":     encryptWithZeroIV,

		"genPrivateKey":            func(string) (string, error) { pair, err := pinnedPair(); return pair.Key, err },
		"genCA":                    func(string, int) (keyPair, error) { return pinnedPair() },
		"genCAWithKey":             func(string, int, string) (keyPair, error) { return pinnedPair() },
		"genSelfSignedCert":        func(string, []any, []any, int) (keyPair, error) { return pinnedPair() },
		"genSelfSignedCertWithKey": func(string, []any, []any, int, string) (keyPair, error) { return pinnedPair() },
		"genSignedCert":            func(string, []any, []any, int, any) (keyPair, error) { return pinnedPair() },
		"genSignedCertWithKey":     func(string, []any, []any, int, any, string) (keyPair, error) { return pinnedPair() },
	}
}

// encryptWithZeroIV gives what Sprig's decryptAES can read.
func encryptWithZeroIV(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	sealed := slices.Concat(make([]byte, aes.BlockSize), []byte(text), slices.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, sealed[:aes.BlockSize]).CryptBlocks(sealed[aes.BlockSize:], sealed[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(sealed), nil
}

// withPinnedKeys is for a dict whose pairs are out of step, so that the top scope
// is a key. Sprig would spell it out, with addresses and every byte of .Files.
func withPinnedKeys(dict func(...any) map[string]any) func(...any) map[string]any {
	return func(pairs ...any) map[string]any {
		for i := 0; i < len(pairs); i += 2 {
			if isScope(fieldsOf(pairs[i])) {
				pairs = slices.Clone(pairs)
				pairs[i] = "map[Values:map[]]"
			}
		}
		return dict(pairs...)
	}
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// A keyPair has the fields of Sprig's certificates.
type keyPair struct{ Cert, Key string }

// pinnedPair is a real pair, because the API server parses those in TLS Secrets.
// Ed25519 signs without chance, and its keys cost nothing to make.
var pinnedPair = sync.OnceValues(func() (keyPair, error) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: pinnedTime, NotAfter: pinnedTime.AddDate(100, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(nil, subject, subject, key.Public(), key)
	if err != nil {
		return keyPair{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return keyPair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}, err
})
