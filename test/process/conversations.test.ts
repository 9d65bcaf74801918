import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Event } from '../../shared/events.ts';
import { handrail, run, runBuilt, start } from '../support/cli.ts';
import { lsp } from '../support/lsp.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

function logs(p) {
  const files = readdirSync(p.env.XDG_DATA_HOME, { recursive: true }).filter((name) =>
    /conversations.*jsonl$/.test(name),
  );
  return files.map((name) => join(p.env.XDG_DATA_HOME, name));
}
const records = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a conversation is a versioned log outside the workspace, which can be listed, exported and deleted', async () => {
  const p = project(CALC);
  const { result } = await run(p, await ollama([FIX, '![x](http://127.0.0.1/x.png) ``` fixed']), 'Fix calc.js');
  const [header, ...events] = records(logs(p)[0]);
  expect(header).toMatchObject({ type: 'log', version: 1 });
  expect(events.filter((event) => !Event.safeParse(event).success)).toEqual([]);
  expect(readdirSync(p.root).sort()).toEqual(Object.keys(CALC).sort());

  const id = result.conversationId;
  expect((await handrail(p, ['conversations'])).stdout).toMatch(new RegExp(`^${id} +done +Fix calc.js`));
  const { stdout } = await handrail(p, ['conversations', 'export', id]);
  expect(stdout).toContain('+  return a + b;');
  expect(stdout).toContain('````\n![x]');
  expect((await handrail(p, ['conversations', 'delete', '../x'])).code).toBe(2);
  expect((await handrail(p, ['conversations', 'delete', id])).code).toBe(0);
  expect(logs(p)).toEqual([]);
  await handrail(p, ['undo']);
  expect(p.read('calc.js')).toBe(CALC['calc.js']);
});

test('a log survives a kill and a torn line, and a newer version is refused by name', async () => {
  const p = project(CALC);
  const server = await ollama([FIX, { hang: true }, 'An edit.']);
  const { child, finished } = start(p, ['run', '--yes', '--host', server.url, 'Fix calc.js']);
  await vi.waitUntil(() => server.requests.length === 2, { timeout: 60_000 });
  child.kill('SIGKILL');
  await finished;
  const [file] = logs(p);
  expect(records(file).some((event) => event.type === 'request' && event.promptTokens > 0)).toBe(true);
  appendFileSync(file, '{"type":"step","ver');

  expect((await run(p, server, 'what did you do?', ['--continue'])).result.status).toBe('answered');
  expect(server.prompt(2)).toContain('"Fix calc.js" (interrupted)');
  expect(JSON.parse((await handrail(p, ['conversations', '--json'])).stdout)).toMatchObject([{ runs: 2 }]);

  writeFileSync(file, '{"type":"log","version":2}\n');
  const newer = await runBuilt(p, server, 'what now?', ['--continue']);
  expect([newer.code, newer.stderr]).toEqual([2, expect.stringContaining('has version 2')]);
});

test('a follow-up knows the earlier answers, and another model can be consulted with them', async () => {
  const server = await ollama((_, index) => `Answer-${index}.`, {
    models: [{ name: 'usual:4b' }, { name: 'other:8b' }],
  });
  const client = await lsp(project(), server);
  const { conversationId } = await client.prompt('what is 0?');
  for (const text of ['what is 1?', 'what is 2?', 'what is 3?', 'thanks'])
    await client.prompt(text, { conversationId });
  await client.prompt('what is 5?', { conversationId, model: 'other:8b' });
  await client.prompt('what is 6?');
  expect(server.prompt(5).match(/Answer-\d/g)).toEqual(['Answer-0', 'Answer-1', 'Answer-2', 'Answer-3']);
  expect(server.requests.slice(4).map(({ model }) => model)).toEqual(['usual:4b', 'other:8b', 'usual:4b']);
  expect(server.prompt(6)).not.toContain('Answer-');
});

test('a follow-up inherits no cancelled work', async () => {
  const server = await ollama([{ hang: true }, 'Nothing.']);
  const client = await lsp(project(), server);
  const first = client.prompt('1. Create ZEBRA.txt\n2. Create b.txt\n3. Create c.txt');
  await vi.waitUntil(() => server.requests.length === 1, { timeout: 60_000 });
  await client.connection.sendRequest('handrail/cancel', {});
  await client.prompt('Create d.txt', { conversationId: (await first).conversationId });
  expect(server.prompt(1)).toContain('cancelled');
  expect(server.prompt(1)).not.toMatch(/ZEBRA|Checklist/);
});

test('two editors share a workspace, and a conversation, without harm; the list keeps the latest 30', async () => {
  const p = project();
  const server = await ollama(() => 'word '.repeat(5));
  const clients = [await lsp(p, server), await lsp(p, server)];
  const chats = (params) =>
    Promise.all(clients.flatMap((client) => Array.from({ length: 16 }, () => client.prompt('hi', params))));
  await chats({});
  await chats({ conversationId: 'both' });
  const { conversations } = await clients[0].connection.sendRequest('handrail/conversations', {});
  expect(conversations).toHaveLength(30);
  expect(conversations[0]).toMatchObject({ id: 'both', runs: 32, status: 'answered' });
  expect(
    logs(p)
      .flatMap(records)
      .filter(({ type }) => type === 'result'),
  ).toHaveLength(64);
});

test('a record that cannot be written fails the run before anything changes', async () => {
  const p = project(CALC);
  writeFileSync(p.env.XDG_DATA_HOME, 'a file, not a folder');
  const { result } = await run(p, await ollama([FIX]), 'Fix calc.js');
  expect(result).toMatchObject({ status: 'failed', summary: expect.stringContaining('XDG_DATA_HOME') });
  expect(p.read('calc.js')).toBe(CALC['calc.js']);
});
