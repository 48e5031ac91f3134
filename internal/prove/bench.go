package prove

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/fix"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/overlay"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A bench is an engine that has repairs laid over its files for a while.
type bench struct {
	engine *engine.Engine
	files  fs.FS
	// laid holds the edited files as they would be saved, and edits how they came about.
	laid  map[string][]byte
	edits map[string][]model.Edit

	// targets cover all that the repairs reach. The rest is how things stood there.
	targets  []model.Target
	findings map[fault]int
	units    map[string]builtUnit
}

func newBench(e *engine.Engine, files fs.FS) *bench { return &bench{engine: e, files: files} }

// unreadSuffix makes a name that nothing reads out of one that something does.
const unreadSuffix = "Unread0"

// lay replaces the repairs that are laid over the files. With asControl, a setting
// is renamed so that it stays without effect. It returns the files whose saved
// bytes the edits do not fit, and leaves those as they are.
func (b *bench) lay(repairs []*repair, asControl bool) (misfits []string) {
	laid := map[string][]byte{}
	b.edits = map[string][]model.Edit{}
	for _, r := range slices.SortedFunc(slices.Values(repairs), func(a, b *repair) int { return compareRepairs(a.Repair, b.Repair) }) {
		for _, edit := range r.Repair {
			if asControl && r.intent.Effect == model.Revives {
				edit.Text += unreadSuffix
			}
			b.edits[r.path()] = append(b.edits[r.path()], edit)
		}
	}
	for name, edits := range b.edits {
		saved, err := snapshot.New(b.files).Bytes(name)
		if edited, exact := fix.Splice(edits[0].Span.File, saved, edits); err == nil && exact {
			laid[name] = edited
		} else {
			misfits = append(misfits, name)
			delete(b.edits, name)
		}
	}
	var changed []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(laid)), slices.Collect(maps.Keys(b.laid))) {
		if !bytes.Equal(laid[name], b.laid[name]) {
			changed = append(changed, name)
		}
	}
	if b.laid = laid; len(changed) > 0 {
		files := b.files
		if len(laid) > 0 {
			files = overlay.New(files, laid)
		}
		slices.Sort(changed)
		b.engine.Update(files, slices.Compact(changed))
	}
	return misfits
}

func (b *bench) clear() { b.lay(nil, false) }

// formerOffset returns where an offset in an edited file was before. All of an
// edit's new text counts as the start of the old.
func (b *bench) formerOffset(name string, offset int) int {
	for _, edit := range b.edits[name] {
		if offset <= edit.Span.Start {
			break
		}
		if offset < edit.Span.Start+len(edit.Text) {
			return edit.Span.Start
		}
		offset += edit.Span.End - edit.Span.Start - len(edit.Text)
	}
	return offset
}
