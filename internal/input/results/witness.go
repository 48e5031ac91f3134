package results

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// A Question is one call of a file system.
type Question struct {
	Call Call
	Name string
}

// A Call is a method of a file system.
type Call uint8

const (
	open Call = iota
	stat
	lstat
	readLink
	readDir
)

// A Witness is a file system that digests each answer as it passes it on. What is
// kept is thus tied to the very bytes that it was made from, whenever a file is saved.
type Witness struct {
	base fs.FS

	mu       sync.Mutex
	answers  map[Question]answer
	wavering bool
}

type answer struct {
	Digest
	failed bool
}

// NewWitness returns a witness that has seen nothing yet.
func NewWitness(base fs.FS) *Witness { return &Witness{base: base, answers: map[Question]answer{}} }

// HasWavered reports whether one question has had two answers.
func (w *Witness) HasWavered() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.wavering
}

func (w *Witness) note(call Call, name string, text []byte, err error) {
	question, given := Question{call, name}, answer{Digest: sha256.Sum256(text)}
	if err != nil {
		given = answer{Sum(sha256.Sum256([]byte(err.Error()))), true} // twice, since a file may hold an error's text
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, asked := w.answers[question]; asked && earlier != given {
		w.wavering = true
	}
	w.answers[question] = given
}

func (w *Witness) seen(question Question) (given answer, asked bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	given, asked = w.answers[question]
	return given, asked
}

// ask puts a question, unless the run already has.
func (w *Witness) ask(question Question) Digest {
	given, asked := w.seen(question)
	if !asked {
		w.put(question)
		given, _ = w.seen(question)
	}
	return given.Digest
}

// observations returns what shows that a question still has its answer, if it was put.
// A name that leads nowhere is only a word from some file, and may be a secret. So the
// listing of the nearest folder stands in for it.
func (w *Witness) observations(question Question) []Observation {
	given, asked := w.seen(question)
	if !asked || !fs.ValidPath(question.Name) {
		return nil
	}
	dir := question.Name
	for ; given.failed && dir != "."; dir = path.Dir(dir) {
		if _, err := fs.Lstat(w.base, dir); err == nil {
			break
		}
	}
	if dir == question.Name {
		return []Observation{{question, given.Digest}}
	}
	kind := Question{stat, dir}
	seen := []Observation{{kind, w.ask(kind)}}
	if info, err := fs.Stat(w.base, dir); err == nil && info.IsDir() {
		listing := Question{readDir, dir}
		seen = append(seen, Observation{listing, w.ask(listing)})
	}
	w.put(question) // which wavers if the name has turned up since
	return seen
}

// put takes a failure for an answer like any other.
func (w *Witness) put(question Question) {
	switch question.Call {
	case open:
		// Opening a named pipe would block.
		if info, err := fs.Stat(w.base, question.Name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			break
		}
		if file, err := w.Open(question.Name); err == nil {
			_ = file.Close()
		}
	case stat:
		_, _ = w.Stat(question.Name)
	case lstat:
		_, _ = w.Lstat(question.Name)
	case readLink:
		_, _ = w.ReadLink(question.Name)
	case readDir:
		_, _ = w.ReadDir(question.Name)
	}
}

// Open implements fs.FS.
func (w *Witness) Open(name string) (fs.File, error) {
	file, err := w.base.Open(name)
	if err != nil {
		w.note(open, name, nil, err)
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		w.note(open, name, nil, err)
		return file, nil //nolint:nilerr // the caller meets the failure itself
	case !info.Mode().IsRegular() || info.Size() > limits.FileBytes:
		w.note(open, name, nil, fmt.Errorf("not read: %v %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano()))
		return file, nil
	}
	defer func() { _ = file.Close() }() // nothing was written
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limits.FileBytes+1))
	if w.note(open, name, content.Bytes(), err); err != nil {
		return nil, err
	}
	return readFile{bytes.NewReader(content.Bytes()), info}, nil
}

type readFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f readFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (readFile) Close() error                 { return nil }

// Stat implements fs.StatFS.
func (w *Witness) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(w.base, name)
	w.note(stat, name, describe(info), err)
	return info, err
}

// Lstat implements fs.ReadLinkFS.
func (w *Witness) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(w.base, name)
	w.note(lstat, name, describe(info), err)
	return info, err
}

func describe(info fs.FileInfo) []byte {
	switch {
	case info == nil:
		return nil
	case info.Mode().IsRegular():
		return fmt.Append(nil, info.Size())
	}
	return []byte(info.Mode().Type().String())
}

// ReadLink implements fs.ReadLinkFS.
func (w *Witness) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(w.base, name)
	w.note(readLink, name, []byte(target), err)
	return target, err
}

// ReadDir implements fs.ReadDirFS.
func (w *Witness) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.base, name)
	var listing []byte
	for _, entry := range entries {
		listing = append(listing, entry.Name()+"/"+entry.Type().String()+"/"...)
	}
	w.note(readDir, name, listing, err)
	return entries, err
}
