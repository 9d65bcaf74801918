import { readSmall } from '../../code/manifests.ts';
import { readCrash, readJavaScriptError } from './javascript-error.ts';
import type { Places } from './places.ts';
import { compact, type Outcome, type Reading, sectionsOf, sum, type TestResult } from './result.ts';
import { filesOr, oneOf, type Runner, SCRIPT, titlePattern } from './runner.ts';
import { entriesOf, type Point } from './tap.ts';

const TOTAL = /^[#ℹ] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/;
/** Early releases of Node 20 mark the end of a suite as they mark its start. */
const SPEC_RESULT = /^( *)([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?$/;
const FILE = /\.[cm]?[jt]sx?$/;

/** A test or a suite that has ended, as either reporter tells of it. */
interface Ended {
  /** Its suites' names, and its own. */
  titles: string[];
  outcome: Outcome;
  /** Its own error, laid out as Node prints one; empty where only what is inside it failed. */
  error: string[];
  location?: string;
  suite: boolean;
  /** What was printed since the last failure. */
  printed: string[];
}

function errorOf({ fields }: Point): string[] {
  const get = (key: string): string[] => fields.get(key) ?? [];
  const unquoted = (key: string): string[] =>
    get(key).map((line, _, all) => (all.length > 1 ? line : line.replace(/^(['"`])(.*)\1$/, '$2')));
  if (get('failureType').join().includes('subtestsFailed')) return [];
  const [[message = 'failed', ...more], [type]] = [unquoted('error'), unquoted('name')];
  const values = ['actual', 'expected', 'operator'].filter(
    (key) => get(key).length === 1 && !/^\w+: /.test(get(key)[0] ?? ''),
  );
  return [
    type ? `${type}: ${message}` : message,
    ...more,
    ...get('stack').map((frame) => `at ${frame}`),
    ...(fields.has('stack') ? values.map((key) => `${key}: ${get(key)[0]?.replace(/^~$/, 'null')}`) : []),
  ];
}

function fromTap(lines: readonly string[], open: string[]): Ended[] {
  const ended: Ended[] = [];
  let printed: string[] = [];
  for (const entry of entriesOf(lines)) {
    if (entry.kind === 'text') {
      const [, indent, name] = /^( *)# Subtest: (.*)/.exec(entry.text) ?? [];
      if (name !== undefined) open.splice((indent?.length ?? 0) / 4, open.length, name.replace(/\\([#\\])/g, '$1'));
      else if (/^ *# /.test(entry.text) && !TOTAL.test(entry.text)) printed.push(entry.text.replace(/^ *# /, ''));
      continue;
    }
    open.splice(entry.indent / 4);
    const error = entry.failed ? errorOf(entry) : [];
    ended.push({
      titles: [...open, entry.name],
      outcome: entry.failed ? 'failed' : entry.skipped ? 'skipped' : 'passed',
      error,
      location: entry.fields.get('location')?.[0]?.slice(1, -1),
      suite: entry.fields.get('type')?.[0] === "'suite'",
      printed: error.length > 0 ? printed : [],
    });
    if (error.length > 0) printed = [];
  }
  return ended;
}

/** The spec reporter lists each test, and at the end each failure again, with its place and error. */
function fromSpec(lines: readonly string[], open: string[]): Ended[] {
  const failures = sectionsOf(lines, /^test at (.*)/);
  const ended: Ended[] = [];
  let printed: string[] = [];
  let listing = true;
  for (const line of lines) {
    if (TOTAL.test(line) || /^> /.test(line)) listing = line.startsWith('>');
    const [, indent = '', mark, name = '', directive] = SPEC_RESULT.exec(line) ?? /^( *)(▶) (.*)/.exec(line) ?? [];
    if (!mark || !listing) {
      if (listing && !/^>/.test(line) && (printed.length > 0 || /^\S/.test(line))) printed.push(line);
      continue;
    }
    const suite = open[indent.length / 2] === name;
    open.splice(indent.length / 2);
    if (mark === '▶' && !SPEC_RESULT.test(line)) {
      open.push(name);
      continue;
    }
    const outcome = directive ? 'skipped' : mark === '✖' ? 'failed' : 'passed';
    const index = outcome === 'failed' ? failures.findIndex(({ body }) => body[0] === line.trim()) : -1;
    const [failure] = index < 0 ? [] : failures.splice(index, 1);
    const error = failure?.body.slice(1) ?? (outcome === 'failed' && !suite ? ['failed'] : []);
    ended.push({ titles: [...open, name], outcome, error, location: failure?.heading[1], suite, printed });
    printed = [];
  }
  return ended;
}

/** Node reports a file that registers no test, or leaves before its tests ran, as one test that passed. */
function passedIdle({ titles: [title = '', inner], outcome }: Ended, places: Places): boolean {
  const path = outcome === 'passed' && !inner && FILE.test(title) ? places.own(title) : undefined;
  const source = path && readSmall(places.root, path);
  return source !== undefined && (source.includes('node:test') || !/assert|expect|throw|exit|should/.test(source));
}

function resultOf({ titles, outcome, error, location, suite, printed }: Ended, places: Places): TestResult {
  const whole = titles.length === 1 && FILE.test(titles.join()) ? places.own(titles.join()) : undefined;
  const name = whole ?? titles.join(' > ');
  if (outcome !== 'failed') return { id: name, name, file: whole, outcome, frames: [] };
  const [, file = '', line = ''] = /^(.*):(\d+):\d+$/.exec(location ?? '') ?? [];
  const [place] = places.frame(file, line);
  const crash = whole ? readCrash(printed, places)?.fault : undefined;
  return {
    id: name,
    name,
    file: whole ?? place?.path,
    line: place?.line,
    outcome,
    ...(crash ?? { ...readJavaScriptError(error, places), printed: compact(printed) }),
    ...((suite || whole) && { unloaded: true }),
  };
}

function readNodeTest(lines: readonly string[], places: Places): Reading | undefined {
  const totals = lines.filter((line) => TOTAL.test(line)).join('\n');
  const counted = /^. pass \d/m.test(totals);
  const tap = lines.some((line) => line.startsWith('# Subtest: '));
  if (!tap && !counted && !lines.some((line) => /^ *[✔✖] .* \(\d+\.\d+ms\)$/.test(line))) return undefined;
  const open: string[] = [];
  const ended = tap ? fromTap(lines, open) : fromSpec(lines, open);
  const idle = ended.filter((one) => passedIdle(one, places));
  const tests = ended
    .filter((one) => (one.outcome === 'failed' ? one.error.length > 0 : !one.suite || one.outcome === 'skipped'))
    .filter((one) => !idle.includes(one))
    .map((one) => resultOf(one, places));
  const counts = {
    passed: sum(totals, /pass (\d+)/g) - idle.length,
    failed: sum(totals, /(?:fail|cancelled) (\d+)/g),
    skipped: sum(totals, /(?:skipped|todo) (\d+)/g),
  };
  return { runner: 'node:test', tests, counts: counted ? counts : undefined, running: open.join(' > ') || undefined };
}

export const NODE_TEST: Runner = {
  read: readNodeTest,
  selector: {
    starts: /^(?:node|tsx) (?:\S+ )*--test(?: |$)/,
    files: SCRIPT,
    flags: /^--(?:test|test-only|test-force-exit|experimental-[\w-]+(?<!loader)|enable-source-maps|no-warnings)$/,
    select(given, wanted) {
      // A subtest runs only if its parent does, while a suite's name would select all that is in it.
      const nests = wanted.files.some((file) => /\w\.test\(\s*['"`]/.test(readSmall(wanted.folder, file) ?? ''));
      const titles = wanted.tests.flatMap(({ name }) => name.split(' > ').slice(nests ? 0 : -1));
      const pattern = titles.length > 0 ? [`--test-name-pattern=${oneOf(titles.map(titlePattern))}`] : [];
      return [...pattern, ...given.options, ...filesOr(given, wanted)];
    },
  },
};
