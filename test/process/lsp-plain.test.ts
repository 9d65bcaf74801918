import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { plainEditor, until } from '../support/plain-editor.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

const FILE = 'calc.js';
const titles = (actions) => actions.map(({ title }) => title);
const trace = (editor, pattern) => until(() => editor.diagnostics(FILE).find(({ message }) => pattern.test(message)));

test('comment, trace, approval, save, check and undo, in standard messages alone', async () => {
  const source = CALC[FILE].replace('a - b;', 'a - b; // ai: make this add');
  const p = project({ ...CALC, [FILE]: source });
  const editor = await plainEditor(p, await ollama([FIX]));
  await editor.open(FILE);
  expect(await editor.hover(FILE, 1)).toBeNull();
  expect(await editor.actions(FILE, 5, { triggerKind: 2 })).toEqual([]);

  await editor.pick(FILE, /^Ask Handrail: make this add$/, 1);
  const waiting = await trace(editor, /\+ {2}return a \+ b/);
  expect(waiting).toMatchObject({ severity: 2, range: { start: { line: 1 } } });
  expect((await editor.hover(FILE, 6)).contents.value).toMatch(/^```diff\nEdit calc\.js \(add subtracts\)/);
  expect((await editor.actions(FILE, 6)).map(({ command }) => command.command)).toEqual([
    'trace',
    'approve',
    'always',
    'deny',
    'cancel',
  ]);
  const first = await editor.pick(FILE, /approve/);

  await trace(editor, /\$ npm test/);
  await editor.command('approve', ...first.command.arguments);
  await editor.told(/That question is over/);
  await editor.command('approve');
  await trace(editor, /Save calc\.js to continue \(:w\)/);
  await editor.save(FILE);
  await editor.told(/done · changed calc\.js/);
  await trace(editor, /done · changed calc\.js.*✓ Editing calc\.js \(add subtracts\).*✓ Checking with npm test/s);
  expect(editor.diagnostics(FILE)).toHaveLength(1);
  expect(editor.progress.at(-1)).toMatchObject({ kind: 'end', message: expect.stringMatching(/^done/) });

  await editor.pick(FILE, /undo/);
  await editor.told(/Restored 1 file: calc\.js\. Save calc\.js/);
  expect(editor.text(FILE)).toBe(source);
  expect(titles(await editor.actions(FILE))).toEqual(['Ask Handrail: make this add']);
});

test('the trace follows its line, moves on request, and leaves hover alone elsewhere', async () => {
  const editor = await plainEditor(project(CALC), await ollama(['It subtracts.']));
  await editor.open(FILE);
  await editor.command('ask', FILE, 2, 2, 'What does this do?');
  await trace(editor, /answered.*It subtracts\./s);
  await editor.type(FILE, 0, '\n');
  await until(() => editor.diagnostics(FILE)[0].range.start.line === 2);
  expect((await editor.hover(FILE, 2)).contents.value).toContain('> What does this do?');
  expect(await editor.hover(FILE, 6)).toBeNull();

  await editor.open('calc.test.js');
  await editor.pick('calc.test.js', /show the trace here/, 4);
  await until(() => editor.diagnostics('calc.test.js')[0]?.range.start.line === 4);
  expect(editor.diagnostics(FILE)).toEqual([]);
  await editor.pick(FILE, /dismiss/);
  await until(() => editor.diagnostics('calc.test.js').length === 0);
  expect(await editor.actions(FILE)).toEqual([]);
});

test('a prompt during a run steers it, a denial takes a reason, and a follow-up goes on', async () => {
  const server = await ollama([FIX]);
  const editor = await plainEditor(project(CALC), server);
  await editor.open(FILE);
  await editor.command('ask', FILE, 2, 2, 'make this add');
  await editor.told(/Approve or deny/);
  await editor.command('ask', 'and keep mul');
  await editor.told(/Added to the running request/);
  await editor.command('deny', 'not like that');
  const first = await editor.result();
  expect(server.prompt(1)).toContain('not like that');
  expect(server.prompt(1)).toContain('and keep mul');

  await editor.told(/blocked|incomplete/);
  await editor.command('ask', 'What does mul do?');
  expect((await editor.result(1)).conversationId).toBe(first.conversationId);
});

test('model, mode, consult, new and resume', async () => {
  const server = await ollama([], { models: [{ name: 'a:4b' }, { name: 'b:4b' }] });
  const editor = await plainEditor(project(CALC), server);
  await editor.open(FILE);
  let runs = 0;
  const turn = async (...args) => {
    await editor.command(...args);
    const { conversationId } = await editor.result(runs++);
    await until(() => editor.messages.filter((message) => message.includes('answered')).length === runs);
    const { mode } = editor.events.findLast(({ type }) => type === 'start');
    return { conversationId, mode, model: server.requests.at(-1).model };
  };

  await editor.command('model');
  await editor.pick(FILE, /use b:4b/);
  await editor.command('mode', 'plan');
  const first = await turn('ask', 'What does add do?');
  expect(first).toMatchObject({ model: 'b:4b', mode: 'plan' });
  expect(await turn('consult', 'a:4b', 'Is that right?')).toEqual({ ...first, model: 'a:4b' });
  await editor.command('new');
  expect((await turn('ask', 'What does mul do?')).conversationId).not.toBe(first.conversationId);
  await editor.command('resume');
  await editor.pick(FILE, /resume "What does add/);
  await editor.told(/Resumed "What does add/);
  await trace(editor, /answered.*a:4b/);
  expect(await turn('ask', 'Why is that?')).toEqual(first);

  for (const [args, message] of [
    [['ask'], /in quotes/],
    [['mode', 'yolo'], /Unknown mode/],
    [['consult', 'a:4b'], /Name a model/],
    [['approve'], /Nothing is waiting/],
    [['cancel'], /Nothing is running/],
    [['resume', 'zebra'], /No conversation matches/],
  ]) {
    await editor.command(...args);
    await editor.told(message);
  }
});

test("Fix with Handrail sends another server's diagnostic, and is not offered on our own", async () => {
  const server = await ollama([FIX]);
  const editor = await plainEditor(project(CALC), server, { settings: { disable: ['baseline-check'] } });
  await editor.open(FILE);
  const range = { start: { line: 1, character: 2 }, end: { line: 1, character: 8 } };
  expect(await editor.actions(FILE, 1, { diagnostics: [{ range, message: 'working', source: 'handrail' }] })).toEqual(
    [],
  );
  const diagnostics = [{ range, message: 'suspicious minus', source: 'lint' }];
  expect(await editor.actions(FILE, 1, { diagnostics, only: ['source.fixAll'] })).toEqual([]);

  const { command } = await editor.pick(FILE, /^Fix with Handrail$/, 1, { diagnostics, only: ['quickfix'] });
  expect(command).toMatchObject({
    command: 'handrail.fix',
    arguments: [{ attachments: [{ kind: 'diagnostic', startLine: 2 }] }],
  });
  await editor.told(/Approve or deny/);
  expect(server.prompt(0)).toContain('suspicious minus');
  await editor.pick(FILE, /stop/);
  expect((await editor.result()).status).toBe('cancelled');
});

test('a request of any text is written in a buffer, and the conversation opens as a file', async () => {
  const server = await ollama(['A long answer.']);
  const shown = [];
  const editor = await plainEditor(project(CALC), server, {
    before: (connection) =>
      connection.onRequest('window/showDocument', ({ uri }) => ({ success: shown.push(uri) > 0 })),
  });
  const write = async (text) => {
    await editor.command('ask', FILE, 2, 2, '');
    const uri = await until(() => shown.pop());
    expect(readFileSync(new URL(uri), 'utf8')).toBe('');
    const textDocument = { uri, languageId: 'markdown', version: 0, text: '' };
    await editor.connection.sendNotification('textDocument/didOpen', { textDocument });
    writeFileSync(new URL(uri), text);
    await editor.connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
  };
  await editor.open(FILE);
  await write('\n');
  await editor.told(/nothing was sent/);
  const text = 'Why is "add" 50% slower\non C:\\?';
  await write(`${text}\n`);
  await trace(editor, /answered/);
  expect(server.prompt(0)).toContain(text);
  expect(server.prompt(0)).toContain('return a - b');

  await editor.pick(FILE, /open the conversation/);
  expect(readFileSync(new URL(await until(() => shown.pop())), 'utf8')).toMatch(/50% slower.*A long answer\./s);
  await editor.command('ask');
  await editor.told(/not a language server for Markdown/);
});
