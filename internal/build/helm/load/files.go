package load

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// entryBytes is what a file or folder counts for however small it is, so that
// links cannot make an endless tree out of nothing.
const entryBytes = 1 << 10

var errTooLarge = fmt.Errorf("the chart and its subcharts are larger than the limit of %d MiB", limits.ArchiveBytes>>20)

// A file is one of a chart's files.
type file struct {
	// name is the path inside the chart.
	name string
	data []byte
	text func() *source.File
}

// A fileList is sorted by name.
type fileList []file

func (l fileList) sort() {
	slices.SortStableFunc(l, func(a, b file) int { return strings.Compare(a.name, b.name) })
}

func (l fileList) text(name string) *source.File {
	if i, found := slices.BinarySearchFunc(l, name, func(f file, name string) int { return strings.Compare(f.name, name) }); found {
		return l[i].text()
	}
	return nil
}

// below returns the files in a folder, named from there.
func (l fileList) below(dir string) fileList {
	var found fileList
	for _, f := range l {
		if name, isInside := strings.CutPrefix(f.name, dir+"/"); isInside {
			f.name = name
			found = append(found, f)
		}
	}
	return found
}

// head is where to report on a file that need not be text.
func (f file) head() source.Span {
	text := f.text()
	return (&source.File{Path: text.Path, External: text.External}).Span(0, 0)
}

// Unreadable reports why a file could not be read.
func Unreadable(at source.Span, err error) model.Finding {
	if pathError, isPath := errors.AsType[*fs.PathError](err); isPath {
		err = pathError.Err
	}
	switch {
	case errors.Is(err, errTooLarge), errors.Is(err, snapshot.ErrTooLarge):
		return model.Finding{Rule: model.RuleLimit, Span: at, Message: err.Error()}
	case errors.Is(err, snapshot.ErrOutside):
		return model.Finding{Rule: model.RuleNotChecked, Span: at, Message: "the link is not followed: " + err.Error()}
	}
	return model.Finding{Rule: model.RuleUnreadable, Span: at, Message: "cannot read the file: " + err.Error()}
}

func (l *loader) charge(bytes int) error {
	if l.size += bytes + entryBytes; l.size > limits.ArchiveBytes {
		return errTooLarge
	}
	return nil
}

// unpack reads an archive with Helm's code, which refuses paths that leave it.
// Its files are shown below label.
func (l *loader) unpack(data []byte, label string) (fileList, error) {
	entries, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil && strings.Contains(err.Error(), "larger than the maximum") {
		return nil, errTooLarge
	} else if err != nil {
		return nil, err
	}
	files := make(fileList, len(entries))
	for i, entry := range entries {
		if err := l.charge(len(entry.Data)); err != nil {
			return nil, err
		}
		files[i] = file{name: entry.Name, data: entry.Data, text: sync.OnceValue(func() *source.File {
			text := source.NewFile(label+"/"+entry.Name, entry.Data)
			text.External = true
			return text
		})}
	}
	files.sort()
	return files, nil
}

// A folderReader does what Helm's loader does for a folder, which takes no fs.FS
// and follows links wherever they lead.
type folderReader struct {
	*loader
	tree    *snapshot.Files
	ignored *ignore.Rules
	files   fileList
}

func (l *loader) readFolder(at place) (fileList, bool) {
	reader := &folderReader{loader: l, tree: at.files, ignored: ignore.Empty()}
	if rules, err := at.files.File(path.Join(at.name, ignore.HelmIgnore)); err == nil {
		if reader.ignored, err = ignore.Parse(strings.NewReader(rules.Text)); err != nil {
			l.report(RuleChart, badIgnoreRule(rules), "Helm refuses this pattern: "+err.Error())
		}
	}
	reader.ignored.AddDefaults()
	if err := reader.walk(at.name, "", nil); err != nil {
		l.Problems = append(l.Problems, Unreadable(at.files.Head(path.Join(at.name, ChartFile)), err))
		return nil, false
	}
	reader.files.sort()
	return reader.files, true
}

func badIgnoreRule(rules *source.File) source.Span {
	line := 1
	for ; line < rules.LineCount(); line++ {
		if _, err := ignore.Parse(strings.NewReader(rules.Line(line))); err != nil {
			break
		}
	}
	return rules.LineSpan(line)
}

// walk reads the folder dir, whose path in the chart is name. open holds the
// folders on the way, which a link may lead back to.
func (r *folderReader) walk(dir, name string, open []string) error {
	if slices.Contains(open, dir) {
		return nil
	}
	entries, err := fs.ReadDir(r.tree, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		actual, inChart := path.Join(dir, entry.Name()), path.Join(name, entry.Name())
		if entry.Name() == ".git" || r.ignored.Ignore(inChart, entryInfo{entry: entry}) {
			continue
		}
		if err := r.charge(0); err != nil {
			return err
		}
		err := r.add(entry, actual, inChart, append(open, dir))
		if errors.Is(err, errTooLarge) {
			return err
		} else if err != nil {
			r.Incomplete = true
			r.Problems = append(r.Problems, Unreadable(r.tree.Head(actual), err))
		}
	}
	return nil
}

func (r *folderReader) add(entry fs.DirEntry, actual, name string, open []string) (err error) {
	isDir := entry.IsDir()
	if entry.Type()&fs.ModeSymlink != 0 {
		if actual, err = r.tree.Resolve(actual); err != nil {
			return err
		}
		isDir = r.tree.IsDir(actual)
	}
	if isDir {
		return r.walk(actual, name, open)
	}
	read, err := readFile(r.tree, actual, name)
	if err != nil {
		return err
	}
	r.files = append(r.files, read)
	return r.charge(len(read.data))
}

// readFile takes YAML and templates from the text that the run holds anyway.
func readFile(tree *snapshot.Files, actual, name string) (file, error) {
	if snapshot.IsData(name) || strings.Contains("/"+name, "/templates/") {
		text, err := tree.File(actual)
		if err != nil {
			return file{}, err
		}
		return file{name: name, data: []byte(text.Text), text: func() *source.File { return text }}, nil
	}
	data, err := tree.Bytes(actual)
	return file{name: name, data: bytes.TrimPrefix(data, []byte("\ufeff")), text: func() *source.File {
		if text, err := tree.File(actual); err == nil {
			return text
		}
		return tree.Head(actual).File
	}}, err
}

// entryInfo answers the one question that .helmignore asks of a file, without a
// system call for each.
type entryInfo struct {
	fs.FileInfo
	entry fs.DirEntry
}

func (e entryInfo) IsDir() bool { return e.entry.IsDir() }
