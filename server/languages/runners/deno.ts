import { readJavaScriptError } from './javascript-error.ts';
import type { Places } from './places.ts';
import { type Reading, sectionsOf, type TestResult, tally } from './result.ts';
import { filesOr, oneOf, type Runner, SCRIPT, titlePattern } from './runner.ts';

const FILE = /^running \d+ tests? from (?:\.\/)?(.+)$/;
const LISTED = /^( *)(.+?) \.\.\.(?: (ok|FAILED|ignored)\b(.*))?$/;
const REPORT = /^(.+) => (?:\.\/)?(.+):(\d+):\d+$|^(?:\.\/)?(.+) \(uncaught error\)$/;
const TOTALS = /^(?:ok|FAILED) \| \d+ passed/;

/** The tests that did not fail. A test with steps stands for them. */
function listed(path: string, lines: readonly string[], places: Places): TestResult[] {
  const titles: string[] = [];
  let last = 0;
  return lines.flatMap((line): TestResult[] => {
    const [, indent, title = '', verdict] = LISTED.exec(line) ?? [];
    if (indent === undefined) return [];
    const [depth, closes] = [indent.length / 2, indent.length / 2 < last];
    titles.splice(depth, titles.length, title);
    last = depth;
    if (closes || !verdict || verdict === 'FAILED') return [];
    const name = titles.join(' > ');
    return [
      {
        id: `${path} > ${name}`,
        name,
        file: places.own(path),
        outcome: verdict === 'ok' ? 'passed' : 'skipped',
        frames: [],
      },
    ];
  });
}

function readDeno(lines: readonly string[], places: Places): Reading | undefined {
  if (!lines.some((line) => FILE.test(line) || TOTALS.test(line))) return undefined;
  const others = sectionsOf(lines, FILE, /^ (?:ERRORS|FAILURES)$/).flatMap(({ heading, body }) =>
    listed(heading[1] ?? '', body, places),
  );
  const errors = sectionsOf(lines, /^ ERRORS$/, /^ FAILURES$/).flatMap(({ body }) => sectionsOf(body, REPORT));
  const failures = errors.map(({ heading: [, titles, from = '', , uncaught], body }): TestResult => {
    // The line that threw is quoted above a caret.
    const said = body.filter((_, at) => !/^ *\^$/.test(body[at + 1] ?? ''));
    const fault = readJavaScriptError(
      said.map((line) => line.replace(/^error: /, '')),
      places,
    );
    const [path, name] = [uncaught ?? from, titles?.replaceAll(' ... ', ' > ')];
    const file = places.own(path);
    const test = {
      file,
      line: fault.frames.find((frame) => frame.path === file)?.line,
      outcome: 'failed' as const,
      ...fault,
    };
    return name ? { id: `${path} > ${name}`, name, ...test } : { id: path, name: path, ...test, unloaded: true };
  });
  const tests = [...others, ...failures];
  // Its own totals count tests and steps apart, and a dot reporter names none that passed.
  const totals = lines.findLast((line) => TOTALS.test(line));
  const passed = Math.max(tally(tests).passed, Number(/\d+/.exec(totals ?? '')?.[0]));
  return { runner: 'deno test', tests, counts: totals ? { ...tally(tests), passed } : undefined };
}

export const DENO_TEST: Runner = {
  read: readDeno,
  selector: {
    starts: /^deno test\b/,
    files: SCRIPT,
    flags: /^(?:-[ARWNES]+|--(?:allow-\w+|unstable[\w-]*|parallel|doc|no-check|coverage|trace-leaks))$/,
    select(given, wanted) {
      const titles = wanted.tests.map(({ name }) => titlePattern(name.replace(/ > .*/, '')));
      return [
        ...given.options,
        ...(titles.length > 0 ? [`--filter=/${oneOf(titles)}/`] : []),
        ...filesOr(given, wanted),
      ];
    },
  },
};
