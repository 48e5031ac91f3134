// Package inventory looks at each file once, and answers the questions that would
// otherwise take a loop over the repository: which files hold a kind, or bear a
// sign of some tool. It reads text only, so it also covers what does not parse.
package inventory

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Format is what a file's name says that it is written in.
type Format uint8

// The formats. Only files that have one are read for signs.
const (
	// Data is YAML or JSON.
	Data Format = 1 << iota
	// Terraform is HCL, for Terraform or OpenTofu.
	Terraform
	// Script is a shell script or a Makefile.
	Script
	// GoTemplate is a file that Helmfile renders.
	GoTemplate
)

// FormatOf returns a file's format, or 0.
func FormatOf(name string) Format {
	switch extension := path.Ext(name); {
	case snapshot.IsData(name):
		return Data
	case extension == ".tf", extension == ".tofu":
		return Terraform
	case extension == ".gotmpl":
		return GoTemplate
	case extension == ".sh", extension == ".mk", slices.Contains([]string{"Makefile", "justfile", "Justfile"}, path.Base(name)):
		return Script
	}
	return 0
}

// An Entry is what a look at one file shows.
type Entry struct {
	Signs Sign
	// Kinds is worked out on first use.
	Kinds func() Kinds
}

type (
	entryKey      string
	signKey       Sign
	kindKey       string
	containingKey string
)

// Of returns a file's entry. One that cannot be read has no signs and no kinds.
func Of(files *snapshot.Files, name string) Entry {
	return snapshot.Memo(files, entryKey(name), func(files *snapshot.Files) Entry {
		var text string
		if file, err := files.File(name); err == nil {
			text = file.Text
		}
		return Entry{Signs: signsIn(FormatOf(name), text), Kinds: sync.OnceValue(func() Kinds { return KindsIn(text) })}
	})
}

type signedKey struct{}

// With lists, sorted, the files that bear any of the given signs.
func With(files *snapshot.Files, signs Sign) []string {
	return snapshot.Fact(files, signKey(signs), func(files *snapshot.Files) (names []string) {
		for _, file := range snapshot.Fact(files, signedKey{}, signedFiles) {
			if file.signs&signs != 0 {
				names = append(names, file.name)
			}
		}
		return names
	})
}

type signed struct {
	name  string
	signs Sign
}

func signedFiles(files *snapshot.Files) (found []signed) {
	for _, name := range files.Names() {
		if FormatOf(name) == 0 {
			continue
		}
		if signs := Of(files, name).Signs; signs != 0 {
			found = append(found, signed{name, signs})
		}
	}
	return found
}

// Defining lists, sorted, the files that define or generate objects of a kind, as
// opposed to the many that refer to them.
func Defining(files *snapshot.Files, kind string) []string {
	return where(files, kindKey(kind), Data, func(files *snapshot.Files, name string) bool {
		return slices.Contains(Of(files, name).Kinds().Defined, kind)
	})
}

// Containing lists, sorted, the files of any format whose text holds a word.
func Containing(files *snapshot.Files, word string) []string {
	return where(files, containingKey(word), Data|Terraform|Script, func(files *snapshot.Files, name string) bool {
		file, err := files.File(name)
		return err == nil && strings.Contains(file.Text, word)
	})
}

type calledKey string

// Called lists, sorted, the files that have a base name.
func Called(files *snapshot.Files, base string) []string {
	return snapshot.Fact(files, calledKey(base), func(files *snapshot.Files) []string {
		return slices.DeleteFunc(slices.Clone(files.Names()), func(name string) bool { return path.Base(name) != base })
	})
}

func where(files *snapshot.Files, key any, formats Format, holds func(*snapshot.Files, string) bool) []string {
	return snapshot.Fact(files, key, func(files *snapshot.Files) (names []string) {
		for _, name := range files.Names() {
			if FormatOf(name)&formats != 0 && holds(files, name) {
				names = append(names, name)
			}
		}
		return names
	})
}
