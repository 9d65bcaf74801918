import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { promptFrom } from '../../server/lsp/plain/arguments.ts';
import { aiComments } from '../../server/lsp/plain/comments.ts';
import { Trace } from '../../server/lsp/plain/trace.ts';
import { textEdits } from '../../server/lsp/text-edits.ts';
import { approvalLines } from '../../server/lsp/wording.ts';
import { project } from '../support/project.ts';

test('edits turn any text into any other, and never split a character', async () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', '\n', '\r\n', '\r', '😀', '😁', '🈀', 'é'))
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(text, text, async (before, after) => {
      const edits = await textEdits(before, after);
      expect(TextDocument.applyEdits(TextDocument.create('', '', 0, before), edits)).toBe(after);
      expect(edits.every(({ newText }) => newText.isWellFormed())).toBe(true);
    }),
    { numRuns: 1000 },
  );
});

test('edits cover only what changed, in UTF-16 units', async () => {
  const at = (line, character) => ({ start: { line, character }, end: { line, character: character + 1 } });
  expect(await textEdits('😀 a - b\nsame\nx = 1\n', '😀 a + b\nsame\nx = 2\n')).toEqual([
    { range: at(0, 5), newText: '+' },
    { range: at(2, 4), newText: '2' },
  ]);
});

test.each([
  ['# ai: add a docstring', 'add a docstring'],
  ['  return a; // AI: fix this', 'fix this'],
  ['x();//ai:terse', 'terse'],
  ['/* ai: rename */', 'rename'],
  [' * ai: in a block', 'in a block'],
  ['<!-- ai: shorten -->', 'shorten'],
  ['{/* ai: use a list */}', 'use a list'],
  ['-- ai: index it\r', 'index it'],
  [';; ai: 翻译', '翻译'],
  ['# ai:', undefined],
  ['ai: openai', undefined],
  ['const url = "https://ai:8080/x";', undefined],
  ['# openai: key', undefined],
])('the line %j asks %j', (line, text) => {
  expect(aiComments(`first\n${line}\n`)).toEqual(text ? [{ line: 1, text }] : []);
});

test('a command takes a request with or without a place', () => {
  const { root, path } = project({ 'src/a.js': '' });
  const file = path('src/a.js');
  const read = (...args) => promptFrom(args, { roots: [root], openFiles: [file] });
  const selection = [{ kind: 'selection', path: file, startLine: 2, endLine: 5 }];
  expect(read('fix it')).toEqual({ text: 'fix it' });
  expect(read('add', 2, 'tests')).toEqual({ text: 'add 2 tests' });
  expect(read('src/a.js', 'explain')).toEqual({ text: 'explain', attachments: [{ kind: 'file', path: file }] });
  expect(read('src/a.js', 2, 5, 'fix')).toEqual({ text: 'fix', attachments: selection });
  expect(read('a.js', '5', '2', 'fix')).toEqual({ text: 'fix', attachments: selection });
  expect(read('../home', 1, 1, 'fix')).toEqual({ text: 'fix', attachments: [] });
  expect(read({ text: 'fix', mode: 'plan' })).toEqual({ text: 'fix', mode: 'plan' });
  expect(read('src/a.js', 2, 5, '')).toEqual({ text: '', attachments: selection });
  expect(() => read({ text: 3 })).toThrow(/^text:/);
});

test('an approval shows all of a command, with its control characters spelled out', () => {
  const command = `echo a\x1b[2K${'\necho b'.repeat(30)}`;
  const lines = approvalLines({ title: 'Run', command }, 5);
  expect(lines[1]).toBe('$ echo a\\u{1b}[2K');
  expect(lines).toHaveLength(32);
});

test("a model's words never become markup in the hover", () => {
  const hostile = '```\n````\n![x](http://example.invalid/x.png) <b>bold</b>';
  const trace = new Trace({});
  trace.apply({ type: 'step', id: '1', state: 'ok', verb: 'Reading', target: 'a', reason: hostile, outcome: '' });
  trace.apply({ type: 'result', status: 'answered', changedFiles: [], summary: hostile, ms: 1 });
  const tokens = new MarkdownIt({ html: true }).parse(trace.full(), {});
  expect(tokens.map(({ type }) => type)).toEqual(['fence', 'fence']);
  expect(tokens[1].content).toBe(`${hostile}\n`);
});
