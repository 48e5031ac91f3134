// Starts `kval-lint lsp`, and shows rendered output in a read-only tab.
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

const renderedScheme = 'kval-lint-rendered';
// Rendering on every key would hold up the findings.
const renderDelay = 500;

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration('kvalLint');
  client = new LanguageClient(
    'kvalLint',
    'kval-lint',
    { command: settings.get('path'), args: ['lsp', ...settings.get('flags')] },
    {
      // By name, since templates and Terraform have a language only with other extensions.
      documentSelector: [{ scheme: 'file', pattern: '**/{*.yaml,*.yml,*.json,*.tpl,*.gotmpl,*.tf,*.tofu,*.tfvars,Kustomization}' }],
      middleware: {
        executeCommand: (command, args, next) =>
          command === 'kval-lint.showRendered' ? showRendered(vscode.Uri.parse(args[0])) : next(command, args),
      },
    },
  );
  await client.start();
}

async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

async function restart() {
  await stop();
  await start();
}

async function showRendered(file = vscode.window.activeTextEditor?.document.uri) {
  if (file?.scheme === 'file') {
    const rendered = vscode.Uri.from({ scheme: renderedScheme, path: `${file.path}.rendered.yaml`, query: file.toString() });
    await vscode.window.showTextDocument(rendered, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }
}

function render(rendered, token) {
  return client.sendRequest('workspace/executeCommand', { command: 'kval-lint.render', arguments: [rendered.query] }, token);
}

async function activate(context) {
  const outdated = new vscode.EventEmitter();
  let timer;
  const renderAgain = () => {
    for (const document of vscode.workspace.textDocuments.filter((open) => open.uri.scheme === renderedScheme)) {
      outdated.fire(document.uri);
    }
  };
  context.subscriptions.push(
    outdated,
    vscode.commands.registerCommand('kvalLint.showRendered', () => showRendered()),
    vscode.commands.registerCommand('kvalLint.restart', restart),
    vscode.workspace.registerTextDocumentContentProvider(renderedScheme, { onDidChange: outdated.event, provideTextDocumentContent: render }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === 'file') {
        clearTimeout(timer);
        timer = setTimeout(renderAgain, renderDelay);
      }
    }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('kvalLint') && restart()),
  );
  await start();
}

module.exports = { activate, deactivate: stop };
