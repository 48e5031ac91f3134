// Package lsp is the language server: it shows an editor the command's findings for
// the files that are open, as they stand in its buffers.
//
// One goroutine reads messages and another does all the work, so messages take
// effect in order and an engine needs no locks. A message interrupts a check, which
// later goes on from what the engine has kept.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/session"
)

const toolName = "kval-lint"

// Options say what a server checks with.
type Options struct {
	// Version is the program's.
	Version string
	// Load reads a workspace's settings. It is called again when anything that it
	// has read through saved changes, or one of the paths that it returns.
	Load func(space *workspace.Workspace, saved fs.FS) (settings *session.Settings, watched []string, err error)
}

// ErrNoShutdown is returned when the editor says "exit" without "shutdown".
var ErrNoShutdown = errors.New("the editor ended the language server without shutting it down")

type server struct {
	Options
	// ctx ends with the server.
	ctx   context.Context
	stop  context.CancelCauseFunc
	conn  *jsonrpc2.Conn
	inbox *inbox

	// These belong to the goroutine that reads.
	initialized, shutDown bool

	// The rest belongs to the one that works.
	client   capabilities
	encoding encoding
	// folders are the workspace's, as the editor spells them.
	folders      []string
	repositories []*repository
	// documents are the open ones, the last to be edited first.
	documents []*document
	// published holds, by URI, the last message for each file that is open or has findings.
	published map[string]string
	// quietAt is when the last edit counts as followed by a pause.
	quietAt, nextScan time.Time
	// scratch is the folder for rendered output, once there is any.
	scratch string
}

// Serve speaks the protocol on a stream until the editor leaves or ctx ends.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) error {
	s := &server{Options: options, inbox: newInbox(), encoding: utf16Units, published: map[string]string{}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	s.conn = jsonrpc2.NewConn(s.ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), s)
	var worker sync.WaitGroup
	worker.Go(s.work)
	<-s.conn.DisconnectNotify()
	s.stop(nil)
	worker.Wait()
	for _, r := range s.repositories {
		r.close()
	}
	if err := context.Cause(s.ctx); errors.Is(err, ErrNoShutdown) {
		return errors.Join(err, os.RemoveAll(s.scratch))
	}
	return os.RemoveAll(s.scratch)
}

// A handler acts on one message. A notification's result is dropped.
type handler func(s *server, ctx context.Context, params json.RawMessage) (any, error)

const methodCodeAction = "textDocument/codeAction"

var handlers = map[string]handler{
	"initialize":                          request((*server).initialize),
	"textDocument/didOpen":                notification((*server).didOpen),
	"textDocument/didChange":              notification((*server).didChange),
	"textDocument/didClose":               notification((*server).didClose),
	"textDocument/didSave":                notification((*server).scanSoon),
	"workspace/didChangeWatchedFiles":     notification((*server).scanSoon),
	"workspace/didChangeWorkspaceFolders": notification((*server).didChangeFolders),
	methodCodeAction:                      request((*server).codeActions),
	"textDocument/definition":             request((*server).definition),
	"workspace/executeCommand":            request((*server).execute),
}

func request[P, R any](handle func(*server, context.Context, P) (R, error)) handler {
	return func(s *server, ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
		return handle(s, ctx, params)
	}
}

func notification[P any](handle func(*server, P)) handler {
	return request(func(s *server, _ context.Context, params P) (any, error) {
		handle(s, params)
		return nil, nil
	})
}

// Handle implements jsonrpc2.Handler. It never waits for the work.
func (s *server) Handle(_ context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	params := json.RawMessage("null")
	if message.Params != nil {
		params = *message.Params
	}
	answer := func(result any, err error) {
		if !message.Notif {
			_ = conn.SendResponse(s.ctx, response(message.ID, result, err)) // the reader notices an editor that has left
		}
	}
	switch handle := handlers[message.Method]; {
	case message.Method == "exit" && s.shutDown:
		s.stop(nil)
	case message.Method == "exit":
		s.stop(ErrNoShutdown)
	case !s.initialized && message.Method != "initialize":
		answer(nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "the first request must be initialize"})
	case s.shutDown:
		answer(nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"})
	case message.Method == "shutdown":
		s.shutDown = true
		answer(nil, nil)
	case message.Method == "$/cancelRequest":
		var cancelled struct{ ID jsonrpc2.ID }
		if json.Unmarshal(params, &cancelled) == nil {
			s.inbox.cancel(errCancelled, func(m *jsonrpc2.Request) bool { return m.ID == cancelled.ID })
		}
	case handle == nil:
		answer(nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf("%s is not supported", message.Method)})
	default:
		if s.initialized = true; message.Method == "textDocument/didChange" {
			s.inbox.cancel(errModified, func(m *jsonrpc2.Request) bool { return m.Method == methodCodeAction })
		}
		s.inbox.add(s.ctx, message, func(ctx context.Context) {
			var result any
			err := s.guarded(func() (err error) {
				result, err = handle(s, ctx, params)
				return err
			})
			// Only a check makes the engines again, and with them the watch on the disk.
			if answer(result, err); errors.Is(err, errPanic) {
				for _, r := range s.repositories {
					s.outdate(r)
				}
			}
		})
	}
}

var (
	errCancelled = &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"}
	errModified  = &jsonrpc2.Error{Code: codeContentModified, Message: "the text has changed"}
)

func response(id jsonrpc2.ID, result any, err error) *jsonrpc2.Response {
	answer := &jsonrpc2.Response{ID: id}
	if err == nil {
		err = answer.SetResult(result)
	}
	if coded, is := errors.AsType[*jsonrpc2.Error](err); is {
		answer.Error = coded
	} else if err != nil {
		answer.Error = &jsonrpc2.Error{Code: codeFailed, Message: err.Error()}
	}
	return answer
}

func (s *server) initialize(_ context.Context, params initializeParams) (object, error) {
	s.client, s.encoding = params.Capabilities, chooseEncoding(params.Capabilities.General.PositionEncodings)
	s.addFolders(append(params.WorkspaceFolders, folder{params.RootURI}))
	const fullText = 1
	return object{
		"serverInfo": object{"name": toolName, "version": s.Version},
		"capabilities": object{
			"positionEncoding":       s.encoding,
			"textDocumentSync":       object{"openClose": true, "change": fullText, "save": true},
			"codeActionProvider":     object{"codeActionKinds": []string{kindQuickFix, kindFixAll, kindRender}},
			"definitionProvider":     true,
			"executeCommandProvider": object{"commands": []string{commandRender, commandShowRendered}},
			"workspace":              object{"workspaceFolders": object{"supported": true, "changeNotifications": true}},
		},
	}, nil
}

func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(s.ctx, method, params) // the reader notices an editor that has left
}

// alert shows the user why nothing, or not all, is being checked.
func (s *server) alert(message string) {
	const asError = 1
	s.notify("window/showMessage", object{"type": asError, "message": toolName + ": " + message})
}

// log writes to the editor's log of the server.
func (s *server) log(message string) {
	const asWarning = 2
	s.notify("window/logMessage", object{"type": asWarning, "message": message})
}
