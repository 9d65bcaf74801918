import { readJavaScriptError } from './javascript-error.ts';
import type { Places } from './places.ts';
import { type Reading, sectionsOf, sum, type TestResult } from './result.ts';
import { filesOr, oneOf, type Runner, SCRIPT, titlePattern } from './runner.ts';

const VERDICT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
/** After many tests, bun names the failures and the skipped ones again. */
const END = /^\d+ tests? (?:failed|skipped|todo):$|^ *\d+ pass$/;

function readFile(path: string, lines: readonly string[], places: Places): TestResult[] {
  const file = places.own(path);
  const faultOf = (said: readonly string[]): Omit<TestResult, 'id' | 'name'> => {
    const fault = readJavaScriptError(
      said.map((line) => line.replace(/^error: /, '')),
      places,
    );
    return { file, line: fault.frames.find((frame) => frame.path === file)?.line, outcome: 'failed', ...fault };
  };
  const tests: TestResult[] = [];
  let start = 0;
  // An error comes before the name of its test.
  for (const [at, line] of lines.entries()) {
    const [, verdict, name = ''] = VERDICT.exec(line) ?? [];
    if (!verdict) continue;
    const ending =
      verdict === 'fail'
        ? faultOf(lines.slice(start, at))
        : { file, outcome: verdict === 'pass' ? ('passed' as const) : ('skipped' as const), frames: [] };
    tests.push({ id: `${path} > ${name}`, name, ...ending });
    start = at + 1;
  }
  const [unhandled] = sectionsOf(lines, /^# Unhandled error/, VERDICT);
  const said = unhandled?.body.filter((line) => !/^-{5,}$/.test(line));
  return said ? [...tests, { id: path, name: path, ...faultOf(said), unloaded: true }] : tests;
}

function readBun(lines: readonly string[], places: Places): Reading | undefined {
  if (!lines.some((line) => line.startsWith('bun test v'))) return undefined;
  const files = sectionsOf(lines, /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/, END);
  const tests = files.flatMap(({ heading, body }) => readFile(heading[1] ?? '', body, places));
  const totals = lines.filter((line) => /^ *\d+ (?:pass|fail|skip|todo)$/.test(line)).join('\n');
  const counts = {
    passed: sum(totals, /(\d+) pass/g),
    failed: sum(totals, /(\d+) fail/g),
    skipped: sum(totals, /(\d+) (?:skip|todo)/g),
  };
  return { runner: 'bun test', tests, counts: totals ? counts : undefined };
}

export const BUN_TEST: Runner = {
  read: readBun,
  selector: {
    starts: /^bun test\b/,
    files: SCRIPT,
    flags: /^--(?:coverage|bail|todo|only)$/,
    select(given, wanted) {
      const titles = wanted.tests.map(({ name }) => ` ?${titlePattern(name).replaceAll(' > ', ' ')}`);
      // A bare path would be a filter.
      const paths = filesOr(given, { ...wanted, files: wanted.files.map((file) => `./${file}`) });
      return [
        ...given.options.filter((option) => option !== '--coverage'),
        ...(titles.length > 0 ? ['-t', oneOf(titles)] : []),
        ...paths,
      ];
    },
  },
};
