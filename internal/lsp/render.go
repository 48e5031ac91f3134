package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/inspect"
)

// The commands. Each takes the URI of an open document.
const (
	// commandRender returns the objects that the document is built into, as YAML.
	commandRender = toolName + ".render"
	// commandShowRendered has the editor open them.
	commandShowRendered = toolName + ".showRendered"
)

func (s *server) execute(ctx context.Context, params command) (any, error) {
	if params.Command != commandRender && params.Command != commandShowRendered || len(params.Arguments) != 1 {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: fmt.Sprintf("the commands are %s and %s, each with one URI", commandRender, commandShowRendered)}
	}
	d := s.document(params.Arguments[0])
	if d == nil {
		return nil, errors.New("only an open file can be rendered")
	}
	text, err := s.render(ctx, d)
	if err != nil || params.Command == commandRender {
		return text, err
	}
	return nil, s.show(ctx, d, text)
}

// render returns what `kval-lint render` prints for a document, below comments on
// what went wrong in the builds.
func (s *server) render(ctx context.Context, d *document) (string, error) {
	r := d.repository
	if s.scan(); !s.ready(r) {
		return "", r.failure
	}
	jobs := inspect.Jobs(r.engine, model.Target{Path: d.name})
	var objects, text strings.Builder
	for _, j := range jobs {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if unit := r.engine.Unit(j); unit != nil {
			rendered, err := inspect.Render(unit, nil)
			if err != nil {
				return "", err
			}
			objects.Write(rendered)
		}
	}
	for _, problem := range r.engine.Problems(jobs) {
		text.WriteString(safetext.Line(fmt.Sprintf("# %s: %s", problem.Span, problem.Message)) + "\n")
	}
	if objects.Len() == 0 {
		text.WriteString(safetext.Line("# "+d.name+" is built into no objects.") + "\n")
	}
	return text.String() + objects.String(), nil
}

// show goes through a file, since the protocol has no other way to show text.
func (s *server) show(ctx context.Context, d *document, text string) (err error) {
	if s.scratch == "" {
		dir, err := os.MkdirTemp("", toolName+"-")
		if err != nil {
			return err
		}
		// An editor may open the file under its real path.
		if s.scratch, err = filepath.EvalSymlinks(dir); err != nil {
			return err
		}
	}
	file := filepath.Join(s.scratch, strings.ReplaceAll(strings.TrimSuffix(d.name, path.Ext(d.name)), "/", "-")+".rendered.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return err
	}
	_, err = s.conn.DispatchCall(ctx, "window/showDocument", object{"uri": fileURI(file), "takeFocus": true})
	return err
}
