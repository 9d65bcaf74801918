import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { call } from './ollama-server.ts';
import { alive } from './processes.ts';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const EVERYTHING_FILE = path('../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');

export const EVERYTHING = { command: process.execPath, args: [EVERYTHING_FILE, 'stdio'] };

export const mcp = (tool, args) => call('mcp', { tool, args });
export const notices = ({ events }) => events.flatMap(({ type, text }) => (type === 'notice' ? [text] : [])).join('\n');

/** The fixture server: its `entry` for the settings, and what it has been sent. */
export function fixtureServer(project, ...traits) {
  const name = `mcp-${traits.join('-')}.log`;
  const log = () =>
    project.exists(`../${name}`)
      ? project
          .read(`../${name}`)
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  const sent = (wanted) => log().flatMap(({ method, params }) => (method === wanted ? [params] : []));
  const pids = () => log().flatMap((entry) => entry.pids ?? []);
  onTestFinished(() => {
    for (const pid of pids().filter(alive)) process.kill(pid, 'SIGKILL');
  });
  const args = [path('../fixtures/mcp-server.mjs'), join(project.base, name), ...traits];
  return { entry: { command: process.execPath, args }, sent, pids, calls: () => sent('tools/call') };
}

/** It would listen on every interface, at a fixed port. */
const ON_LOOPBACK = `import { Server } from 'node:net';
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => process.send(this.address().port));
};`;

/** Starts server-everything on streamable HTTP, and gives its address. */
export async function everythingOverHttp() {
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const child = spawn(process.execPath, ['--import', preload, EVERYTHING_FILE, 'streamableHttp'], {
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const [port] = await once(child, 'message');
  return `http://127.0.0.1:${port}/mcp`;
}
