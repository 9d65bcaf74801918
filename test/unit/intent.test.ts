import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readAsks } from '../../server/intent/asks.ts';
import { readClaims } from '../../server/intent/claims.ts';
import { classify } from '../../server/intent/classify.ts';
import { continuesWork } from '../../server/intent/follow-up.ts';
import { splitWork } from '../../server/intent/work-items.ts';
import { HOSTILE_MESSAGES } from '../bench/hostile.ts';

const NEED = { chat: 0, question: 1, task: 2 };

// Both sets are model-labelled.
describe.each(['messages.jsonl', 'more-messages.jsonl'])('classify on %s', (name) => {
  const messages = readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map((message) => ({ ...message, routed: classify(message.text).intent }));

  test('routes no request below what it needs', () => {
    expect(messages.filter(({ intent, routed }) => NEED[routed] < NEED[intent])).toEqual([]);
  });

  test.each(['chat', 'question'])('recognises nine in ten of %s', (kind) => {
    const own = messages.filter(({ intent }) => intent === kind);
    expect(own.filter(({ routed }) => routed === kind).length / own.length).toBeGreaterThanOrEqual(0.9);
  });

  test('small talk before or after a task never hides it', () => {
    const tasks = messages.filter(({ intent, text }) => intent === 'task' && text.length > 12);
    const mixed = tasks.flatMap(({ text }) => [`Thanks! ${text}`, `${text}\nthank you`, `it works now. ${text}`]);
    expect(mixed.filter((text) => classify(text).intent !== 'task')).toEqual([]);
  });
});

test('a question may be wrapped, but a new line may also start a request', () => {
  expect(classify('What does\ncalc.js do?').intent).toBe('question');
  expect(classify('what does calc.js do\nmemoize it').intent).toBe('task');
});

test.each([
  'How hard would it be to add pagination?',
  'How does a dark theme sound?',
  'Is the button meant to be off screen?',
  'Are there any unused imports you could remove?',
  'it loads again and again',
])('%j hints at work, and is a task', (text) => {
  expect(classify(text).intent).toBe('task');
});

test.each(['', ' ', '?', 'constructor', '__proto__'])('%j is a task', (text) => {
  expect(classify(text).intent).toBe('task');
});

test.each(Object.keys(HOSTILE_MESSAGES))('60,000 characters of %s that end in a request are a task', (name) => {
  const text = `${HOSTILE_MESSAGES[name](60_000)}\nAdd a footer.`;
  expect(classify(text).intent).toBe('task');
  expect(readAsks(text)).toEqual({ change: true, testChanges: false, fixCheck: false });
});

describe('readAsks', () => {
  const TRACE = '\n\nAssertionError: -1 !== 5\n    at Object.<anonymous> (/app/calc.test.js:5:8)';
  const examples = {
    change: {
      yes: [
        'run the tests and fix them',
        'run the tests. if they fail, fix the code',
        'run the tests until they pass',
        'the tests fail',
        'continue',
        'run the plan',
        'start on the signup page',
        'stop the form from reloading',
        'check that the input is not empty before saving',
        'show a spinner while loading',
        'list the users on the home page',
        'summarise the README into a new file',
        "fix the typo, don't change anything else",
        'ejecuta las pruebas y arregla los fallos',
        'how do I fix this?',
        'search is broken',
        'lint fails',
        'search results are wrong',
        'read the port from the environment',
        'find a way to speed it up',
        'Can the header be blue?',
        'The app crashes. Why?',
        'Fix the bug and commit',
        'Write the summary to NOTES.md',
        'Create a review page',
        'Make the branch name bold',
        'Commit button is broken',
        'Will this work on Windows? If not, port it.',
      ],
      no: [
        'run the tests',
        'Run the tests, thanks!',
        'can you run npm test and tell me the result?',
        'check git status',
        'git status',
        'Write a commit message for this',
        'Create a new branch for this work',
        'Mach einen Commit',
        'What could go wrong?',
        'Why the ninth?',
        'What is weak about camelize?\nbe brief',
        'start the server',
        'start the dev server, check that it responds, then stop it',
        "run the tests, don't change anything",
        'find out why it crashes without changing anything',
        'run `make test`',
        'run the tests and see if they pass or fail',
        'show me the git log',
        'why does it crash?',
        'Read a.txt and b.txt, and tell me what they say',
        'Look at the project',
        'Find all usages of add',
        'Compare a.js and b.js',
        'Investigate why the test fails',
        'Show the contents of a.txt',
        'Would that break anything?',
        'So the sign was flipped?',
        "I don't understand the change. Can you explain it?",
        'В чём была проблема?',
        '你改了什么？',
        'ejecuta las pruebas',
        '运行测试',
        'テストを実行して',
      ],
    },
    testChanges: {
      yes: [
        'update the tests to match the new API',
        'remove the obsolete test for mul',
        'rewrite calc.test.js with node:test',
        'delete tests/test_old.py',
        'rename add to sum and update the tests',
        'update the function and its tests',
        'the test is wrong, it should expect 6',
        'change the expected value in calc.test.js',
        'skip the flaky test',
        'Fix the wrong expectation in calc.test.js',
        'Fix the typo in test.js',
        'Change the build script to use esbuild',
        'Switch from jest to vitest',
      ],
      no: [
        'fix the failing test in calc.js',
        'make the tests pass',
        'add a test',
        'fix the typo in calc.js so the tests pass',
        'change calc.js so that jest is green',
        "don't touch the tests",
        "update calc.js, but don't change the tests",
        'change calc.js so the tests pass',
        'change add to make the test pass',
        'refactor the parser without changing the tests',
        'update the code that the tests cover',
        'remove the bug in add that fails the test',
        'the result in the test run is wrong',
        'Remove the line breaking the tests',
        'Drop whatever fails the test',
        'Change the operator failing the add test',
        'Remove the test failure',
        'Correct the failing test',
      ],
    },
    fixCheck: {
      yes: [
        'Fix the failing test in calc.js',
        'make the tests pass',
        'the tests fail',
        'Please fix the build. Thanks!',
        'fix the failing add test',
        'run the tests and fix them',
        'The tests fail. Find the cause and fix it.',
        'Fix the bug in solution.js so that `npm test` passes.',
        'Fix the bug in solution.py so that `python3 test_solution.py` passes.',
        'Fix the bug in has_close_elements so the tests pass. Do not change the tests.',
        'Fix the bug in hasCloseElements so the tests pass, without modifying the tests',
        `fix this failing test:${TRACE}`,
        'fix the failing test\n```\nnot ok 1 - add a dark mode\n```',
      ],
      no: [
        'fix the failing test and add a dark mode',
        'fix the failing test, then update the README',
        'Fix the failing test. Also rename mul to times.',
        'fix the failing test and the typo',
        'fix the failing test and the bug in parse.js',
        'fix the failing test and fix the footer',
        'make the tests pass and document add',
        'make the tests faster',
        'make the tests pass faster',
        'fix the failing test and add tests',
        'fix the login bug',
        'add a failing test',
        'run the tests',
        `fix this failing test:${TRACE}\nand add a sub function`,
        'fix the failing test\n- add a sub function',
      ],
    },
  };
  test.each(Object.entries(examples))('%s', (field, { yes, no }) => {
    expect(yes.filter((text) => !readAsks(text)[field])).toEqual([]);
    expect(no.filter((text) => readAsks(text)[field])).toEqual([]);
  });
});

test.each([
  ['Done.', ['finished']],
  ['The mul test passes, but the add test fails.', []],
  ['mul works correctly. The add test is failing.', []],
  ['The failing test is fixed, and no test fails.', ['success']],
  ['All tests pass (2 passed, 0 failed).', ['success']],
  ['Use a plus sign. That will fix it, and the tests will pass.', []],
  ['Changing the sign fixed the sum.', []],
  ['Updating the README now.', ['pending']],
  ["I'll add more tests if you want.", []],
  ['I added sub. Should I also add div?', ['edit']],
  ['All tests pass now.', ['success']],
  ['The bug is **fixed**. Anything else?', ['success']],
  ["I've fixed the bug in add.", ['success', 'edit']],
  ['I updated calc.js.', ['edit']],
  ['calc.js has been updated.', []],
  ['Here is the corrected file:\n```js\nx\n```', []],
  ["Now I'll update README.md.", ['pending']],
  ['I changed calc.js. Next, let me fix the docs.', ['edit', 'pending']],
  ["I'll change the sign. I changed it in calc.js.", ['edit']],
  ['The tests still fail.', []],
  ['The tests do not pass.', []],
  ['I could not get it fixed.', []],
  ['1 test passed and 1 failed.', []],
  ['Run npm test to see whether the tests pass.', []],
  ["If you like, I'll add a test.", []],
  ['```\n// all tests pass?\n```', []],
  ['Which database should I use?', ['question']],
  ['Which one do you mean?\n1. login\n2. signup', ['question']],
  ['Please provide the API address.', ['question']],
  ['I changed calc.js. Would you like me to add a test too?', ['edit']],
  ['Why did it fail? The sign was wrong, so I changed it.', ['edit']],
])('readClaims(%j) is %j', (reply, claimed) => {
  const claims = readClaims(reply);
  expect(Object.keys(claims).filter((name) => claims[name])).toEqual(claimed);
});

test.each([
  ['Do these:\n1. Add login\n   - with JWT\n2. **Add logout**', ['Add login', 'Add logout']],
  ['- [ ] fix the header\r\n- [ ] dark mode', ['fix the header', 'dark mode']],
  ['1) add sub 2) remove mul', ['add sub', 'remove mul']],
  [
    'Add sub. It takes two numbers. Remove mul. Then update the README.',
    ['Add sub. It takes two numbers.', 'Remove mul.', 'Then update the README.'],
  ],
  ['add sub, remove mul, and update the README', ['add sub', 'remove mul', 'update the README']],
  ['Fix the failing test. Run the tests afterwards.', []],
  ['It crashes:\n1. open the page\n2. click Save', []],
  [`Fix this:\nTraceback (most recent call last):\n${'  File "a.py", line 1, in f\n    return g()\n'.repeat(3)}`, []],
  [`Fix this:\n${'File "a.py", line 1, in f\nreturn g()\n'.repeat(3)}`, []],
  ['Fix this:\n  2 failing\n\n  1) add sums\n  2) remove takes away', []],
  ['TypeError: x\n    at a (b.js:1:2)\n\n1. Add a guard\n2. Add a test', ['Add a guard', 'Add a test']],
  ['Fix this:\n```\n- add(1)\n- add(2)\n```', []],
])('splitWork(%j)', (text, items) => {
  expect(splitWork(text)).toEqual(items);
});

test('continuesWork takes a go-ahead and nothing more', () => {
  const goAheads = [
    'continue',
    'Go on',
    'yes please',
    'ok do it',
    'try again',
    'Carry out the plan.',
    'run the plan',
    'sí, hazlo',
    '继续',
  ];
  const others = [
    '',
    'the plan',
    'thanks',
    'continue with the signup page',
    'run the tests',
    'yes, but in Python',
    "don't continue",
  ];
  expect(goAheads.filter((text) => !continuesWork(text))).toEqual([]);
  expect(others.filter(continuesWork)).toEqual([]);
});
