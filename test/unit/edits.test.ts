import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { editing } from '../support/editing.ts';
import { project } from '../support/project.ts';
import { tree } from '../support/tree.ts';

async function seen(files, overrides) {
  const p = project(files);
  const tools = editing(p, overrides);
  await tools.see(...Object.keys(files));
  return { p, ...tools };
}

describe('edit_file', () => {
  test.each([
    [
      'spaces for a tab',
      'if a:\n\tx = 1\n',
      '    x = 1',
      '    x = 2\n    if b:\n        y = 3',
      'if a:\n\tx = 2\n\tif b:\n\t\ty = 3\n',
    ],
    ['a tab for spaces', 'f {\n  x\n}\n', 'f {\n\tx\n}', 'f {\n\tg {\n\t\tx\n\t}\n}', 'f {\n  g {\n    x\n  }\n}\n'],
    ['no margin', 'c:\n    d:\n        x\n', 'd:\n  x\n', 'd:\n  y\n  z\n', 'c:\n    d:\n        y\n        z\n'],
    ['a first line without its margin', 'c:\n\ta\n\tb\n', 'a\n    b', 'z\n    b\n    c', 'c:\n\tz\n\tb\n\tc\n'],
    ['trailing spaces and blank lines', 'a  \n\nb\nc\n', 'a\nb', 'x', 'x\nc\n'],
    ['context with spacing of its own', 'a  \nf( x )\nb\n', 'a\nf(x)\nb', 'a\nf(x)\nc', 'a  \nf( x )\nc\n'],
    ['a deleted line', 'a\n\tb\nc\n', '  b\n', '', 'a\nc\n'],
    ['spacing inside a line', 'x = f(a,b)\n', 'f(a, b)', 'f(b, a)', 'x = f(b, a)\n'],
    ['dollar signs', 'a\n', 'a', "$& $1 $'", "$& $1 $'\n"],
    ['CRLF in the call', 'a\nb\n', 'a\r\nb', 'c\r\nd', 'c\nd\n'],
    ['numbers in both', 'a\n  b\nc\n', '2:   b\n3: c', '2:   x\n3: c', 'a\n  x\nc\n'],
    ['a number in new', 'a\n  b\nc\n', 'b', '2|   x', 'a\n  x\nc\n'],
    ['cat -n numbers', 'a\nb\n', 'a\nb', '     1\ta\n     2\tx', 'a\nx\n'],
    ['rows that are data', '1: a\n2: b\n', '2: b', '2: c\n3: d', '1: a\n2: c\n3: d\n'],
    ['numeric keys', 'a\nb\nc\n{\n  todo\n}\n', '  todo', '  1: x,\n  2: y', 'a\nb\nc\n{\n  1: x,\n  2: y\n}\n'],
    ['reasoning', 'x = 1\n', 'x = 1', '<think>hm</think>x = 2', 'x = 2\n'],
  ])('applies: %s', async (_name, before, old, replacement, after) => {
    const { p, edit } = await seen({ 'a.txt': before });
    await edit('a.txt', old, replacement);
    expect(p.read('a.txt')).toBe(after);
  });

  test.each([
    ['another value', 'a\nb\nc\nlimit = 10\nd\n', 'limit = 20', /not found[\s\S]*c\nlimit = 10\nd/],
    ['part of a number', 'limit = 100\n', 'limit=10', /not found/],
    ['three places', 'a {\n}\nb {\n}\nc {\n}\n', '}', /3 places[\s\S]*line 2[\s\S]*line 4[\s\S]*line 6/],
    ['two loose places', '\tx\n\t\tx\n', '  x', /2 places/],
    ['overlapping places', 'aaa\n', 'aa', /2 places/],
    ['not in an empty file', '', 'a', /a.txt is empty/],
    ['nothing', 'a\n', '', /old is empty/],
    ['the same text', 'new\n', 'new', /already has/],
  ])('refuses an old that is %s', async (_name, before, old, message) => {
    const { p, edit } = await seen({ 'a.txt': before });
    await expect(edit('a.txt', old, 'new')).rejects.toThrow(message);
    expect(p.read('a.txt')).toBe(before);
  });

  test('loose matching can be switched off', async () => {
    const { edit } = await seen({ 'a.txt': '\tx\n' }, { settings: { disable: ['loose-edits'] } });
    await expect(edit('a.txt', '  x', '  y')).rejects.toThrow('not found');
  });

  test('an empty old creates a missing file, and any other offers the near name', async () => {
    const { p, edit } = await seen({ 'calc.js': 'a;\n' });
    await edit('new/b.txt', '', 'b\n');
    expect(p.read('new/b.txt')).toBe('b\n');
    await expect(edit('src/calc.js', 'a', 'b')).rejects.toThrow('Did you mean calc.js?');
  });
});

const HELPERS = Array.from({ length: 20 }, (_, i) => `def f${i}():\n    return ${i}\n\n`).join('');
const ONE = 'def f0():\n    return 9\n';
const JS = 'function a() {\n  return 1;\n}\nfunction b() {\n  return 2;\n}\n';
const A = 'function a() {\n  return 3;\n}\n';

describe('write_file', () => {
  test.each([
    ['a.py', HELPERS, `${ONE}# ... other helpers as before\n`, 'placeholder'],
    ['a.py', HELPERS, `${ONE}# (remaining functions unchanged)\n`, 'placeholder'],
    ['a.py', HELPERS, `${ONE}...\n`, 'placeholder'],
    ['a.py', HELPERS, HELPERS.replaceAll(/return [1-9]\d*/g, '...'), 'placeholder'],
    ['a.js', JS, `${A}// Rest of the file stays the same\n`, 'placeholder'],
    ['a.js', JS, `${A}/* ... */\n`, 'placeholder'],
    ['a.js', JS, `${A}// other functions here\n`, 'placeholder'],
    ['a.js', JS, `${A}// TODO: keep the existing code\n`, 'placeholder'],
    ['a.js', JS, `// ... existing code ...\n${JS}`, 'placeholder'],
    ['a.html', '<p>a</p>\n<p>b</p>\n<p>c</p>\n', '<p>x</p>\n<!-- rest of the page unchanged -->\n', 'placeholder'],
    ['a.md', 'a\nb\nc\nd\n', 'x\n[rest of document unchanged]\n', 'placeholder'],
    ['a.js', JS, '', 'empty'],
    ['a.js', JS, JS.replace('return 2;', 'return 2 +;'), 'line 5'],
    ['a.js', JS, JS.slice(0, -2), 'syntax error'],
    ['a.py', ONE, 'def f0():\nreturn 9\n', 'indentation'],
    ['a.py', ONE, `${ONE}      x = 1\n`, 'line 3'],
    ['a.c', 'int f() { return 0; }\n', 'int f() { return 1 }\n', 'expected ";"'],
    ['a.css', 'a { color: red; }\n', 'a { color: red;\n', 'syntax error'],
    ['a.json', '{"a": 1}\n', '{\n"a": 1,\n}\n', 'line 3'],
    ['a.toml', 'a = 1\n', 'a = 1\nb =\n', 'line 2'],
    ['a.py', ONE, '# Sums\\ndef f0():\\n    return 1\\n', 'literal \\n'],
    ['a.txt', 'a\nb\n', 'a\\nc', 'literal \\n'],
    ['a.js', JS, '<think>I should', 'reasoning'],
    ['a.txt', 'a\n', 'a', 'already has'],
    ['a.txt', 'a\n', 'b\0', 'cannot hold'],
    ['a.txt', Buffer.from('café\n', 'latin1'), 'caf€\n', 'Latin-1'],
    ['.handrail.json', '{}\n', '{"check": "true"}\n', 'only the user'],
    ['a.test.js', 'assert.equal(f(), 5);\n', 'f();\n', 'Fix the code'],
  ])('refuses case %# in %s', async (path, before, content, message) => {
    const { p, write } = await seen({ [path]: before });
    await expect(write(path, content)).rejects.toThrow(message);
    expect(p.bytes(path)).toEqual(Buffer.from(before));
  });

  test.each([
    ['a.py', HELPERS, `${ONE}class P:\n    def g(self):\n        ...\n`],
    ['a.js', JS, 'const a = {\n  ...rest,\n  ...others\n};\n'],
    ['a.js', JS, '// Returns the input unchanged if it is empty.\nconst a = (x) => x;\n'],
    ['a.js', JS, "// Other files import this.\nconsole.log('Loading...');\n"],
    ['a.js', 'function (\n', 'function ((\n'],
    ['a.c', 'int x;\n', 'puts("x\\n");'],
    ['a.c', 'int x;\n', 'int new, class;\nvoid f() { list_for_each(p, head) { g(p); } }\n'],
    ['a.js', undefined, "s.split(/\\n/).join('\\n');"],
    ['a.json', undefined, '{"a":"x\\ny\\nz"}'],
    ['a.txt', undefined, 'C:\\new\\notes'],
    ['a.js', undefined, "const tags = ['<think>', '</think>'];\n"],
    ['tsconfig.json', '{}\n', '{\n  // why\n  "a": 1,\n}\n'],
    ['a.tsv', undefined, '1\ta\n2\tb\n3\tc\n'],
    ['a.txt', '1: a\n2: b\n', '1: a\n2: c\n'],
    ['a.md', undefined, '```sh\nls\n```\n'],
    ['a.bat', undefined, 'a\r\nb\r\n'],
  ])('writes case %# to %s as given', async (path, before, content) => {
    const { p, write } = await seen(before === undefined ? {} : { [path]: before });
    await write(path, content);
    expect(p.read(path)).toBe(content);
  });

  test.each([
    '```py\nx = 2\ny = 3\n```',
    '<think>\nhm\n</think>\n\nx = 2\ny = 3\n',
    "Let's see.</think>x = 2\ny = 3\n",
    '1: x = 2\n2: y = 3\n',
    '  1 | x = 2\n  2 | y = 3\n',
    '     1→x = 2\n     2→y = 3\n',
    'L1: x = 2\nL2: y = 3\n',
    'x = 2\r\ny = 3',
  ])('takes the file out of %j', async (content) => {
    const { p, write } = await seen({ 'a.py': 'x = 1\ny = 3\n' });
    await write('a.py', content);
    expect(p.read('a.py')).toBe('x = 2\ny = 3\n');
  });

  test('a new file that does not parse is written, with a warning', async () => {
    const { p, write } = await seen({});
    expect((await write('a.js', 'let a;\nlet = = 1;\n')).parts[0].text).toMatch(/^Created a.js. .*line 2/);
    expect(p.exists('a.js')).toBe(true);
  });

  const ESM = 'export function a() {}\nexport const b = 1;\nexport default 3;\n';
  const CJS = `${JS}module.exports = { a, b };\n`;
  const PY = 'def a():\n    pass\ndef b():\n    pass\n';
  test.each([
    ['src/m.ts', ESM, 'export function a() {}\n', 'u.ts', "import {\n  b as c,\n} from './src/m.js';", 'b'],
    ['m/index.js', ESM, 'export function a() {}\n', 'u.js', "import * as m from './m';\nm.b;", 'b'],
    ['m.js', ESM, 'export const a = 1, b = 1;\n', 'u.js', "import x from './m.js';", 'default'],
    ['m.js', CJS, `${JS}module.exports = { a };\n`, 'u.js', "const { b } = require('./m');", 'b'],
    ['m.js', CJS, `${A}module.exports = { a, b };\n`, 'x/u.js', "const m = require('../m');\nm.b();", 'b'],
    ['pkg/m.py', PY, 'def a():\n    pass\n', 'u.py', 'from pkg.m import (a,\n  b)', 'b'],
    ['pkg/m.py', PY, 'def a():\n    pass\n', 'pkg/u.py', 'from . import m as n\nn.b()', 'b'],
    ['m.js', CJS, `${A}module.exports = { a };\n`, 'u.js', "const { a } = require('./m');\nconst b = 1;", undefined],
    ['m.js', ESM, 'export function a() {}\n', 'u.js', "import { b } from './other.js';", undefined],
    ['m.py', PY, 'from n import b\ndef a():\n    pass\n', 'u.py', 'from m import b', undefined],
  ])('keeps exports that are imported, case %#', async (path, before, after, user, text, lost) => {
    const { p, write } = await seen({ [path]: before, [user]: text });
    if (lost) await expect(write(path, after)).rejects.toThrow(`drops ${lost}, which ${user} imports`);
    else await write(path, after);
    expect(p.read(path)).toBe(lost ? before : after);
  });

  test('tests may change when asked, and so may those that the run wrote', async () => {
    const asked = await seen({ 'a.test.js': 'assert(a);\n' }, { asks: { testChanges: true } });
    await asked.remove('a.test.js');
    expect(asked.p.exists('a.test.js')).toBe(false);
    const { p, write } = await seen({});
    await write('b.test.js', 'assert(a);\n');
    await write('b.test.js', 'a();\n');
    expect(p.read('b.test.js')).toBe('a();\n');
  });
});

describe('freshness', () => {
  test('an edit of a long unread file is answered with the lines around it, and then goes through', async () => {
    const text = Array.from(
      { length: 900 },
      (_, i) => `line ${i + 1}${[500, 503, 800].includes(i + 1) ? ' zebra' : ''}\n`,
    );
    const p = project({ 'long.txt': text.join('') });
    const { run, edit } = editing(p);
    const rename = () => edit('long.txt', 'zebra', 'horse', { replace_all: true });
    const { message, shown } = await rename().catch((error) => error);
    expect(message.match(/lines \d+-\d+/g)).toEqual(['lines 492-511', 'lines 792-808']);
    expect(p.read('long.txt')).toBe(text.join(''));
    for (const seen of shown) run.emit({ type: 'seen', ...seen });
    await rename();
    expect(p.read('long.txt')).toBe(text.join('').replaceAll('zebra', 'horse'));
  });

  test('a file seen in part can be edited and not replaced', async () => {
    const p = project({ 'a.txt': 'a\nb\n' });
    const { run, files, edit, write } = editing(p);
    run.emit({ type: 'seen', kind: 'file', path: 'a.txt', hash: (await files.read('a.txt')).hash, lines: [1, 1] });
    await edit('a.txt', 'a', 'x');
    await expect(write('a.txt', 'y\n')).rejects.toThrow('only part');
    expect(p.read('a.txt')).toBe('x\nb\n');
  });

  test('a file that the user deleted does not come back unnoticed', async () => {
    const { p, write } = await seen({ 'a.txt': 'a\n' });
    rmSync(p.path('a.txt'));
    await expect(write('a.txt', 'b\n')).rejects.toThrow('was deleted');
    await write('a.txt', 'b\n');
    expect(p.read('a.txt')).toBe('b\n');
  });

  test.skipIf(process.platform === 'win32')('the path is judged again after approval', async () => {
    const approve = async () => {
      symlinkSync(p.home, p.path('out'));
      return { always: false };
    };
    const { p, write } = await seen({}, { approve });
    await expect(write('out/a.txt', 'a')).rejects.toThrow('symlink');
    expect(p.exists('../home/a.txt')).toBe(false);
  });

  test('a read-only file is left alone', async () => {
    const { p, edit, remove } = await seen({ 'a.txt': 'a\n' });
    chmodSync(p.path('a.txt'), 0o444);
    await expect(edit('a.txt', 'a', 'b')).rejects.toThrow('read-only');
    await expect(remove('a.txt')).rejects.toThrow('read-only');
  });

  test("the watcher reports another's change and not the run's own", async () => {
    const { p, run, files, edit } = await seen({ 'own.txt': 'a\n', 'other.txt': 'a\n' });
    files.watch('own.txt');
    files.watch('other.txt');
    await edit('own.txt', 'a', 'b');
    p.write('other.txt', 'changed\n');
    await vi.waitFor(() => expect(run.workingSet.files.get('other.txt').stale).toBe(true), { timeout: 20_000 });
    expect(run.events.filter(({ type }) => type === 'stale')).toEqual([{ type: 'stale', path: 'other.txt' }]);
  });

  test('a file that is deleted and put back has its bytes and mode again', async () => {
    const p = project({ 'a.txt': '\ufeffa\r\nb\n' });
    chmodSync(p.path('a.txt'), 0o755);
    const before = tree(p.root);
    const { files, see, remove } = editing(p);
    await see('a.txt');
    await remove('a.txt');
    await files.change('a.txt', () => files.original('a.txt'));
    expect(tree(p.root)).toEqual(before);
  });

  test('a path that ends in a slash makes no file', async () => {
    const { write } = await seen({});
    await expect(write('out/', '')).rejects.toThrow('names a folder');
  });

  test('an edit that restores the original is no change', async () => {
    const { run, edit } = await seen({ 'a.txt': 'a\n' });
    await edit('a.txt', 'a', 'b');
    await edit('a.txt', 'b', 'a');
    expect(run.workingSet.changed.size).toBe(0);
  });
});
