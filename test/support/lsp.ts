import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { BIN } from './cli.ts';

/**
 * Starts the built server in `project` and initialises it.
 * `approve` answers `handrail/approve`; with `null` the client does not know that method.
 * `before(connection)` may add handlers, and `initialize` overrides those parameters.
 */
export async function lsp(project, server, options = {}) {
  const { settings = {}, approve = () => ({ decision: 'allow' }), capabilities = {}, before, initialize } = options;
  const child = spawn(process.execPath, [BIN, 'lsp', '--stdio'], { cwd: project.root, env: project.env });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const exited = new Promise((resolve) => child.on('close', resolve));
  child.stderr.resume();
  child.stdin.on('error', () => {});
  onTestFinished(async () => {
    connection.dispose();
    child.kill();
    await exited;
  });

  const events = [];
  const approvals = [];
  connection.onNotification('handrail/event', (event) => void events.push(event));
  if (approve) {
    connection.onRequest('handrail/approve', (approval) => {
      approvals.push(approval);
      return approve(approval);
    });
  }
  before?.(connection);
  connection.listen();
  const initialized = await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: pathToFileURL(project.root).href,
    capabilities,
    initializationOptions: { host: server.url, model: server.model, review: 'off', ...settings },
    ...initialize,
  });
  await connection.sendNotification('initialized', {});
  return {
    child,
    connection,
    exited,
    initialized,
    events,
    approvals,
    uri: (name) => pathToFileURL(project.path(name)).href,
    prompt: (text, params = {}, ...token) => connection.sendRequest('handrail/prompt', { text, ...params }, ...token),
  };
}
