import { type Entry, withStatements } from '../code/routines.ts';
import { languageOf } from '../languages/languages.ts';
import type { ChangedFile, Unit } from './change.ts';
import { failuresOf, type Lab, type Observed, type Scope, telling, type Variant } from './lab.ts';

const HEAD = 'handrail';
/** Bounds the time that a change of many functions can take. */
const MOST_RUNS = 30;
const GARBAGE = '\u0001)]} broken\n';

const tailOf = (index: number): string => `-probe-${index}.`;

/** A statement to run first in a function or a file. */
export interface Insertion {
  file: Pick<ChangedFile, 'path' | 'after'>;
  entry: Entry;
  statement: string;
}

export function variantWith(insertions: readonly Insertion[]): Map<string, string | null> {
  const byPath = new Map<string, Insertion[]>();
  for (const one of insertions) if (!byPath.get(one.file.path)?.push(one)) byPath.set(one.file.path, [one]);
  return new Map([...byPath].map(([path, own]) => [path, withStatements(own[0]?.file.after ?? '', own)]));
}

/** One way to break units. When not `live`, it gives the control: what must pass for a failure to mean anything. */
export type Breakage = (units: readonly Unit[], live: boolean, indexOf: (unit: Unit) => number) => Variant;

function probeOf({ file, routine }: Unit): { entry: Entry; fail: (tail: string, live: boolean) => string } | undefined {
  const probes = file.now && languageOf(file.path)?.probes;
  const entry = routine ? routine.entry : probes?.scripted && file.now?.entry;
  return probes && entry && { entry, fail: (tail, live) => probes.fail(HEAD, tail, live) };
}

export const canThrow = (unit: Unit): boolean => probeOf(unit) !== undefined;

/** Each unit fails as soon as it is entered, and says which it is. */
export const THROWING: Breakage = (units, live, indexOf) =>
  variantWith(
    units.flatMap((unit) => {
      const probe = probeOf(unit);
      return probe ? [{ file: unit.file, entry: probe.entry, statement: probe.fail(tailOf(indexOf(unit)), live) }] : [];
    }),
  );

const replacing =
  (text: (file: ChangedFile) => string | null): Breakage =>
  (units, live) =>
    new Map(live ? units.map(({ file }) => [file.path, text(file)]) : []);

export const GARBLED = replacing(() => GARBAGE);
export const ABSENT = replacing(() => null);
export const REVERTED = replacing(({ before }) => before ?? null);

export function fails({ exitCode, results }: Observed): boolean {
  return exitCode !== 0 || !!results.counts?.failed;
}

function isMarked(text: string | undefined, index?: number): boolean {
  return text?.includes(HEAD + (index === undefined ? '-probe-' : tailOf(index))) ?? false;
}

/** Finds out which units a check runs, by breaking them in the lab and seeing whether it notices. */
export class Prober {
  /** The units that were noticed, each with the tests that noticed it, or else the command. */
  readonly noticed = new Map<Unit, string[]>();
  private runs = 0;

  constructor(private readonly lab: Lab) {}

  /** All are broken at once, and those that the output names are taken out. A silent failure is traced by halving. */
  async probe(units: readonly Unit[], breakage: Breakage, scope: Scope): Promise<void> {
    const indices = new Map(units.map((unit, index) => [unit, index]));
    const indexOf = (unit: Unit): number => indices.get(unit) ?? 0;
    const groups = [units.filter((unit) => !this.noticed.has(unit))];
    let controlled = false;
    for (let group = groups.pop(); group && this.runs < MOST_RUNS; group = groups.pop()) {
      if (group.length === 0) continue;
      const broken = await this.run(breakage(group, true, indexOf), scope);
      if (!broken || !fails(broken)) continue;
      const failures = failuresOf(broken).filter(({ unloaded }) => !unloaded);
      const note = (unit: Unit, tests: typeof failures): void =>
        void this.noticed.set(unit, tests.length > 0 ? tests.map(({ name }) => name) : [scope.check.command]);
      const marked = new Set(
        isMarked(broken.output) ? group.filter((unit) => isMarked(broken.output, indexOf(unit))) : [],
      );
      for (const unit of marked)
        note(
          unit,
          failures.filter(({ message }) => isMarked(message, indexOf(unit))),
        );
      if (marked.size > 0) {
        groups.push(group.filter((unit) => !marked.has(unit)));
        continue;
      }
      controlled ||= await this.passes(breakage(group, false, indexOf), scope);
      if (!controlled) return;
      const half = group.length >> 1;
      if (half > 0) groups.push(group.slice(half), group.slice(0, half));
      else for (const unit of group) note(unit, failures);
    }
  }

  private async passes(variant: Variant, scope: Scope): Promise<boolean> {
    const observed = telling(await this.run(variant, scope));
    return observed !== undefined && !fails(observed);
  }

  private run(variant: Variant, scope: Scope): Promise<Observed | undefined> {
    this.runs++;
    return this.lab.run(variant, scope);
  }
}
