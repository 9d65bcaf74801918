import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { handrail, runBuilt } from '../support/cli.ts';
import { hub, scriptedEngine } from '../support/models.ts';
import { listen } from '../support/ollama-server.ts';
import { project } from '../support/project.ts';
import { call, deadHost, ollama } from '../support/scripted-ollama.ts';
import { openAi } from '../support/scripted-openai.ts';

const QUESTION = 'What does a.txt say?';
const READ = call('explore', { read: ['a.txt'] });

test.each([
  ['server down', async () => ({ url: await deadHost(), model: 'm' }), /Cannot reach .*ollama serve/],
  ['model missing', async () => ({ ...(await ollama()), model: 'absent:1b' }), /ollama pull absent:1b.*scripted:4b/],
  ['stream cut', () => ollama(() => ({ text: 'Half a', cut: true })), /cut short.*try again/],
  ['out of memory', () => ollama(() => ({ status: 500, error: 'needs more\nmemory' })), /smaller model/],
])('%s fails with one line and its remedy', async (_, server, remedy) => {
  const { code, result, stderr } = await runBuilt(project(), await server(), QUESTION);
  expect([code, result.status]).toEqual([1, 'failed']);
  expect(result.summary).toMatch(remedy);
  expect(result.summary).not.toContain('\n');
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('every request to Ollama pins the window, and a special token survives an edit', async () => {
  const edit = call('edit_file', { path: 'a.txt', old: 'end = <¦|im_end|>', new: 'stop = <¦|im_end|>' });
  const server = await ollama([READ, edit]);
  const folder = project({ 'a.txt': 'end = <|im_end|>\n' });
  await runBuilt(folder, server, 'Rename end to stop in a.txt');
  expect(folder.read('a.txt')).toBe('stop = <|im_end|>\n');
  expect(server.requests[0].logprobs).toBe(true);
  for (const body of [...server.requests, ...server.warmUps]) {
    expect(body).toMatchObject({
      truncate: false,
      shift: false,
      think: false,
      keep_alive: '30m',
      options: { num_ctx: 32768 },
    });
    expect(body.options.num_predict).toBeGreaterThan(0);
    expect(JSON.stringify(body)).not.toContain('<|im_end|>');
  }
});

test('an OpenAI-compatible server answers, and its key is in no event', async () => {
  const server = await openAi([READ, { text: 'It says hello.' }]);
  const env = { HANDRAIL_API_KEY: 'sk-secret' };
  const { result, stdout, stderr } = await runBuilt(project({ 'a.txt': 'hello\n' }), server, QUESTION, [], { env });
  expect(result).toMatchObject({ status: 'answered', summary: 'It says hello.' });
  expect(server.requests[1].messages.at(-1)).toMatchObject({ role: 'tool', tool_call_id: 'c00000001' });
  expect(server.keys).toContain('Bearer sk-secret');
  expect(stdout + stderr).not.toContain('sk-secret');
});

test('a pulled GGUF is listed and runs in the embedded engine, which keeps stdout clean', async () => {
  const folder = project();
  scriptedEngine(folder);
  folder.userSettings({ backend: 'embedded' });
  const options = { env: { HF_ENDPOINT: (await hub(Buffer.from('[{"text":"Hello there."}]'))).url } };
  const pulled = await handrail(folder, ['models', 'pull', 'hf:owner/repo/tiny-1b.gguf'], options);
  expect(pulled).toMatchObject({ code: 0, stderr: expect.stringContaining('100%') });
  expect((await handrail(folder, ['models'])).stdout).toMatch(/^\* hf:owner\/repo\/tiny-1b.gguf +1B/);
  const { stdout } = await handrail(folder, ['run', '--json', 'hello'], options);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.at(-1)).toMatchObject({ status: 'answered', summary: 'Hello there.' });
});

test('models lists what Ollama has, and marks the one in use', async () => {
  const server = await ollama([], { models: [{ name: 'big:cloud' }, { name: 'local:4b' }] });
  const { stdout } = await handrail(project(), ['models'], { env: { OLLAMA_HOST: server.url } });
  expect(stdout).toMatch(/^ {2}big:cloud +4B +remote\n\* local:4b +4B +2.0 GB\n$/);
});

test('models pull shows progress, and a failure with its cause', async () => {
  const lines = [{ status: 'pulling manifest' }, { status: 'pulling', total: 2e9, completed: 1e9 }];
  const server = createServer(async (request, response) => {
    const known = (await request.toArray()).join('').includes('good');
    const last = known ? { status: 'success' } : { error: 'file does not exist' };
    response.end([...lines, last].map((line) => `${JSON.stringify(line)}\n`).join(''));
  });
  const { url, close } = await listen(server);
  onTestFinished(close);
  const pull = (name) => handrail(project(), ['models', 'pull', name, '--host', url]);
  const good = await pull('good');
  expect(good).toMatchObject({ code: 0, stdout: 'good is ready.\n' });
  expect(good.stderr).toContain('50% Downloading good: 1.0 GB of 2.0 GB');
  expect(good.stderr).not.toContain('\x1b');
  expect(await pull('bad')).toMatchObject({ code: 1, stderr: expect.stringContaining('bad: file does not exist') });
});

test.each([
  ['llamacpp', '--spec-type ngram-simple'],
  ['vllm', '--speculative-config'],
])('doctor names the flags that make %s speculate', async (owned_by, flag) => {
  const server = await openAi([], { '/v1/models': { data: [{ id: 'm', owned_by }] } });
  expect((await handrail(project(), ['doctor', '--host', server.url])).stdout).toContain(flag);
});

test('doctor reports a sound set-up, and gives each fault its remedy', async () => {
  const bare = {
    name: 'bare:1b',
    contextLength: 2048,
    capabilities: ['completion'],
    extra: { template: '{{ .Prompt }}' },
  };
  const server = await ollama([], { models: [bare, {}] });
  const folder = project();
  const doctor = (...args) => handrail(folder, ['doctor', '--host', ...args]);
  const sound = await doctor(server.url);
  expect(sound.code).toBe(0);
  expect(sound.stdout).toMatch(/Ollama 0.24.0.*scripted:4b \(picked\): 4B parameters, tools.*32768 tokens.*editor/s);
  const untemplated = await doctor(server.url, '--model', bare.name);
  expect(untemplated).toMatchObject({ code: 1, stdout: expect.stringMatching(/fault .*TEMPLATE.*warning +window/s) });
  expect(await doctor(await deadHost())).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/fault .*ollama serve/),
  });
  folder.userSettings({ hots: 'x' });
  expect(await doctor(server.url)).toMatchObject({ code: 2, stdout: expect.stringContaining('Did you mean "host"?') });
  expect(server.requests).toEqual([]);
});
