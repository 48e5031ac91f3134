package deploy

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// byName holds a unit's objects of one kind.
type byName struct {
	all   []*model.Object
	named map[string][]*model.Object
}

func indexOf(objects []*model.Object, kind string) byName {
	index := byName{named: map[string][]*model.Object{}}
	for _, object := range objects {
		if object.Kind() == kind {
			index.all, index.named[object.Name()] = append(index.all, object), append(index.named[object.Name()], object)
		}
	}
	return index
}

// An objectsKey holds a job or a unit.
type objectsKey struct {
	of   any
	kind string
}

// objectsOf returns what a job provides.
func (s *Site) objectsOf(ctx context.Context, provider *job.Job, kind string) byName {
	return job.Memo(s.Env, objectsKey{provider, kind}, func(env job.Env) byName {
		env.Repo.Use(provider.Repo)
		return indexOf(provider.Provides.Objects(ctx), kind)
	})
}

// providers lists the jobs that read a file which may define an object.
func (s *Site) providers(ref Ref) []*job.Job {
	if ref.Kind == "" || ref.Name == "" {
		return nil
	}
	return s.readersOf(s.naming(ref.Kind, ref.Name))
}

func (s *Site) readersOf(files []string) (readers []*job.Job) {
	listed, known := map[*job.Job]bool{}, s.known()
	for _, name := range files {
		for _, reader := range known.readers[name] {
			if !known.isSuperseded(reader) && !listed[reader] {
				readers, listed[reader] = append(readers, reader), true
			}
		}
	}
	return readers
}

type (
	namesKey      string
	namingKey     struct{ kind, name string }
	mentioningKey struct{ kind, word string }
)

var (
	// writtenName matches what follows a key "name", or an anchor that one may use.
	writtenName = regexp.MustCompile(`(?:name["']?\s*:|&\w)[\s>|-]*(?:&\S+\s+)?[^\n,}]*`)
	nameWord    = regexp.MustCompile(`[\w.-]+`)
)

// naming lists the files that define objects of a kind, and may give one a name.
func (s *Site) naming(kind, name string) []string {
	if nameWord.FindString(name) != name {
		return s.mentioning(kind, name)
	}
	return snapshot.Fact(s.Repo, namingKey{kind, name}, func(files *snapshot.Files) []string {
		return snapshot.Fact(files, namesKey(kind), func(files *snapshot.Files) map[string][]string { return namesIn(files, kind) })[name]
	})
}

// namesIn lists, by each word that may be a name, the files that define a kind.
func namesIn(files *snapshot.Files, kind string) map[string][]string {
	index := map[string][]string{}
	for _, name := range inventory.Defining(files, kind) {
		file, err := files.File(name)
		if err != nil {
			continue
		}
		for _, written := range writtenName.FindAllString(file.Text, -1) {
			for _, word := range nameWord.FindAllString(written, -1) {
				if holders := index[word]; len(holders) == 0 || holders[len(holders)-1] != name {
					index[word] = append(holders, name)
				}
			}
		}
	}
	return index
}

// mentioning lists the files that define objects of a kind, and hold a word anywhere.
func (s *Site) mentioning(kind, word string) []string {
	return snapshot.Fact(s.Repo, mentioningKey{kind, word}, func(files *snapshot.Files) []string {
		return slices.DeleteFunc(slices.Clone(inventory.Defining(files, kind)), func(name string) bool {
			file, err := files.File(name)
			return err != nil || !strings.Contains(file.Text, word)
		})
	})
}
