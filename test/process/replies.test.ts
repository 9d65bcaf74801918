import { describe, expect, test } from 'vitest';
import { run, runBuilt } from '../support/cli.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

const TASK = 'Fix the failing test in calc.js';
const chat = (events) =>
  events.map((event) => (['text', 'reply'].includes(event.type) ? (event.delta ?? event.text) : '')).join('');

describe('a call written as text', () => {
  test('runs once in every shape, and stays out of the chat', async () => {
    const shapes = [
      '{"name":"read_file","arguments":{"path":"f0.txt"}}',
      '```json\n{"tool":"read_file","parameters":{"path":"f1.txt"}}\n```',
      '<tool_call>{"name":"read_file","args":{"path":"f2.txt"}}</tool_call>',
      '<function=explore><parameter=read>["f3.txt"]</parameter>',
      '[TOOL_CALLS]read_file[ARGS]{"path":"f4.txt"}',
      '[read_file(path="f5.txt")]',
      'read_file<arg_key>path</arg_key><arg_value>f6.txt</arg_value>',
    ];
    const files = Object.fromEntries(shapes.map((_, n) => [`f${n}.txt`, `content ${n}\n`]));
    const server = await ollama([...shapes.map((text) => ({ chunks: [...text] })), 'Seven files.']);
    const { steps, events } = await run(project(files), server, 'what is in the files?');
    expect(steps.map(({ target, state }) => [target, state])).toEqual(Object.keys(files).map((name) => [name, 'ok']));
    expect(chat(events)).not.toMatch(/read_file|txt|[<[{]/);
  });

  test('is text when it names no tool, or stands in a file', async () => {
    const quoted = '{"name":"delete_file","arguments":{"path":"a.txt"}}';
    const answer = '```json\n{"name":"my-app","version":"1.0.0"}\n```';
    const { steps, result } = await run(project({ 'a.txt': quoted }), await ollama([answer]), 'what is in a.txt?');
    expect([steps, result.summary]).toEqual([[], answer]);
  });

  test('is left alone with the switch off', async () => {
    const server = await ollama(['{"name":"read_file","arguments":{"path":"calc.js"}}']);
    expect((await run(project(CALC), server, 'what is here?', ['--disable', 'text-calls'])).steps).toEqual([]);
  });
});

describe('slips', () => {
  const wrong = { name: 'write_file', args: { path: 'half.txt', content: 'half' } };
  const unparsed = 'error parsing tool call: unexpected end of JSON input';

  test.each([
    ['a call cut off', { calls: [wrong], doneReason: 'length' }, /Write less/],
    ['an empty reply', { text: '' }, /empty/],
    ['a call only in thinking', { thinking: JSON.stringify({ name: wrong.name, arguments: wrong.args }) }, /empty/],
    ['HTTP 500', { status: 500, error: unparsed }, /could not be parsed/],
    ['an error in the stream', { text: 'Hm', error: unparsed }, /could not be parsed/],
    ['damaged JSON', '{"name":"write_file","arguments":{"path":"half.txt","content":"ha', /could not be parsed/],
    ['repetition', 'I will fix it now. '.repeat(400), /repeating itself/],
  ])('%s writes nothing, is retried, and in the end explained', async (_, slip, advice) => {
    const p = project(CALC);
    const server = await ollama((__, index) => (index === 1 ? FIX : slip));
    const { result, stderr } = await runBuilt(p, server, TASK);
    expect(server.told(1)).toMatch(advice);
    expect(server.requests).toHaveLength(6);
    expect(result).toMatchObject({ status: 'incomplete', changedFiles: ['calc.js'] });
    expect(result.summary).toContain('no usable reply in 4 tries');
    expect([p.exists('half.txt'), stderr]).toEqual([false, '']);
  });

  test('a second parse failure asks for a shorter body', async () => {
    const server = await ollama([{ status: 500, error: unparsed }, { status: 500, error: unparsed }, FIX]);
    expect((await run(project(CALC), server, TASK)).result.status).toBe('done');
    expect(server.told(1)).not.toContain('shorter');
    expect(server.told(2)).toContain('shorter body');
  });

  test('thinking is capped, and the retry goes without it', async () => {
    const p = project(CALC);
    p.userSettings({ think: true, thinkingTokens: 20 });
    const thinking = Array.from({ length: 300 }, (_, n) => `thought ${n}`).join(' ');
    const models = [{ capabilities: ['completion', 'tools', 'thinking'] }];
    const server = await ollama([{ thinking, hang: true }, FIX], { models });
    expect((await run(p, server, TASK)).result.status).toBe('done');
    expect(server.requests.map((request) => request.think)).toEqual([true, false, false]);
  });

  test.each(['<think>hm</think>x = 2', 'hm</think>x = 2'])('%s keeps reasoning out of the answer', async (text) => {
    expect((await run(project(), await ollama([text]), 'what is x?')).result.summary).toBe('x = 2');
  });
});

describe('arguments', () => {
  test('clear synonyms and types are mapped', async () => {
    const p = project({ 'a.txt': 'one\ntwo\nthree\n' });
    const calls = [
      { name: 'run_command', args: { cmd: 'touch made' } },
      { name: 'run_command', args: { command: ['touch', 'two words'] } },
      { name: 'write_file', args: { filePath: 'c.json', content: { port: 1 } } },
      { name: 'write_file', args: { path: 'n.txt', content: 42 } },
      { name: 'explore', args: { read: 'a.txt' } },
      { name: 'read_file', args: { path: 'a.txt', start_line: '2', end_line: '3' } },
      { name: 'search_files', args: { query: 'two' } },
      { name: 'find_files', args: { pattern: '*.txt' } },
    ];
    const { steps } = await run(p, await ollama([{ calls }]), 'Set things up');
    expect(steps.map(({ state }) => state)).toEqual(calls.map(() => 'ok'));
    expect(steps.slice(4).map(({ verb, target }) => `${verb} ${target}`)).toEqual([
      'Reading a.txt',
      'Reading a.txt:2-3',
      'Searching for two',
      'Finding *.txt',
    ]);
    expect([p.exists('made'), p.exists('two words'), p.read('c.json')]).toEqual([true, true, '{\n  "port": 1\n}\n']);
    expect(p.read('n.txt').trim()).toBe('42');
  });

  test('missing ones get a valid example, and are never guessed', async () => {
    const p = project(CALC);
    const server = await ollama([call('read_file'), call('write_file', { path: 'calc.js' }), call('__proto__')]);
    await run(p, server, TASK);
    expect(server.told(1).split('\n')[0]).toMatch(/\{.*read/);
    expect(server.told(2).split('\n')[0]).toMatch(/"content" must be a string\. Example: write_file \{/);
    expect(server.told(3)).toContain('There is no tool "__proto__". Use: explore');
    expect(p.read('calc.js')).toBe(CALC['calc.js']);
  });
});
