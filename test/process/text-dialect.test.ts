import { describe, expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { CALC, project } from '../support/project.ts';
import { ollama, SMALL_MODEL } from '../support/scripted-ollama.ts';

const TASK = 'Fix the failing test in calc.js';
const FIXED = CALC['calc.js'].replace('a - b', 'a + b');
const small = (script) => ollama(script, { models: [SMALL_MODEL] });
const add = (operator) => `\`\`\`js\nfunction add(a, b) {\n  return a ${operator} b;\n}\n\`\`\``;

describe('a tiny model', () => {
  test('is shown the failure, answers with a code block, and is not asked again once the check passes', async () => {
    const p = project(CALC);
    const server = await small([`Here it is:\n${add('+')}`]);
    const { result } = await run(p, server, TASK);
    expect([result.status, p.read('calc.js'), server.requests.length]).toEqual(['done', FIXED, 1]);
    expect(server.requests[0].tools ?? []).toEqual([]);
    expect(server.requests[0].options.num_ctx).toBe(8192);
    expect(server.prompt(0)).toMatch(/a - b[\s\S]*npm test failed/);
  });

  test.each([
    ['the project was green', { ...CALC, 'calc.js': FIXED }, TASK, []],
    ['more was asked', CALC, `${TASK} and add a subtract function`, []],
    ['the switch is off', CALC, TASK, ['--disable', 'early-finish']],
  ])('is asked again after a pass when %s', async (_, files, text, flags) => {
    const server = await small([add('+ 0 +')]);
    await run(project(files), server, text, ['--yes', ...flags]);
    expect(server.requests).toHaveLength(2);
  });

  test('starts afresh from the original when a repair goes nowhere', async () => {
    const p = project(CALC);
    const server = await small([add('/'), add('%'), add('+')]);
    const { result, steps } = await run(p, server, TASK);
    expect(server.requests[2].messages).toEqual(server.requests[0].messages);
    expect(server.requests[2].options.temperature).toBeGreaterThan(server.requests[0].options.temperature);
    expect(steps.map(({ verb }) => verb)).toContain('Starting over on');
    expect([result.status, p.read('calc.js')]).toEqual(['done', FIXED]);
  });

  test('is stopped when nothing it tries works', async () => {
    const server = await small((_, index) => add(`- ${index + 1} *`));
    const { result } = await run(project(CALC), server, TASK);
    expect([result.status, server.requests.length <= 8]).toEqual(['incomplete', true]);
  });

  test('is cut off when it goes on explaining after its fix', async () => {
    const chatter = Array.from({ length: 60 }, (_, n) => `word${n}`).join(' ');
    const server = await small([{ text: `${add('+')}\n\n${chatter}`, hang: true }]);
    const { result, events } = await run(project(CALC), server, TASK);
    expect(result.status).toBe('done');
    expect(events.find((event) => event.type === 'request')).toMatchObject({ end: 'enough', estimated: true });
  });

  test('does not get a command run that only illustrates its answer', async () => {
    const p = project(CALC);
    const server = await small(['With this:\n```bash\ntouch made\n```']);
    const { result, steps } = await run(p, server, 'And the calculator is started how?', ['--yes', '--intent', 'task']);
    expect([result.status, steps, p.exists('made')]).toEqual(['answered', [], false]);
  });

  test('gets no check before its first request with that switch off', async () => {
    const server = await small([add('+')]);
    await run(project(CALC), server, TASK, ['--yes', '--disable', 'baseline-check']);
    expect(server.prompt(0)).not.toContain('npm test');
  });
});

test('a large model without tools looks, runs, edits and deletes through plain text', async () => {
  const p = project({ ...CALC, 'old.txt': 'old\n' });
  const replace = '```\n<<<<<<< SEARCH\n  return a - b;\n=======\n  return a + b;\n>>>>>>> REPLACE\n```';
  const script = ['READ calc.js\nREAD old.txt\nSEARCH "mul"', `calc.js\n${replace}`, 'DELETE old.txt\nRUN touch made'];
  const server = await ollama(script, { models: [{ parameters: 12e9, capabilities: ['completion'] }] });
  const { result, steps } = await run(p, server, 'Mend the sums and tidy up');
  expect(steps.filter(({ action }) => action !== 'check').map(({ verb, target }) => `${verb} ${target}`)).toEqual([
    'Reading calc.js',
    'Reading old.txt',
    'Searching for mul',
    'Editing calc.js',
    'Deleting old.txt',
    'Running touch made',
  ]);
  expect([result.status, p.read('calc.js'), p.exists('old.txt')]).toEqual(['done', FIXED, false]);
  expect(server.requests.at(-1).messages.map(({ role }) => role)).not.toContain('tool');
});
