package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/session"
)

// patience only ends a test that has failed.
const patience = 2 * time.Minute

// An editor is a client with a server of its own.
type editor struct {
	*testing.T
	dir      string
	conn     *jsonrpc2.Conn
	encoding encoding
	texts    map[string]string
	versions map[string]int
	// ended gets the server's result.
	ended chan error

	mu      sync.Mutex
	changed chan struct{}
	// shown holds each file's latest diagnostics, and history, if it is not nil, all of them.
	shown   map[string]publishParams
	history map[string][]publishParams
}

var capable = object{
	"textDocument": object{"publishDiagnostics": object{"relatedInformation": true}},
	"workspace":    object{"workspaceEdit": object{"documentChanges": true}},
}

func startEditor(t *testing.T, files map[string]string, capabilities object, adjust ...func(*engine.Options)) *editor {
	e := &editor{
		T: t, dir: filepath.Join(t.TempDir(), "my repo"), texts: map[string]string{}, versions: map[string]int{}, ended: make(chan error, 1),
		changed: make(chan struct{}, 1), shown: map[string]publishParams{}, history: map[string][]publishParams{},
	}
	remotetest.WriteFiles(t, e.dir, files)
	load := func(space *workspace.Workspace, _ fs.FS) (*session.Settings, []string, error) { //nolint:unparam // The server sets the signature.
		known, err := rules.NewSet()
		settings := &session.Settings{Options: engine.Options{Targets: space.Targets, Analyzers: analyzers.All()}, Policy: rules.Policy{Rules: known}}
		for _, change := range adjust {
			change(&settings.Options)
		}
		return settings, nil, err
	}
	near, far := net.Pipe()
	var server sync.WaitGroup
	server.Go(func() { e.ended <- Serve(t.Context(), far, Options{Load: load}) })
	t.Cleanup(server.Wait)
	e.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(near, jsonrpc2.VSCodeObjectCodec{}), e)
	var answer struct {
		Capabilities struct{ PositionEncoding encoding }
	}
	e.call("initialize", object{"rootUri": fileURI(e.dir), "capabilities": capabilities}, &answer)
	e.encoding = answer.Capabilities.PositionEncoding
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, message *jsonrpc2.Request) {
	var published publishParams
	if message.Method != "textDocument/publishDiagnostics" || json.Unmarshal(*message.Params, &published) != nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shown[published.URI] = published; e.history != nil {
		e.history[published.URI] = append(e.history[published.URI], published)
	}
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

func (e *editor) call(method string, params, result any) {
	e.Helper()
	remotetest.Must(e, e.conn.Call(e.Context(), method, params, result))
}

func (e *editor) uri(name string) string { return fileURI(filepath.Join(e.dir, name)) }

func (e *editor) nameOf(uri string) string { return strings.TrimPrefix(uri, fileURI(e.dir)+"/") }

// write opens a file with some text, or replaces the text of an open one.
func (e *editor) write(name, text string) {
	e.versions[name]++
	method, document := "textDocument/didChange", object{"uri": e.uri(name), "version": e.versions[name]}
	if _, isOpen := e.texts[name]; !isOpen {
		method, document["text"] = "textDocument/didOpen", text
	}
	e.texts[name] = text
	remotetest.Must(e, e.conn.Notify(e.Context(), method, object{"textDocument": document, "contentChanges": []object{{"text": text}}}))
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	remotetest.Must(e, e.conn.Notify(e.Context(), "textDocument/didClose", object{"textDocument": object{"uri": e.uri(name)}}))
}

func summaries(diagnostics []diagnostic) (all []string) {
	for _, d := range diagnostics {
		all = append(all, fmt.Sprintf("%d %s", d.Range.Start.Line+1, d.Code))
	}
	return all
}

// await waits until a file's present text has just these findings, each "LINE RULE".
func (e *editor) await(name string, want ...string) []diagnostic {
	e.Helper()
	for deadline := time.After(patience); ; {
		e.mu.Lock()
		got, isPublished := e.shown[e.uri(name)]
		e.mu.Unlock()
		_, isOpen := e.texts[name]
		isCurrent := !isOpen && got.Version == nil || isOpen && got.Version != nil && *got.Version == e.versions[name]
		if isPublished && isCurrent && slices.Equal(summaries(got.Diagnostics), want) {
			return got.Diagnostics
		}
		select {
		case <-e.changed:
		case <-deadline:
			e.Fatalf("%s has %+v, want %q", name, got, want)
		}
	}
}

// at returns the parameters for a cursor inside the first occurrence of some text.
func (e *editor) at(name, text string) object {
	e.Helper()
	file := source.NewFile(name, []byte(e.texts[name]))
	offset := strings.Index(file.Text, text)
	if offset < 0 {
		e.Fatalf("%s has no %q", name, text)
	}
	cursor := e.encoding.rangeOf(file.Span(offset+1, offset+1))
	return object{"textDocument": object{"uri": e.uri(name)}, "position": cursor.Start, "range": cursor}
}

func (e *editor) actions(name, text string, only ...string) (actions []codeAction) {
	e.Helper()
	params := e.at(name, text)
	params["context"] = object{"only": only}
	e.call(methodCodeAction, params, &actions)
	return actions
}

// apply makes the edits of the action with a title.
func (e *editor) apply(actions []codeAction, title string) {
	e.Helper()
	i := slices.IndexFunc(actions, func(a codeAction) bool { return a.Title == title })
	if i < 0 {
		e.Fatalf("no action %q in %+v", title, actions)
	}
	change := actions[i].Edit.DocumentChanges[0]
	name := e.nameOf(change.TextDocument.URI)
	if *change.TextDocument.Version != e.versions[name] {
		e.Fatalf("the edit is for version %d of %d", *change.TextDocument.Version, e.versions[name])
	}
	// This keeps the line ends as they are.
	file := &source.File{Text: e.texts[name]}
	text := file.Text
	for _, edit := range slices.Backward(change.Edits) {
		text = text[:e.encoding.offset(file, edit.Range.Start)] + edit.NewText + text[e.encoding.offset(file, edit.Range.End):]
	}
	e.write(name, text)
}
