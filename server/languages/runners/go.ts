import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { readSmall } from '../../code/manifests.ts';
import type { Places } from './places.ts';
import { compact, type Fault, type Frame, type Reading, sectionsOf, type TestResult, tally } from './result.ts';
import { oneOf, type Runner, titlePattern } from './runner.ts';

const PACKAGE = /^(ok {2}|\? {3}|FAIL)\t(\S+)(.*)/;
const EVENT = /^ *(?:=== (?:RUN|CONT|NAME|PAUSE) +|--- (PASS|FAIL|SKIP): )(\S+)/;
const OUTCOMES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;

export function moduleName(manifest = ''): string | undefined {
  return /^module +"?([^\s"]+)/m.exec(manifest)?.[1];
}

/** A test's messages name files from its package's folder, which is some tail of the import path. */
function fileIn(importPath: string, name: string, places: Places): string {
  const module = moduleName(readSmall(places.folder, 'go.mod'));
  if (module && `${importPath}/`.startsWith(`${module}/`)) return `.${importPath.slice(module.length)}/${name}`;
  const parts = [...importPath.split('/'), name];
  return parts.map((_, index) => parts.slice(index).join('/')).find((path) => places.own(path)) ?? name;
}

function faultOf(lines: readonly string[], importPath: string, places: Places): Fault {
  const stack = lines.findIndex((line) => /^goroutine \d+ /.test(line));
  const said = stack < 0 ? lines : lines.slice(0, stack);
  const frames: Frame[] = [];
  for (const [index, line] of lines.entries()) {
    const [, file, number = ''] = /^\t(.+\.go):(\d+)(?: \+0x\w+)?$/.exec(line) ?? [];
    if (file) frames.unshift(...places.frame(file, number, /(\w+)\([^(]*\)$/.exec(lines[index - 1] ?? '')?.[1]));
  }
  const located = /^( *)(\S+\.go):(\d+):(?:\d+:)?/;
  const [, indent, file = '', number = ''] = said.map((line) => located.exec(line)).find(Boolean) ?? [];
  if (frames.length === 0) frames.push(...places.frame(indent ? fileIn(importPath, file, places) : file, number));
  const message = compact(
    said
      .filter((line) => !/^(?:FAIL|PASS|exit status \d+|coverage: .*|\s*Error Trace:.*)$/.test(line))
      .map((line) => line.replace(/^ +\S+\.go:\d+:| \[recovered.*\]$/, '')),
  );
  // Go has no assertions. These are the wording that its style guide asks for, and testify's.
  const [, got, want] = /(?:\bgot:?| =) (.+?)[,;]? (?:want(?:ed)?|expected):? (.+)/.exec(message ?? '') ?? [];
  const [, expected = want, actual = got] = /^expected: (.*)\nactual *: (.*)/m.exec(message ?? '') ?? [];
  return { message, expected, actual, frames };
}

/** One package's lines. `open` is the innermost test that began and did not end. */
function readPackage(
  lines: readonly string[],
  importPath: string,
  places: Places,
): { tests: TestResult[]; open?: string } {
  const seen = new Map<string, { outcome?: TestResult['outcome']; lines: string[] }>();
  for (const { heading, body } of sectionsOf(lines, EVENT)) {
    const [, verdict, name = ''] = heading;
    const outcome = OUTCOMES[verdict as keyof typeof OUTCOMES];
    const known = seen.get(name);
    seen.set(name, { outcome: outcome ?? known?.outcome, lines: [...(known?.lines ?? []), ...body] });
  }
  const failedNames = [...seen].filter(([, { outcome }]) => outcome === 'failed').map(([name]) => name);
  const tests = [...seen].flatMap(([name, { outcome, lines: said }]): TestResult[] => {
    const id = `${importPath} ${name}`;
    if (outcome !== 'failed') return outcome ? [{ id, name, outcome, frames: [] }] : [];
    const fault = faultOf(said, importPath, places);
    if (!fault.message && failedNames.some((other) => other.startsWith(`${name}/`))) return [];
    const place = fault.frames.find(({ path }) => path.endsWith('_test.go'));
    return [{ id, name, file: place?.path, line: place?.line, outcome, ...fault }];
  });
  return { tests, open: [...seen].findLast(([, { outcome }]) => !outcome)?.[0] };
}

/** `go test`. It keeps no totals, so there are counts only where `-v` names every test. */
function readGo(lines: readonly string[], places: Places): Reading | undefined {
  if (!lines.some((line) => PACKAGE.test(line) || line.startsWith('=== RUN   '))) return undefined;
  const builds = sectionsOf(lines, /^# \[?([^\s\]]+)/, /^(?!\S+\.go:\d|\t)/);
  const tests: TestResult[] = [];
  let [start, unnamed, running]: [number, boolean, string | undefined] = [0, false, undefined];
  for (const [index, line] of lines.entries()) {
    const [, verdict, importPath = '', note = ''] = PACKAGE.exec(line) ?? [];
    if (!verdict) continue;
    const own = lines.slice(start, index);
    const found = readPackage(own, importPath, places);
    start = index + 1;
    running ??= found.open;
    tests.push(...found.tests);
    unnamed ||= !/\[(?:no test|\w+ failed)/.test(note) && !own.some((one) => one.startsWith('=== RUN'));
    if (verdict !== 'FAIL' || found.tests.some(({ outcome }) => outcome === 'failed')) continue;
    // It did not compile, or ended outside any test.
    const errors = builds.filter(({ heading }) => heading[1]?.replace(/_test$/, '') === importPath);
    const said = note.includes(' failed]') ? (errors.length > 0 ? errors : builds).flatMap(({ body }) => body) : own;
    const fault = faultOf(
      said.filter((one) => !EVENT.test(one)),
      importPath,
      places,
    );
    tests.push({ id: importPath, name: importPath, outcome: 'failed', ...fault, unloaded: true });
  }
  const cutOff = readPackage(lines.slice(start), '', places).open;
  const counts = unnamed || cutOff || start === 0 ? undefined : tally(tests);
  return { runner: 'go test', tests, counts, running: running ?? cutOff };
}

/** The variable, or else what `go env -w` stored, which a variable would hide. */
export function goFlags(env: NodeJS.ProcessEnv): string {
  if (env.GOFLAGS) return env.GOFLAGS;
  const usual = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
  const file = env.GOENV ?? join(env.APPDATA ?? env.XDG_CONFIG_HOME ?? join(homedir(), usual), 'go/env');
  return /^GOFLAGS=(.*)/m.exec(readSmall(file, '.') ?? '')?.[1] ?? '';
}

export const GO_TEST: Runner = {
  read: readGo,
  // A plain `-v` would also reach `go build` and `go run`.
  environment: (env) => ({ GOFLAGS: `${goFlags(env)} -test.v`.trim() }),
  selector: {
    starts: /^go test\b/,
    files: /\.go$/,
    flags: /^-(?:v|race|short|cover|failfast)$/,
    select({ options }, { tests, files }) {
      if (tests.length === 0) return [...options, ...new Set(files.map((file) => `./${posix.dirname(file)}`))];
      const names = tests.map(({ name }) => titlePattern(name.replace(/\/.*/, '')));
      return [...options, '-run', oneOf(names), ...new Set(tests.map(({ id }) => id.replace(/ .*/, '')))];
    },
  },
};
