package fix

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const utf8BOM = "\xef\xbb\xbf"

// Splice applies sorted edits of a file's Text to its saved bytes, and leaves
// every other byte as it is. It reports false if the result would not read as
// the edited Text, as when the file changed on disk or is not validly encoded.
func Splice(file *source.File, saved []byte, edits []model.Edit) (edited []byte, exact bool) {
	codec := encodingOf(saved)
	// Neither direction can fail: bad input is replaced, which the round trip finds.
	raw, _ := codec.NewDecoder().String(string(saved))
	if again, _ := codec.NewEncoder().String(raw); again != string(saved) || source.NewFile(file.Path, saved).Text != file.Text {
		return nil, false
	}
	// With line ends kept as they are saved, lines and columns are still the same.
	body := &source.File{Text: strings.TrimPrefix(raw, utf8BOM)}
	offset := func(inText int) int {
		line := file.LineAt(inText)
		return min(body.LineStart(line)+inText-file.LineStart(line), len(body.Text))
	}
	var gotRaw, wantText strings.Builder
	gotRaw.WriteString(raw[:len(raw)-len(body.Text)])
	done := 0
	for _, edit := range edits {
		if offset(done) > offset(edit.Span.Start) {
			return nil, false
		}
		text := edit.Text
		if strings.Contains(text, "\n") && strings.HasSuffix(body.Line(file.LineAt(edit.Span.Start)), "\r") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		gotRaw.WriteString(body.Text[offset(done):offset(edit.Span.Start)] + text)
		wantText.WriteString(file.Text[done:edit.Span.Start] + edit.Text)
		done = edit.Span.End
	}
	edited, _ = codec.NewEncoder().Bytes([]byte(gotRaw.String() + body.Text[offset(done):]))
	return edited, source.NewFile(file.Path, edited).Text == wantText.String()+file.Text[done:]
}

// encodingOf treats a byte order mark as text, so that it survives.
func encodingOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
