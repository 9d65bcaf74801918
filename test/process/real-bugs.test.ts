import { expect, test } from 'vitest';
import { handrail } from '../support/cli.ts';
import { CALC, project } from '../support/project.ts';
import { ollama, SMALL_MODEL } from '../support/scripted-ollama.ts';

const TASK = {
  id: 'sums',
  registry: 'npm',
  package: 'calc',
  version: '2.0.0',
  older: '1.0.0',
  file: 'calc.js',
  lines: [2, 2],
  olderLines: [2, 2],
};
const FIX = '```js\nfunction add(a, b) {\n  return a + b;\n}\n```';

/** Both releases are in the cache already, so nothing is downloaded. */
async function evaluate(task, ...flags) {
  const p = project({ 'bugs.jsonl': `${JSON.stringify(task)}\n` });
  const release = (name, files) => {
    for (const [path, text] of Object.entries(files))
      p.write(`../home/data/handrail/releases/npm-calc-${name}/${path}`, text);
  };
  release('1.0.0', CALC);
  release('2.0.0-runnable', {
    ...CALC,
    'calc.js': CALC['calc.js'].replace('a - b', 'a + b'),
    'CHANGELOG.md': 'add adds',
  });
  const server = await ollama([FIX], { models: [SMALL_MODEL] });
  const args = [
    '--host',
    server.url,
    '--model',
    server.model,
    '--real-bugs',
    'bugs.jsonl',
    '--repeats',
    '1',
    '--out',
    'out',
    '--json',
  ];
  return { p, server, ...(await handrail(p, ['eval', 'live', ...args, ...flags])) };
}

test('a release with older lines put back is mended and graded, and its tokens are counted', async () => {
  const { p, server, stdout } = await evaluate(TASK, '--write-tokens', '100');
  const [trial] = JSON.parse(stdout).trials;
  expect(trial).toMatchObject({ case: 'sums', solved: true, status: 'done', written: 20 });
  expect(server.prompt(0)).toContain('a - b');
  expect(p.read(`${trial.folder.slice(p.root.length)}/project/CHANGELOG.md`)).toBe('');
});

test('a fix that comes after the budget is spent does not count', async () => {
  const { stdout } = await evaluate(TASK, '--write-tokens', '10');
  expect(JSON.parse(stdout).trials).toMatchObject([{ solved: false, status: 'over-budget' }]);
});

test('a task that leads out of its package is refused by its line', async () => {
  const { code, stderr } = await evaluate({ ...TASK, file: 'a/../../x.js' });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/line 1.*inside the package/is)]);
});
