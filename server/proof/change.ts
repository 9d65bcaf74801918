import { nameOf } from '../base/relative.ts';
import { parentsOf } from '../code/conflicts.ts';
import { isSource } from '../code/grammars.ts';
import { type Routine, type Routines, routinesOf } from '../code/routines.ts';
import { examplesIn } from '../code/tests/conventions.ts';
import { assertionCount } from '../code/tests/expectations.ts';
import { isProse } from './checks/plan.ts';
import type { Extent, Place } from './finding.ts';
import type { Side, TestSide } from './tests/test-side.ts';
import { addedLines, type Text, type Work } from './work.ts';

/** A package manager writes these, and no test reads them. */
const LOCK_FILE = /\.lockb?$|[-.]lock\.(?:json|ya?ml)$|^(?:npm-shrinkwrap\.json|go\.(?:work\.)?sum)$|\.lockfile$/;
/** These are for git and editors. */
const HOUSEKEEPING = /^\.(?:git\w+|editorconfig)$/;

export interface ChangedFile {
  path: string;
  before: Text;
  after: Text;
  side: Side;
  /** Both texts cut into routines, in a language with a grammar. */
  was?: Routines;
  now?: Routines;
}

/** A changed function; or, with no `routine`, the rest of a changed file. */
export interface Unit extends Place {
  file: ChangedFile;
  routine?: Routine;
  isTest: boolean;
}

/** All that a run answers for, as it now stands. */
export interface Change extends Extent {
  files: ChangedFile[];
  units: Unit[];
}

function changedRoutines({ was, now }: ChangedFile): Routine[] {
  const left = new Map<string, number>();
  for (const { code } of was?.routines ?? []) left.set(code, (left.get(code) ?? 0) + 1);
  return (now?.routines ?? []).filter(({ code }) => {
    left.set(code, (left.get(code) ?? 0) - 1);
    return (left.get(code) ?? 0) < 0;
  });
}

function unitsOf(file: ChangedFile): Unit[] {
  const { path, before, after, side, was, now } = file;
  if (after === null || isProse(path) || LOCK_FILE.test(nameOf(path)) || HOUSEKEEPING.test(nameOf(path))) return [];
  const isTest = side === 'test';
  const routines = changedRoutines(file);
  // A function that runs has had its file loaded.
  if (routines.length > 0)
    return routines.map((routine) => {
      const { name, line, markedTest } = routine;
      return { path, name, line, file, routine, isTest: isTest || markedTest };
    });
  const same = now && (was?.rest ?? '') === now.rest && (was?.types ?? '') === now.types && before !== undefined;
  return same && (was?.routines.length ?? 0) === now.routines.length ? [] : [{ path, file, isTest }];
}

const examples = (path: string, text: Text): number => examplesIn(path, text ?? '').length;

function gainsTests(file: ChangedFile, units: readonly Unit[]): boolean {
  const { path, before, after, side, was } = file;
  if (typeof after !== 'string' || before === undefined || !isSource(path)) return false;
  const old = new Set(was?.routines.map(({ name }) => name));
  const more = assertionCount(path, after) > assertionCount(path, before ?? '');
  const tests = units.filter((unit) => unit.isTest);
  if (side !== 'test' && tests.length === 0) return examples(path, after) > examples(path, before);
  // A row in a table of cases is a test too.
  const grown = tests.length > 0 && addedLines(after, before).length === 0;
  return (
    more ||
    grown ||
    tests.some(({ name }) => name !== undefined && !old.has(name) && (file.now?.routines.length ?? 0) > old.size)
  );
}

/** A function that either side of a conflict had is not the run's own. */
async function beforeOf(path: string, text: Text): Promise<Routines | undefined> {
  const [ours, theirs] = await Promise.all(
    (typeof text === 'string' ? parentsOf(text) : []).map((one) => routinesOf(path, one)),
  );
  const known = new Set(ours?.routines.map(({ code }) => code));
  const more = theirs?.routines.filter(({ code }) => !known.has(code)) ?? [];
  return ours && theirs
    ? { ...ours, rest: `${ours.rest}\0${theirs.rest}`, routines: [...ours.routines, ...more] }
    : ours;
}

export async function readChange(work: Work, sides: TestSide): Promise<Change> {
  const change: Change & { newTests: string[] } = {
    paths: work.changed,
    files: [],
    units: [],
    newTests: [],
    onlyProse: true,
  };
  for (const path of work.changed) {
    const [before, after] = [work.original(path), await work.current(path)];
    if (before === after && before !== undefined) continue;
    const [was, now] = [
      await beforeOf(path, before),
      typeof after === 'string' ? await routinesOf(path, after) : undefined,
    ];
    const file = { path, before, after, side: await sides.of(path), was, now };
    const units = unitsOf(file);
    change.files.push(file);
    for (const unit of units) change.units.push(unit);
    if (gainsTests(file, units)) change.newTests.push(path);
    const isWords = isProse(path) || (units.length === 0 && after !== null && now !== undefined);
    change.onlyProse &&= isWords && !change.newTests.includes(path);
  }
  return change;
}
