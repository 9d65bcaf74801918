// Sends one prompt to Handrail and prints its steps. It approves edits and `npm test`, and denies the rest.
// Usage, in the project's folder: node /path/to/prompt.mjs "Fix the failing test"
import { spawn } from 'node:child_process';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const handrail = fileURLToPath(new URL('../../dist/handrail.js', import.meta.url));
const server = spawn(process.execPath, [handrail, 'lsp'], { stdio: ['pipe', 'pipe', 'inherit'] });
const connection = createMessageConnection(server.stdout, server.stdin);

connection.onNotification('handrail/event', (event) => {
  if (event.type === 'step' && event.state !== 'running')
    console.log(`${event.verb} ${event.target}: ${event.outcome}`);
});
connection.onRequest('handrail/approve', ({ kind, command }) =>
  kind === 'edit' || command === 'npm test'
    ? { decision: 'allow' }
    : { decision: 'deny', reason: 'Only npm test may run.' },
);
connection.listen();

try {
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: pathToFileURL(process.cwd()).href,
    capabilities: {},
    initializationOptions: { maxSteps: 30 },
  });
  await connection.sendNotification('initialized', {});
  const result = await connection.sendRequest('handrail/prompt', { text: process.argv.slice(2).join(' ') });
  console.log(`${result.status}: ${result.summary}`);
  process.exitCode = ['done', 'answered'].includes(result.status) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  await connection.sendRequest('shutdown');
  await connection.sendNotification('exit');
}
