import { vi } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { lsp } from './lsp.ts';

/** Waits until `probe` gives something, and gives that. */
export const until = (probe) => vi.waitUntil(probe, { timeout: 60_000, interval: 20 });

/**
 * An editor that knows only standard LSP, like Helix: it applies edits to buffers and never saves or reloads unasked.
 * Options are those of `lsp`, and `name`. With `echo: false` it does not report the edits it applies.
 */
export async function plainEditor(project, server, { name = 'helix', echo = true, before, ...options } = {}) {
  const buffers = new Map();
  const published = new Map();
  const messages = [];
  const progress = [];
  const client = await lsp(project, server, {
    approve: null,
    capabilities: {
      window: { workDoneProgress: true },
      workspace: { applyEdit: true, workspaceEdit: { documentChanges: true } },
    },
    initialize: { clientInfo: { name } },
    ...options,
    before(connection) {
      connection.onNotification('window/showMessage', ({ message }) => void messages.push(message));
      connection.onNotification('textDocument/publishDiagnostics', (p) => void published.set(p.uri, p.diagnostics));
      connection.onRequest('window/workDoneProgress/create', () => null);
      connection.onUnhandledProgress(({ token, value }) => progress.push({ token, ...value }));
      connection.onRequest('workspace/applyEdit', ({ edit }) => {
        const [{ textDocument, edits }] = edit.documentChanges;
        if (buffers.get(textDocument.uri).version !== textDocument.version) return { applied: false };
        const changes = edits.toReversed().map(({ range, newText }) => ({ range, text: newText }));
        change(textDocument.uri, changes, echo);
        return { applied: true };
      });
      before?.(connection);
    },
  });
  const { connection, uri } = client;

  function change(uri, contentChanges, report = true) {
    const { version } = TextDocument.update(buffers.get(uri), contentChanges, buffers.get(uri).version + 1);
    if (report)
      return connection.sendNotification('textDocument/didChange', { textDocument: { uri, version }, contentChanges });
  }
  const point = (line) => ({ start: { line, character: 0 }, end: { line, character: 0 } });
  const text = (file) => buffers.get(uri(file)).getText();
  const command = (command, ...args) =>
    connection.sendRequest('workspace/executeCommand', { command, arguments: args });
  const actions = (file, line = 0, context = {}) =>
    connection.sendRequest('textDocument/codeAction', {
      textDocument: { uri: uri(file) },
      range: point(line),
      context: { diagnostics: [], ...context },
    });
  const results = () => client.events.filter(({ type }) => type === 'result');

  return {
    ...client,
    messages,
    progress,
    text,
    command,
    actions,
    open(file, content = project.read(file)) {
      buffers.set(uri(file), TextDocument.create(uri(file), 'javascript', 0, content));
      const textDocument = { uri: uri(file), languageId: 'javascript', version: 0, text: content };
      return connection.sendNotification('textDocument/didOpen', { textDocument });
    },
    type: (file, line, typed) => change(uri(file), [{ range: point(line), text: typed }]),
    save(file) {
      project.write(file, text(file));
      return connection.sendNotification('textDocument/didSave', { textDocument: { uri: uri(file) } });
    },
    diagnostics: (file) => published.get(uri(file)) ?? [],
    hover: (file, line) =>
      connection.sendRequest('textDocument/hover', { textDocument: { uri: uri(file) }, position: point(line).start }),
    /** Runs the code action whose title matches, once there is one. */
    async pick(file, title, line = 0, context = {}) {
      const action = await until(async () => (await actions(file, line, context)).find((a) => title.test(a.title)));
      await command(action.command.command, ...action.command.arguments);
      return action;
    },
    /** The result of run `index`, once it has ended. */
    result: (index = 0) => until(() => results()[index]),
    told: (pattern) => until(() => messages.find((message) => pattern.test(message))),
  };
}
