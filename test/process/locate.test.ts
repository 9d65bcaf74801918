import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { project } from '../support/project.ts';
import { DISCOUNT, LONG_FILE } from '../support/projects.ts';
import { call, ollama, SMALL_MODEL } from '../support/scripted-ollama.ts';

const TASK = 'The tests fail. Find the bug and fix it.';
const ONCE = ['--yes', '--review', 'off', '--max-steps', '1'];
const headings = (prompt) => [...prompt.matchAll(/^(?:def|function) (\w+)/gm)].map(([, name]) => name);

/** The first prompt of a tiny model. */
async function firstPrompt(p, request, ...flags) {
  const server = await ollama([], { models: [SMALL_MODEL] });
  await run(p, server, request, [...ONCE, ...flags]);
  return server.prompt(0);
}

/** The test reaches `route` through a table, so neither its words nor its frames lead there. */
const python = (tests) => ({
  'ship.py': `${Array.from({ length: 60 }, (_, i) => `def rate${i}(n):\n    return n * ${i}\n\n\n`).join('')}def route(n):
    if n > 5:
        return n - 1
    return n


def cost(kind, n):
    return [rate1, route][kind](n)
`,
  'test_ship.py': tests,
});
const UNITTEST = `import unittest
from ship import cost


class Costs(unittest.TestCase):
    def test_a(self):
        self.assertEqual(cost(0, 9), 9)

    def test_b(self):
        weight = 9
        self.assertEqual(cost(1, weight), 10)
`;
const hasPytest = (() => {
  try {
    return !!execFileSync('python3', ['-m', 'pytest', '--version'], { stdio: 'pipe' });
  } catch {
    return false;
  }
})();

test.each([
  ['python3 -m unittest'],
  ...(hasPytest ? [['python3 -m pytest'], ['PYTHONPATH=. python3 -m pytest -x']] : []),
])('with %s, what only the failing test executes comes first, and the project is left as it was', async (check) => {
  const p = project(python(UNITTEST));
  const prompt = await firstPrompt(p, TASK, '--check', check);
  expect(headings(prompt)[0]).toBe('route');
  expect(prompt).toContain('weight = 9\nself.assertEqual(cost(1, weight), 10)');
  expect(readdirSync(p.root).sort()).toEqual(['ship.py', 'test_ship.py']);
});

test('without coverage, the call in the failing assertion leads the way', async () => {
  const prompt = await firstPrompt(
    project(python(UNITTEST)),
    TASK,
    '--check',
    'python3 -m unittest',
    '--disable',
    'coverage',
  );
  expect(headings(prompt)[0]).toBe('cost');
});

test('with node:test, the function far down a long file is shown, and its head is not', async () => {
  const prompt = await firstPrompt(project(LONG_FILE), TASK);
  expect(headings(prompt)[0]).toBe('discount');
  expect(prompt).toContain(DISCOUNT);
  expect([prompt.includes('Licence'), prompt.length < 1500]).toEqual([false, true]);
});

test('a runner that prints each assertion as it is made tells them apart within one process', async () => {
  const tap = `const { checkout } = require('../lib/shop');
const say = (text) => process.stdout.write(text + '\\n');
say('TAP version 13');
say('# whole');
say((checkout(80, 0) === 80 ? '' : 'not ') + 'ok 1 should be equal');
say('# less');
say((checkout(80, 25) === 60 ? '' : 'not ') + 'ok 2 should be equal');
say('  ---\\n    operator: equal\\n    expected: 60\\n    actual:   100\\n    at: Test.<anonymous> (' + __filename + ':7:1)\\n  ...');
say('\\n1..2\\n# tests 2\\n# pass  1\\n# fail  1');
process.exitCode = 1;
`;
  const prompt = await firstPrompt(
    project({ ...LONG_FILE, 'test/shop.test.js': tap }),
    TASK,
    '--check',
    'node test/shop.test.js',
  );
  expect(headings(prompt)[0]).toBe('discount');
});

test('a model with native tools is shown the same, and can edit it at once', async () => {
  const p = project(LONG_FILE);
  const server = await ollama([call('edit_file', { path: 'lib/shop.js', old: 'price + price', new: 'price - price' })]);
  const { result } = await run(p, server, TASK);
  expect(server.prompt(0)).toContain(DISCOUNT);
  expect([result.status, server.requests.length]).toEqual(['done', 2]);
});

const { 'test/shop.test.js': _, '.handrail.json': __, ...UNTESTED } = LONG_FILE;

test.each([
  ['a name', 'checkout(80, 25) gives 100', ['checkout', 'discount']],
  ['plain words', 'The price after a reduction by some percent is too high', ['discount']],
  [
    'a trace from another machine',
    'Fix this:\nTypeError: x\n    at f (/ci/lib/shop.js:985:3)\n    at g (node:internal/x:1:1)',
    ['discount'],
  ],
])('a report with %s is shown its functions', async (_, request, expected) => {
  const shown = headings(await firstPrompt(project(UNTESTED), request, '--intent', 'task'));
  expect(shown.slice(0, expected.length).sort()).toEqual(expected);
});

test('a long file that is only named is outlined, and its head is not shown', async () => {
  const prompt = await firstPrompt(project(UNTESTED), 'Tidy lib/shop.js');
  expect(prompt).toContain('It defines: step0 23-26');
  expect(prompt).not.toContain('Licence');
});

test("a long trace keeps the project's frames and the error, and a long line hides nothing", async () => {
  const foreign = Array.from(
    { length: 200 },
    (_, i) => `  File "/usr/lib/python3/web/m${i}.py", line 1, in f\n    g(${i})\n`,
  );
  const trace = `Traceback (most recent call last):\n${foreign.join('')}  File "/app/ship.py", line 243, in route\n    return n - 1\n`;
  const request = `Fix this:\n${trace}ValueError: ${'x y '.repeat(9000)}\nIt began on Monday.`;
  const prompt = await firstPrompt(project({ 'ship.py': python('')['ship.py'] }), request);
  expect(prompt).toMatch(
    /def route.*line 243, in route\n {4}return n - 1\nValueError: x.*left out.*It began on Monday/s,
  );
  expect(prompt).not.toContain('m100.py');
});
