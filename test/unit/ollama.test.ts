import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addressOf, backendOf } from '../../server/models/address.ts';
import { parametersIn, rank, suggestedModel } from '../../server/models/choose.ts';
import { undoCopiedEscapes } from '../../server/models/ollama/escapes.ts';
import { route } from '../../server/models/route.ts';
import { Unreachable } from '../../server/models/server.ts';
import { Settings } from '../../shared/settings.ts';
import { connected, stubEnv, TOOLS, user } from '../support/models.ts';
import { listen } from '../support/ollama-server.ts';
import { ollama } from '../support/scripted-ollama.ts';

test.each([
  ['', 'http://127.0.0.1:11434', false],
  ['0.0.0.0', 'http://127.0.0.1:11434', false],
  ['::', 'http://[::1]:11434', false],
  [' "[::]:99" ', 'http://[::1]:99', false],
  [':99', 'http://127.0.0.1:99', false],
  ['localhost:80', 'http://localhost', false],
  ['http://box', 'http://box', true],
  ['box/ollama/', 'http://box:11434/ollama', true],
  ['127.example.com', 'http://127.example.com:11434', true],
  ['https://me:secret@box', 'https://box', true],
])('OLLAMA_HOST=%j means %s', (OLLAMA_HOST, url, remote) => {
  expect(addressOf({}, { OLLAMA_HOST })).toMatchObject({ url, remote, configured: OLLAMA_HOST !== '' });
});

test('the host setting wins, and a wrong one is named', () => {
  expect(addressOf({ host: 'a:1' }, { OLLAMA_HOST: 'b:2' }).url).toBe('http://a:1');
  expect(() => addressOf({ host: 'ftp://box' })).toThrow('"ftp://box" is not an http');
  const backend = (given) => backendOf(Settings.parse(given), addressOf(given, {}));
  expect([{}, { model: 'a.gguf' }, { host: 'box/v1/', model: 'a.gguf' }].map(backend)).toEqual([
    'ollama',
    'embedded',
    'openai',
  ]);
});

test('the embedded engine stands in only when nothing is configured and nothing listens', async () => {
  stubEnv({ OLLAMA_HOST: '' });
  const taken = (settings, absent = true) => {
    const routes = { ollama: () => Promise.reject(new Unreachable('down', absent)), embedded: async () => 'embedded' };
    return route(Settings.parse(settings), routes).catch((error) => error.message);
  };
  expect(await taken({})).toBe('embedded');
  expect(await taken({}, false)).toBe('down');
  for (const settings of [{ host: 'box' }, { model: 'qwen3' }, { backend: 'ollama' }])
    expect(await taken(settings)).toBe('down');
  stubEnv({ OLLAMA_HOST: 'box' });
  expect(await taken({})).toBe('down');
});

test('sizes are read from names, and models ranked by them', () => {
  const names = ['Qwen3-30B-A3B', 'mixtral:8x7b', '134.52M', 'qwen2.5-0.5b-q4_k_m', 'gemma3n:e4b', 'phi4-8bit'];
  expect(names.map(parametersIn)).toEqual([30e9, 56e9, 134.52e6, 0.5e9, 4e9, undefined]);
  const models = ['huge:70b', 'chat:8b', 'coder:7b', 'big:14b-base', 'nomic-embed:9b'].map((name) => {
    return { name, parameters: parametersIn(name), bytes: parametersIn(name) / 2 };
  });
  expect(rank(models, 16e9).map(({ name }) => name)).toEqual(['coder:7b', 'chat:8b', 'big:14b-base', 'huge:70b']);
  expect([4e9, 16e9, 64e9].map((memory) => suggestedModel(memory).ollama)).toEqual([
    'qwen3.5:2b',
    'qwen3.5:4b',
    'qwen3.5:9b',
  ]);
});

/** Has only /api/tags and /api/show, which says nothing. Notes the body of each request. */
async function bareServer(models) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push((await request.toArray()).join(''));
    response.end(JSON.stringify(request.url === '/api/tags' ? { models } : {}));
  });
  const { url, close } = await listen(server);
  onTestFinished(close);
  return { host: url, bodies };
}

test('a model that runs elsewhere is never picked or asked about, unless the user names it', async () => {
  const alias = { name: 'alias:latest', remote_host: 'https://elsewhere.test' };
  const { host, bodies } = await bareServer([{ name: 'big:120b-cloud' }, alias, { name: 'small:1b' }]);
  expect((await connected({ host })).info).toMatchObject({
    name: 'small:1b',
    picked: true,
    parameters: 1e9,
    tools: false,
  });
  for (const model of ['alias', 'other:cloud']) {
    await expect(connected({ host, model }, { localOnly: true })).rejects.toThrow('runs elsewhere');
  }
  expect(bodies.join()).not.toMatch(/cloud|alias/);
  expect((await connected({ host, model: 'alias' })).info.remote).toBe('https://elsewhere.test');
  expect((await connected({ host, model: 'other:cloud' })).info.remote).toBe('ollama.com');
});

test('a model with tools is picked over a larger one without, and never an embedding model', async () => {
  const vectors = { name: 'vectors:3b', parameters: 3e9, capabilities: ['embedding'] };
  const plain = { name: 'plain:2b', parameters: 2e9, capabilities: ['completion'] };
  const server = await ollama([], {
    models: [vectors, plain, { name: 'tools:1b', parameters: 1e9, contextLength: 4096 }],
  });
  expect((await connected({ host: server.url })).info).toMatchObject({ name: 'tools:1b', contextTokens: 4096 });
  await expect(connected({ host: server.url, model: vectors.name })).rejects.toThrow('cannot chat');
});

test('history goes back with thinking and with arguments as objects', async () => {
  const server = await ollama();
  const { ask } = await connected({ host: server.url, keepAlive: '-1' });
  const assistant = {
    role: 'assistant',
    content: '',
    thinking: 'Hm.',
    calls: [{ name: 'write_file', args: { path: 'a' } }],
  };
  await ask({ think: true, messages: [assistant, { role: 'tool', content: 'ok', answers: { name: 'write_file' } }] });
  expect(server.requests[0]).toMatchObject({ think: false, keep_alive: -1 });
  expect(server.requests[0].messages).toMatchObject([
    { thinking: 'Hm.', tool_calls: [{ function: { arguments: { path: 'a' } } }] },
    { tool_name: 'write_file' },
  ]);
});

test.each([
  [
    { status: 500, error: 'error parsing tool call: raw=\'{"name":"write_file"\'' },
    { end: 'malformed', tool: 'write_file' },
  ],
  [{ text: 'So', error: 'XML syntax error on line 3: unexpected EOF' }, { end: 'malformed' }],
  [{ error: 'failed to parse JSON: unexpected end of JSON input' }, { end: 'malformed' }],
  [{ calls: [{ name: 'write_file', args: '{"path":' }] }, { end: 'malformed', tool: 'write_file', calls: [] }],
  [
    { calls: [{ name: 'write_file', args: {} }], doneReason: 'length' },
    { end: 'length', calls: [] },
  ],
  [{ chunks: Array(31).fill(' the'), cut: true }, { end: 'degenerate' }],
  [{ text: 'ha'.repeat(31), cut: true }, { end: 'degenerate' }],
])('%j is a slip of the model', async (reply, expected) => {
  const { ask } = await connected({ host: (await ollama([reply])).url });
  expect(await ask({ tools: TOOLS })).toMatchObject(expected);
});

test('a call that loops is cut from its raw tokens, unless the watchdog is off', async () => {
  const token = `${JSON.stringify({ message: { content: '' }, logprobs: [{ token: 'import os\\n' }] })}\n`;
  const server = await ollama([{ raw: (response) => response.write(token.repeat(400)) }, 'again '.repeat(900)]);
  const watched = await connected({ host: server.url });
  expect((await watched.ask({ tools: TOOLS })).end).toBe('degenerate');
  expect(watched.streamed('call')).toContain('import os');
  await vi.waitFor(() => expect(server.aborted).toEqual([0]), 20_000);
  expect((await (await connected({ host: server.url, disable: ['watchdog'] })).ask()).end).toBe('stop');
});

test('a cancel before the first byte reaches the server', async () => {
  const stop = new AbortController();
  const server = await ollama(() => stop.abort() ?? { hang: true });
  await expect((await connected({ host: server.url })).ask({ signal: stop.signal })).rejects.toThrow('aborted');
  await vi.waitFor(() => expect(server.aborted).toEqual([0]), 20_000);
});

test('escapes copied from history are undone, and meant ones stay', () => {
  const earlier = { role: 'assistant', content: '', calls: [{ name: 'run_command', args: { command: 'a && b' } }] };
  const command = 'c \\u0026\\u0026 d';
  expect(undoCopiedEscapes({ command }, [earlier])).toEqual({ command: 'c && d' });
  expect(undoCopiedEscapes({ old: 'a \\u003c b', new: 'a \\u003e b' }, [user('if (a < b)')])).toEqual({
    old: 'a < b',
    new: 'a > b',
  });
  for (const [args, history] of [
    [{ command }, []],
    [{ content: "s.replace(/</g, '\\u003c')" }, [earlier]],
    [{ old: "'\\u003c'" }, [earlier, user("const lt = '\\u003c';")]],
    [{ content: '"\\u003c"' }, [user('Escape the bracket.'), earlier]],
  ]) {
    expect(undoCopiedEscapes(args, history)).toBe(args);
  }
});
