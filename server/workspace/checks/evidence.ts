import { relative, resolve } from 'node:path';
import { count } from '../../../shared/text.ts';
import type { Run } from '../../base/run.ts';
import { onlyLooks } from '../commands/policy/read-only.ts';
import { missingProgram } from '../commands/remedies.ts';
import { parseScript } from '../commands/syntax/parse.ts';
import { type Script, simple } from '../commands/syntax/script.ts';
import { listFiles } from '../discovery/list.ts';
import { type Counts, countTests, filesPassedWhole } from './counts.ts';
import { readSmall } from './project.ts';
import { fileOf, hollowness, type Step, stepsOf } from './runners.ts';
import { isTestFile } from './test-files.ts';

/** What a command is worth as evidence, as far as can be told before it runs. */
export interface Standing {
  /**
   * `check`: its result is the project's. `every-file`: it names all the test files, and is a check if it shows
   * that tests ran. `partial`: it runs some tests. `masked`: it runs tests and hides their status.
   */
  role: 'check' | 'every-file' | 'partial' | 'masked' | 'none';
  /** Why exit code 0 would prove nothing. */
  hollow?: string;
  /** It does nothing but test and build, so what it leaves behind is not the run's work. */
  pure: boolean;
}

export interface Finding {
  verdict: 'passed' | 'failed' | 'void';
  /** Such as `2 tests`; may be empty. */
  detail: string;
}

/** After one of these, the rest of a chain may not run, or not as it seems to. */
const DIVERTS = /^(?:exit|exec|return|cd|pushd|alias|export|set|eval|trap|source|\.)$/;

function keyOf({ words, assigns }: Step): string {
  return [...assigns, ...words].join(' ');
}

function diverts({ commands }: Script): boolean {
  return commands.some(
    ({ words: [program = '', argument = ''] }) => DIVERTS.test(program) && !/^\.$|\/activate$/.test(argument),
  );
}

/** Whether `steps` end with all of `check`, with nothing after it that could change a file. */
function covers(steps: Step[], check: Step[]): boolean {
  const acting = (all: Step[]): string[] => all.filter((step) => !onlyLooks(simple(step.words))).map(keyOf);
  const [given, wanted] = [acting(steps), acting(check)];
  // pytest also runs all that unittest would find.
  if (given.at(-1) === 'pytest' && wanted.length === 1 && wanted[0]?.startsWith('unittest')) return true;
  const lastReal = steps.findLast((step) => !onlyLooks(simple(step.words)));
  const ends = wanted.includes(given.at(-1) ?? '') || lastReal?.kind === 'test' || lastReal?.kind === 'build';
  return wanted.length > 0 && ends && wanted.every((key) => given.includes(key));
}

/** Whether `step` names each test file that the bare runner in `check` would find. */
async function namesEveryFile(run: Run, step: Step, check: Step[]): Promise<boolean> {
  if (check.length !== 1 || !/^(?:node --test|pytest|unittest|jest|vitest|mocha)(?: |$)/.test(check.map(keyOf).join()))
    return false;
  const named = step.words.slice(1).filter((word) => word !== '--test');
  if (step.assigns.length > 0 || named.length === 0 || named.some((word) => word.startsWith('-'))) return false;
  const paths = named.map((word) => word.replace(/^\.\/|\/$/g, ''));
  const tests = (await listFiles(run.root, run.signal)).filter(
    (path) => isTestFile(path) && /(?<!__init__|conftest)\.(?:py|[cm]?[jt]sx?)$/.test(path),
  );
  const isNamed = (test: string): boolean =>
    paths.some((path) => test === path || test.startsWith(`${path}/`) || test === `${path.replaceAll('.', '/')}.py`);
  return tests.length > 0 && tests.every(isNamed);
}

/** `check` is the project's own check, if it has one. */
export async function standingOf(
  run: Run,
  command: string,
  folder: string,
  check: string | undefined,
): Promise<Standing> {
  const script = await parseScript(command);
  const steps = await stepsOf(script, folder);
  const fileIn = (step: Step): string => relative(run.root, resolve(folder, fileOf(step) ?? '.')).replaceAll('\\', '/');
  const tests = (step: Step): boolean => step.kind === 'test' || (step.kind === 'other' && isTestFile(fileIn(step)));
  const verifies = (step: Step): boolean => tests(step) || step.kind === 'build';
  const looks = (step: Step): boolean => onlyLooks(simple(step.words));
  const writes = script.commands.some((one) => one.writes.length > 0);
  const atRoot = folder === run.root;

  const wanted = check === undefined ? [] : await stepsOf(await parseScript(check), run.root);
  const pure =
    !writes && steps.every((step) => verifies(step) || looks(step) || wanted.map(keyOf).includes(keyOf(step)));
  const honest = script.shape === 'chain';
  if (atRoot && (command === check?.trim() || (honest && !diverts(script) && covers(steps, wanted)))) {
    const opaque = script.shape === 'complex' || script.shape === 'broken';
    return { role: 'check', hollow: opaque ? undefined : await hollowness(steps, folder), pure };
  }
  if (!honest)
    return {
      role: steps.some((step) => tests(step) && !step.decisive) ? 'masked' : steps.some(tests) ? 'partial' : 'none',
      pure,
    };

  const last = steps.findLast((step) => !looks(step));
  if (!last || steps.some(({ words }) => /^(?:exit|exec|return)$/.test(words[0] ?? ''))) return { role: 'none', pure };
  if (check === undefined) {
    const runsChange = last.kind === 'other' && run.workingSet.changed.has(fileIn(last));
    // `gcc a.c && ./a.out` ends with what it built.
    const runsBuild = last.words[0]?.startsWith('./') && steps.some(verifies);
    if (verifies(last) || runsChange || runsBuild)
      return { role: 'check', hollow: await hollowness(steps, folder), pure };
  } else if (
    tests(last) &&
    atRoot &&
    !diverts(script) &&
    !run.settings.check &&
    (await namesEveryFile(run, last, wanted))
  ) {
    return { role: 'every-file', pure };
  }
  return { role: steps.some(tests) ? 'partial' : 'none', pure };
}

/** The runner's counts, without files that node:test calls a pass although none of their tests ran. */
function realCounts(output: string, folder: string): Counts | undefined {
  const counts = countTests(output);
  const empty = filesPassedWhole(output).filter((file) => {
    const source = readSmall(resolve(folder, file), '.');
    return source !== undefined && (source.includes('node:test') || !/assert|expect|throw|exit|should/.test(source));
  });
  return counts && { ...counts, ran: Math.max(0, counts.ran - empty.length) };
}

export interface Ending {
  exitCode: number | null;
  output: string;
  /** Why it was killed, if it was. */
  killed?: string;
}

/** What a finished command proves, or undefined if it is no check. */
export function findingOf(
  { role, hollow }: Standing,
  { exitCode, output, killed }: Ending,
  folder: string,
): Finding | undefined {
  if (role === 'none') return undefined;
  const counts = realCounts(output, folder);
  if (counts?.failed && !killed) {
    const detail =
      counts.ran >= counts.failed ? `${counts.failed} of ${count(counts.ran, 'test')}` : count(counts.failed, 'test');
    return { verdict: 'failed', detail };
  }
  if (role !== 'check' && !(role === 'every-file' && counts?.ran && exitCode === 0)) return undefined;
  if (killed) return { verdict: 'failed', detail: killed };
  if (exitCode === 0) {
    if (hollow || counts?.ran === 0) return { verdict: 'void', detail: hollow ?? 'it ran no tests' };
    return { verdict: 'passed', detail: counts?.ran ? count(counts.ran, 'test') : '' };
  }
  const missing = counts ? undefined : missingProgram(output);
  if (missing) return { verdict: 'void', detail: `${missing} is not installed` };
  // A suite that fails to load also counts no tests, and that is a failure.
  const foundNone = counts?.ran === 0 && (exitCode === 5 || /No test(?:s| files) found/.test(output));
  return foundNone ? { verdict: 'void', detail: 'it ran no tests' } : { verdict: 'failed', detail: '' };
}
