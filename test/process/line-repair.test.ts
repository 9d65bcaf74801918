import { describe, expect, test, vi } from 'vitest';
import { handrail, run, start } from '../support/cli.ts';
import { CALC, project } from '../support/project.ts';
import { ollama, SMALL_MODEL } from '../support/scripted-ollama.ts';

const TASK = 'Fix the failing test in calc.js';
const BROKEN = CALC['calc.js'];
const FIXED = BROKEN.replace('a - b', 'a + b');
const COPY = `\`\`\`js\n${BROKEN}\`\`\``;
/** A model that only copies the file, and continues `add` with `lines`. */
const copier = (lines) => ollama(() => COPY, { models: [SMALL_MODEL], lines });
// Without npm in between, the check is quick enough on a busy machine too.
const QUICK = ['--yes', '--check', 'node calc.test.js'];

describe('after a tiny model copies the bug', () => {
  test('the line that it writes without seeing it is tried, confirmed, and called a guess', async () => {
    const p = project(CALC);
    const server = await copier([' return a + b;']);
    const { result, steps } = await run(p, server, TASK, QUICK);
    expect([result.status, p.read('calc.js'), server.requests.length]).toEqual(['done', FIXED, 1]);
    expect(result.summary).toContain('found by trial');
    expect(steps.slice(-2).map(({ verb, state }) => `${verb} ${state}`)).toEqual([
      'Trying one-line changes in ok',
      'Checking with ok',
    ]);
    expect(server.continued[0]).toMatchObject({ raw: true, options: { num_ctx: 8192, stop: ['\n'] } });
    expect(server.continued[0].prompt).toMatch(/add\(2, 3\).*\nfunction add\(a, b\) \{\n $/s);
    await handrail(p, ['undo']);
    expect(p.read('calc.js')).toBe(BROKEN);
  });

  test.each([
    ['is wrong', ' return a * b;'],
    ['holds the answer', ' return 5;'],
    ['never ends', ' while (a) a = 1;'],
  ])('a guess that %s leaves nothing behind', async (_, line) => {
    const p = project(CALC);
    const server = await copier([line]);
    const { result } = await run(p, server, TASK, QUICK);
    expect(server.continued.length).toBeGreaterThan(0);
    expect([result.status, result.changedFiles, p.read('calc.js')]).toEqual(['incomplete', [], BROKEN]);
  });

  test('stopping while a guess is being checked takes it back', async () => {
    const p = project(CALC);
    const server = await copier([' while (a) a = 1;']);
    const { child, output, finished } = start(p, ['run', '--json', '--host', server.url, ...QUICK, TASK]);
    await vi.waitUntil(() => output.stdout.includes('"type":"change"'), { timeout: 60_000, interval: 5 });
    child.kill('SIGINT');
    expect([(await finished).code, p.read('calc.js')]).toEqual([130, BROKEN]);
  });

  test.each([
    ['the switch is off', [...QUICK, '--disable', 'line-repair']],
    ['the check is not approved', ['--allow', 'ls']],
  ])('nothing is guessed when %s', async (_, flags) => {
    const server = await copier([' return a + b;']);
    await run(project(CALC), server, TASK, flags);
    expect([server.requests.length > 0, server.continued]).toEqual([true, []]);
  });

  test('a server that cannot continue plain text only costs the search', async () => {
    const p = project(CALC);
    const server = await ollama([COPY, COPY.replace('a - b', 'a + b')], { models: [SMALL_MODEL] });
    const { result, steps } = await run(p, server, TASK, QUICK);
    expect(steps.map(({ outcome }) => outcome)).toContain('The model server did not continue plain text');
    expect([result.status, p.read('calc.js')]).toEqual(['done', FIXED]);
  });

  test('a documented function is asked for anew, without its broken body', async () => {
    const p = project({ ...CALC, 'calc.js': `// Gives the sum of the two numbers that it is given.\n${BROKEN}` });
    const server = await ollama([COPY, 'function add(a, b) {\n  return a + b;\n}'], { models: [SMALL_MODEL] });
    const { result } = await run(p, server, TASK);
    expect(server.prompt(1)).toMatch(/Complete the function add.*Gives the sum/s);
    expect(server.prompt(1)).not.toContain('a - b');
    expect([result.status, p.read('calc.js').endsWith(FIXED)]).toEqual(['done', true]);
  });
});
