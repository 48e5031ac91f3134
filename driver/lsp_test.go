package driver_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// neovimScript follows the manual's settings. Each step waits for what it expects,
// and an error ends Neovim with a failure.
const neovimScript = `
vim.cmd('filetype on')
local function problems(name)
  local all = {}
  for _, d in ipairs(vim.diagnostic.get(name and vim.fn.bufadd(name))) do
    local line = vim.api.nvim_buf_get_lines(d.bufnr, d.lnum, d.lnum + 1, false)[1] or ''
    table.insert(all, {
      Path = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(d.bufnr), ':.'), Line = d.lnum + 1, Column = vim.fn.strchars(line:sub(1, d.col)) + 1,
      Level = ({ 'error', 'warning', 'note' })[d.severity], Message = d.message:match('[^\n]*'), Rule = d.code,
    })
  end
  return all
end
local function await(what, holds)
  assert(vim.wait(60000, holds, 20), what .. ': ' .. vim.inspect(problems()))
end
local function awaitLevel(name, level)
  await(name .. ' is to have ' .. (level or 'nothing'), function() return (problems(name)[1] or {}).Level == level end)
end
local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
end

for _, name in ipairs({ 'widget.yaml', 'twice.yaml', 'my app/web.yaml' }) do
  vim.cmd.edit(vim.fn.fnameescape(name))
  await(name, function() return #problems(name) > 0 end)
end
vim.fn.writefile({ vim.json.encode(problems()) }, 'seen')

act(3, 'Change "lables" to "labels"')
awaitLevel('my app/web.yaml', nil)
assert(vim.fn.getline(3):find('déjà}, labels: {}', 1, true), vim.fn.getline(3))
vim.cmd('silent undo')
awaitLevel('my app/web.yaml', 'error')

-- Neovim does not tell the server of these.
vim.fn.writefile({ 'version: 1', 'colour: red' }, '.kval-lint.yaml')
awaitLevel('.kval-lint.yaml', 'error')
awaitLevel('my app/web.yaml', nil)
vim.fn.writefile({ 'version: 1', 'severity: {unknown-field: note}' }, '.kval-lint.yaml')
awaitLevel('.kval-lint.yaml', nil)
awaitLevel('my app/web.yaml', 'note')
vim.fn.system({ 'kval-lint', '--write-baseline', 'known.json', 'my app' })
vim.fn.writefile({ 'version: 1', 'baseline: known.json', 'severity: {duplicate-key: error}' }, '.kval-lint.yaml')
awaitLevel('twice.yaml', 'error')
awaitLevel('my app/web.yaml', nil)

vim.cmd.edit('twice.yaml')
act(problems('twice.yaml')[1].Line, 'Ignore duplicate-key here')
awaitLevel('twice.yaml', nil)

vim.fn.mkdir('root')
vim.cmd.edit('root/kustomization.yaml')
vim.fn.writefile({ 'apiVersion: v1', 'kind: ConfigMap', 'metadata: {name: a}' }, 'root/a.yaml')
vim.fn.setline(1, { 'namePrefix: unsaved-', 'resources:', '- a.yaml' })
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.fn.cursor(3, 4)
vim.lsp.buf.definition()
await('the definition', function() return vim.fn.expand('%:t') == 'a.yaml' end)
act(1, 'Show the rendered output')
await('the rendered output', function() return vim.fn.search('name: unsaved-a', 'nw') > 0 end)

local rendered = vim.fn.expand('%:p')
for _, each in ipairs(vim.lsp.get_clients()) do each:stop() end
await('the end', function() return #vim.lsp.get_clients() == 0 and vim.fn.filereadable(rendered) == 0 end)
`

func TestNeovim(t *testing.T) {
	nvim := remotetest.Program(t, "nvim")
	dir, want := editorRepository(t)
	settings := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(readText(t, "../docs/editors.md"))[1]
	remotetest.WriteFiles(t, dir, map[string]string{"script.lua": settings + neovimScript, ".git/HEAD": ""})
	command := exec.Command(nvim, "--clean", "--headless", "-n", "-l", "script.lua")
	command.Dir, command.Env = dir, append(command.Environ(), "XDG_STATE_HOME="+t.TempDir())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("nvim: %v\n%s", err, output)
	}
	var seen []problem
	remotetest.Must(t, json.Unmarshal([]byte(readText(t, filepath.Join(dir, "seen"))), &seen))
	wantProblems(t, seen, want)
}

func TestTheServerCannotFetch(t *testing.T) {
	if got := kvalLint(t, t.TempDir(), "lsp", "--fetch"); got.status != 2 || !strings.Contains(got.stderr, "unknown flag --fetch") {
		t.Errorf("got %+v", got)
	}
}
