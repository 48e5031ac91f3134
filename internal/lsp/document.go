package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
)

// A document is a file that the editor has open.
type document struct {
	// uri is as the editor spells it, and name is the path in the repository.
	uri, name  string
	repository *repository
	version    int
	text       string

	needs need
	findings
	// proofs holds the edits that have been tried since anything last changed. Those
	// that were withheld are nil.
	proofs map[fault][]model.Edit
}

// A need is what a document's findings are waiting for. Each includes the one before.
type need int

const (
	nothing need = iota
	// fullCheck is a check of every unit that reads the document.
	fullCheck
	// glance is a check of the nearest one.
	glance
	// preview is a check of the text alone.
	preview
)

func (s *server) didOpen(params documentParams) {
	s.didClose(params)
	uri := params.TextDocument.URI
	file, isFile := pathOf(uri)
	if !isFile || filepath.Dir(file) == s.scratch {
		return
	}
	r, name, err := s.repositoryOf(file)
	if err != nil {
		s.alert(fmt.Sprintf("cannot check %s: %v", file, err))
		return
	}
	s.edit(&document{uri: uri, name: name, repository: r}, params.TextDocument.Version, params.TextDocument.Text)
}

func (s *server) didChange(params documentParams) {
	if d, changes := s.document(params.TextDocument.URI), params.ContentChanges; d != nil && len(changes) > 0 {
		s.edit(d, params.TextDocument.Version, changes[len(changes)-1].Text)
	}
}

func (s *server) edit(d *document, version int, text string) {
	s.documents = slices.Insert(slices.DeleteFunc(s.documents, func(other *document) bool { return other == d }), 0, d)
	if d.version, d.text, d.needs = version, text, glance; d.standsAlone {
		d.needs = preview
	}
	d.repository.setBuffer(d.name, []byte(text))
	s.outdate(d.repository)
	s.quietAt, s.nextScan = time.Now().Add(min(max(d.effort, shortestPause), longestPause)), time.Time{}
}

func (s *server) didClose(params documentParams) {
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return
	}
	s.documents = slices.DeleteFunc(s.documents, func(other *document) bool { return other == d })
	// A link and its target may both be open.
	if twin := s.documentAt(d.repository, d.name); twin != nil {
		d.repository.setBuffer(d.name, []byte(twin.text))
	} else {
		d.repository.dropBuffer(d.name)
	}
	s.outdate(d.repository)
	s.publishClosed()
}

func (s *server) document(uri string) *document {
	if i := slices.IndexFunc(s.documents, func(d *document) bool { return d.uri == uri }); i >= 0 {
		return s.documents[i]
	}
	return nil
}

func (s *server) documentAt(r *repository, name string) *document {
	if i := slices.IndexFunc(s.documents, func(d *document) bool { return d.repository == r && d.name == name }); i >= 0 {
		return s.documents[i]
	}
	return nil
}

func (s *server) documentsOf(r *repository) []*document {
	return slices.DeleteFunc(slices.Clone(s.documents), func(d *document) bool { return d.repository != r })
}

func (s *server) addFolders(folders []folder) {
	for _, f := range folders {
		if dir, isFile := pathOf(f.URI); isFile && !slices.Contains(s.folders, dir) {
			s.folders = append(s.folders, dir)
		}
	}
}

// didChangeFolders bears on the documents that are opened from now on.
func (s *server) didChangeFolders(params foldersParams) {
	for _, f := range params.Event.Removed {
		removed, _ := pathOf(f.URI)
		s.folders = slices.DeleteFunc(s.folders, func(dir string) bool { return dir == removed })
	}
	s.addFolders(params.Event.Added)
}

// repositoryOf returns the repository that the command would take for a file, if it
// were run in the innermost workspace folder that holds the file.
func (s *server) repositoryOf(file string) (r *repository, name string, err error) {
	workDir := ""
	for _, dir := range s.folders {
		if below, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(below) && len(dir) > len(workDir) {
			workDir = dir
		}
	}
	space, name, err := workspace.Around(workDir, file)
	if err != nil {
		return nil, "", err
	}
	r = newRepository(space, workDir)
	if i := slices.IndexFunc(s.repositories, r.isSame); i >= 0 {
		r.close()
		return s.repositories[i], name, nil
	}
	s.repositories = append(s.repositories, r)
	return r, name, nil
}
