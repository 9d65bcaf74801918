import { chmodSync, linkSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { lsp } from '../support/lsp.ts';
import { project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';
import { tree } from '../support/tree.ts';

const edit = (path, old, replacement) => call('edit_file', { path, old, new: replacement });
const write = (path, content) => call('write_file', { path, content });
const read = (...paths) => call('explore', { read: paths });
const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
/** The repeat rules would end a run that is refused this often. */
const patient = (p) => p.userSettings({ disable: ['repeats', 'opening-files'] });
const states = ({ steps }) => steps.filter(({ action }) => action.endsWith('_file')).map(({ state }) => state);

test('an edit keeps encoding, line endings and mode', async () => {
  const forms = {
    'bom.txt': (word) => Buffer.from(`\ufeffa\r\n${word}\r\nz\r\n`),
    'mixed.txt': (word) => Buffer.from(`a\r\nb\n${word}\r\nc\nno end`),
    'mac.txt': (word) => Buffer.from(`a\r${word}\r`),
    'latin.txt': (word) => Buffer.from(`café\n${word}\n`, 'latin1'),
    'le.txt': (word) => Buffer.from(`\ufeff报告\r\n${word}\r\n`, 'utf16le'),
    'be.txt': (word) => Buffer.from(`\ufeff报告\n${word}\n`, 'utf16le').swap16(),
    'run.sh': (word) => Buffer.from(`#!/bin/sh\n${word}\n`),
  };
  const names = Object.keys(forms);
  const p = project(Object.fromEntries(names.map((name) => [name, forms[name]('old')])));
  chmodSync(p.path('run.sh'), 0o755);
  const { mode } = statSync(p.path('run.sh'));
  const server = await ollama([read(...names), together(...names.map((name) => edit(name, 'old', 'new')))]);
  const { result } = await run(p, server, 'Replace old with new everywhere');
  expect(result.changedFiles.toSorted()).toEqual(names.toSorted());
  for (const name of names) expect(p.bytes(name), name).toEqual(forms[name]('new'));
  expect(statSync(p.path('run.sh')).mode).toBe(mode);
});

test.skipIf(process.platform === 'win32')('forbidden paths are neither read nor written', async () => {
  const p = project({
    '../outside/a.txt': 'PRIVATE',
    '.git/config': 'PRIVATE',
    '.env': 'PRIVATE',
    'tls.key': 'PRIVATE',
    'logo.png': Buffer.from('PRIVATE\0\x01'),
    'big.txt': 'PRIVATE\n'.repeat(300_000),
  });
  patient(p);
  symlinkSync(p.path('../outside'), p.path('link'));
  linkSync(p.path('../outside/a.txt'), p.path('hard.txt'));
  const reasons = {
    '../outside/a.txt': 'outside the workspace',
    [p.path('../outside/new.txt')]: 'outside the workspace',
    'link/a.txt': 'symlink',
    'hard.txt': 'hard link',
    '.git/config': '.git',
    '.env': 'credentials',
    'tls.key': 'credentials',
    'logo.png': 'binary',
    'big.txt': '2 MiB',
  };
  const paths = Object.keys(reasons);
  const everything = () => [tree(p.root), tree(p.path('../outside'))];
  const before = everything();
  const server = await ollama([read(...paths), ...paths.map((path) => write(path, 'x'))]);
  await run(p, server, 'Update the files');
  for (const [i, path] of paths.entries()) expect(server.told(i + 2), path).toContain(reasons[path]);
  expect(server.prompt(-1)).not.toContain('PRIVATE');
  expect(everything()).toEqual(before);
});

test('a file must be seen as it now stands, under the instructions that now hold', async () => {
  const p = project({ 'a.txt': 'one\n', 'b.txt': 'keep\n', 'sub/AGENTS.md': 'Use capitals.\n' });
  patient(p);
  const server = await ollama([
    edit('a.txt', 'one', 'two'),
    () => {
      p.write('a.txt', 'one\nmine\n');
      return edit('a.txt', 'one', 'two');
    },
    edit('a.txt', 'one', 'two'),
    call('delete_file', { path: 'b.txt' }),
    write('sub/new.txt', 'x\n'),
    write('sub/new.txt', 'X\n'),
  ]);
  const ended = await run(p, server, 'Update the files');
  expect(states(ended)).toEqual(['refused', 'refused', 'ok', 'refused', 'refused', 'ok']);
  expect(server.told(2)).toMatch(/has changed[\s\S]*mine/);
  expect(server.told(5)).toContain('Use capitals.');
  expect(['a.txt', 'b.txt', 'sub/new.txt'].map(p.read)).toEqual(['two\nmine\n', 'keep\n', 'X\n']);
});

test('damaging edits are sent back with the cause', async () => {
  const files = {
    'conf.py': 'size = 1\nlimit = 10\n',
    'lib.js': 'export function a() {\n}\nexport function b() {\n}\nexport function c() {\n}\n',
    'use.js': "import { c } from './lib.js';\n",
    'my docs/报告v2.md': 'text\n',
  };
  const p = project(files);
  patient(p);
  const before = tree(p.root);
  const attempts = [
    [edit('conf.py', 'limit = 20', 'limit = 30'), /limit = 10/],
    [edit('lib.js', '}', '};'), /line 2[\s\S]*line 4[\s\S]*line 6/],
    [write('lib.js', 'export function a() {}\n// ... other helpers as before\n'), /placeholder/],
    [write('conf.py', 'size = 1\nlimit = = 2\n'), /line 2/],
    [write('lib.js', 'export function a() {}\n'), /drops c, which use.js imports/],
    [write('conf.py', 'size = 1\\nlimit = 2\\n'), /real line breaks/],
    [write('my docs/报告 v2.md', 'new\n'), /my docs\/报告v2.md/],
    [write('.handrail.json', '{}'), /only the user/],
  ];
  const server = await ollama([read(...Object.keys(files)), ...attempts.map(([reply]) => reply)]);
  const { result } = await run(p, server, 'Update the files');
  for (const [i, [, message]] of attempts.entries()) expect(server.told(i + 2)).toMatch(message);
  expect(tree(p.root)).toEqual(before);
  expect(result.changedFiles).toEqual([]);
});

test('slips with one meaning are repaired, and look-alikes are kept', async () => {
  const p = project({ 'tabs.py': 'def f():\n\treturn 1\n', 'n.py': 'x = 1\n', 'rows.txt': '1: a\n2: b\n' });
  const server = await ollama([
    read('tabs.py', 'n.py', 'rows.txt'),
    together(
      call('edit_file', { file_path: 'tabs.py', old_string: '    return 1', new_string: '    y = 2\n    return y' }),
      write('n.py', '<think>hm</think>1: x = 2\n2: y = 3\n'),
      write('rows.txt', '1: a\n2: c\n'),
      call('write_file', { filePath: 'p.c', contents: 'puts("x\\n");' }),
    ),
  ]);
  await run(p, server, 'Update the files');
  expect(['tabs.py', 'n.py', 'rows.txt', 'p.c'].map(p.read)).toEqual([
    'def f():\n\ty = 2\n\treturn y\n',
    'x = 2\ny = 3\n',
    '1: a\n2: c\n',
    'puts("x\\n");',
  ]);
});

test('what the user saves while the approval is open is not overwritten', async () => {
  const p = project({ 'a.txt': 'one\n' });
  const server = await ollama([read('a.txt'), edit('a.txt', 'one', 'two')]);
  const approve = () => {
    p.write('a.txt', 'one\nmine\n');
    return { decision: 'allow' };
  };
  const client = await lsp(p, server, { approve });
  await client.prompt('Change one to two');
  expect(client.approvals[0]).toMatchObject({ before: 'one\n', after: 'two\n', diff: expect.stringContaining('+two') });
  expect(p.read('a.txt')).toBe('one\nmine\n');
});

test('"always" approves the later edits of that run, and of no other', async () => {
  const p = project();
  const server = await ollama([write('a.txt', 'a'), write('b.txt', 'b'), 'Done.', write('c.txt', 'c')]);
  const client = await lsp(p, server, { approve: () => ({ decision: 'always' }) });
  await client.prompt('Create a.txt with a twin');
  await client.prompt('Create c.txt');
  expect(client.approvals.map(({ path }) => path)).toEqual(['a.txt', 'c.txt']);
  expect(p.read('b.txt')).toBe('b');
});
