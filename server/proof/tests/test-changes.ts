import { Denial } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import { isSource } from '../../code/grammars.ts';
import { isTestRoutine, type Routine, routinesOf } from '../../code/routines.ts';
import { isCheckConfig } from '../../code/tests/config.ts';
import { conventionsOf, examplesIn } from '../../code/tests/conventions.ts';
import {
  assertionCount,
  calledIn,
  changedTests,
  literalsOf,
  newLiterals,
  patches,
} from '../../code/tests/expectations.ts';
import { isTestFile } from '../../code/tests/test-files.ts';
import { weakening } from '../../code/tests/weakening.ts';
import type { TestResult } from '../../languages/runners/result.ts';
import { unifiedDiff } from '../../project/edits/diff.ts';
import type { TestChange, TestGuard } from '../../project/edits/test-guard.ts';
import { readChange } from '../change.ts';
import type { Check } from '../checks/plan.ts';
import { isNamed, type TestLoss } from '../goal.ts';
import { failuresOf, type Observed, telling } from '../lab.ts';
import type { Parts } from '../parts.ts';
import { addedLines } from '../work.ts';
import { titleOf } from './old-failures.ts';
import type { Side } from './test-side.ts';

interface Loss extends TestChange, TestLoss {
  original: string;
  why: string;
}

/**
 * Decides whether tests may change: the user said so, or they passed before and now follow the new behaviour.
 * Anything else takes the user's yes to the diff.
 */
export class TestChanges {
  /** The files whose tests lost something, with leave. */
  readonly accepted = new Set<string>();
  /** Whole tests have gone or been turned off, with leave. */
  removals = false;
  private verdict: { state: string; check: Check; why: string | undefined } | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly guard: TestGuard,
  ) {}

  /** Before an edit: why it needs the user's word. */
  async objection({ path, original, after }: TestChange): Promise<string | undefined> {
    const { work, plan, side } = this.parts;
    const check = await plan.of(path);
    await side.follow(check);
    const earlier = work.original(path, true);
    const loss = await this.lossIn({ path, original: earlier === undefined ? original : earlier, after });
    if (!loss || this.isAllowed(loss)) return undefined;
    // One who is shown the edit anyway can be told what it does.
    const asked = this.parts.run.attended && this.parts.run.settings.edits !== 'auto';
    return !asked && check && (await this.mayFollow(check, loss)) ? undefined : loss.why;
  }

  /** After a pass, however the files were changed: how the tests were weakened without leave. */
  async weakened(check: Check, now: Observed): Promise<string | undefined> {
    const state = `${this.parts.run.workingSet.revision} ${this.parts.work.unseen.size}`;
    if (this.verdict?.state !== state || this.verdict.check !== check)
      this.verdict = { state, check, why: await this.review(check, now) };
    return this.verdict.why;
  }

  private async review(check: Check, now: Observed): Promise<string | undefined> {
    const { work, side } = this.parts;
    await side.follow(check);
    const changes = await this.changes();
    const following: Loss[] = [];
    for (const change of changes) {
      const loss = await this.lossIn(change);
      this.accepted.delete(change.path);
      if (!loss) continue;
      const owner = (await this.parts.plan.of(change.path)) ?? check;
      if (this.isAllowed(loss)) this.accept(loss);
      else if (!(await this.mayFollow(owner, loss))) {
        if (!(await this.userAgrees(loss, loss.why))) return loss.why;
      } else if (owner === check) following.push(loss);
    }
    const followed = following.length === 0 || (await this.followsSource(check, following, now));
    for (const loss of following) {
      if (!followed && !(await this.userAgrees(loss, loss.why))) return loss.why;
      this.accept(loss);
    }
    const rest = changes.filter(({ path }) => !this.accepted.has(path) && work.original(path, true) !== undefined);
    return this.standIn(check, rest, now);
  }

  /** All that changed since the last `done`. A test may rewrite its own data, but not its code or its snapshots. */
  private async changes(): Promise<TestChange[]> {
    const { work, side } = this.parts;
    const { changed, carried } = this.parts.run.workingSet;
    const unseen = [...work.unseen.keys()].filter(
      (path) => isSource(path) || isCheckConfig(path) || path.endsWith('.snap'),
    );
    const changes: TestChange[] = [];
    for (const path of new Set([...changed.keys(), ...carried.keys(), ...unseen])) {
      const kind = await side.of(path);
      const [original, after] = [work.original(path, true), await work.current(path)];
      if (original === undefined || after === undefined || original === after) continue;
      // New settings for a runner can turn old tests off.
      const configures = original === null && /^(?:config|support)$/.test(kind) && (await side.hadTests());
      changes.push({ path, original: configures ? '' : original, after });
    }
    return changes;
  }

  private async lossIn(change: TestChange): Promise<Loss | undefined> {
    const { path, after } = change;
    const { agreed } = this.guard;
    const original = agreed.has(path) ? agreed.get(path) : change.original;
    if (typeof original !== 'string') return undefined;
    const side = await this.parts.side.of(path);
    const doctests =
      side === 'product' &&
      original.includes('>>> ') &&
      (await this.parts.side.runsDoctests(await this.parts.plan.of(path)));
    const weakened = await weakening(path, original, after, {
      isTest: side !== 'product' && (side !== 'support' || isTestFile(path)),
      doctests,
    });
    if (!weakened) return undefined;
    const alters = weakened.kind === 'assertion' || weakened.kind === 'data';
    const fewer = alters && assertionCount(path, after ?? '') < assertionCount(path, original);
    const subjects = this.blocksOf({ path, original, after }, side).map((block) => [
      ...calledIn(block),
      ...literalsOf(path, block).filter((value) => !value.includes('/')),
    ]);
    const values = newLiterals(path, original, after ?? '');
    return { path, original, after, side, subjects, values, why: weakened.why, kind: fewer ? 'fewer' : weakened.kind };
  }

  /** The old text of the tests that change. */
  private blocksOf({ path, original, after }: TestChange, side: Side): string[] {
    const kept = examplesIn(path, after ?? '');
    const examples = examplesIn(path, original ?? '').filter((example) => !kept.includes(example));
    if (side === 'product' && examples.length > 0) return examples;
    return side === 'data' ? [addedLines(after, original).join('\n')] : changedTests(original ?? '', after);
  }

  private accept({ path, kind }: Loss): void {
    this.accepted.add(path);
    this.removals ||= kind === 'removal' || kind === 'skip' || kind === 'config';
  }

  private hasConsent({ path, after }: TestChange): boolean {
    return this.parts.run.workingSet.consents.some(
      (consent) =>
        (!consent.path || isNamed([consent.path], path)) && (!consent.hash || consent.hash === hash(after ?? '')),
    );
  }

  private isAllowed(loss: Loss): boolean {
    return this.hasConsent(loss) || this.parts.goal().mayChangeTests(loss) === 'yes';
  }

  /** Whether the tests that change were passing, and the goal may well be meant to alter what they expect. */
  private async mayFollow(check: Check, loss: Loss): Promise<boolean> {
    if (this.parts.goal().mayChangeTests(loss) !== 'to-follow') return false;
    const { path, side } = loss;
    const blocks = this.blocksOf(loss, side);
    const before = await this.parts.baseline.of(check, side === 'data' ? [] : [path]);
    if (!before || before.exitCode === 0) return before !== undefined;
    const failures = failuresOf(before);
    const isChanged = (test: TestResult): boolean =>
      side === 'data' ||
      (test.file === path && (test.unloaded || side === 'product')) ||
      blocks.some((block) => block.includes(titleOf(test)));
    return failures.length > 0 && !failures.some(isChanged);
  }

  /** Whether each old test that the new code breaks has a successor that the old code would break. */
  private async followsSource(check: Check, losses: readonly Loss[], now: Observed): Promise<boolean> {
    const { work } = this.parts;
    // Tests inside the product's own file cannot be run apart from its change. They passed before, and pass now.
    if (losses.every(({ side, kind }) => side === 'product' && kind !== 'removal')) return true;
    if (losses.every(({ side, kind }) => side === 'product' && kind === 'removal'))
      return this.testedWhatIsGone(losses);
    const tests = losses.every(({ side, after }) => side === 'test' && after !== null)
      ? losses.map(({ path }) => path)
      : [];
    const part = await this.parts.baseline.part(check, tests);
    const oldTests = telling(
      await this.parts.lab.run(new Map(losses.map(({ path, original }) => [path, original])), { check, command: part }),
    );
    if (!oldTests) return false;
    // A test that the new code still passes had no reason to go, though a new one makes up the number.
    const kept = new Set(now.results.tests.map(({ id }) => id));
    const isDropped = (test: TestResult): boolean =>
      test.outcome === 'passed' &&
      !kept.has(test.id) &&
      losses.some(({ original }) => original.includes(titleOf(test)));
    if (now.results.complete && oldTests.results.tests.some(isDropped)) return false;
    const stillFail = new Set(failuresOf(now).map(({ id }) => id));
    const broken = failuresOf(oldTests).filter(({ id }) => !stillFail.has(id));
    const removed = (await Promise.all(losses.map((loss) => this.removedBy(loss)))).flat().length;
    const removals = losses.filter(({ kind }) => kind === 'removal');
    if (removals.length > 0) {
      if (!(await this.testedWhatIsGone(removals))) return false;
      if (
        losses.every(({ kind }) => kind === 'removal') &&
        broken.filter(({ name }) => !/\[.*\]$/.test(name)).length <= removed
      )
        return true;
    }
    if (broken.length === 0 && (oldTests.exitCode === 0 || stillFail.size > 0)) return true;

    const product: string[] = [];
    for (const path of work.changed) if ((await this.parts.side.of(path)) === 'product') product.push(path);
    const originals = product.length > 0 ? work.originals(product) : undefined;
    const oldCode = originals && telling(await this.parts.lab.run(originals, { check, command: part }));
    if (!oldCode || oldCode.exitCode === 0) return false;
    const pinned = failuresOf(oldCode).filter(({ id }) => !stillFail.has(id));
    return pinned.some(({ unloaded }) => unloaded) || pinned.length >= broken.length - removed;
  }

  /** Whether the removed tests called something that the product no longer has. */
  private async testedWhatIsGone(removals: readonly Loss[]): Promise<boolean> {
    const { files } = await readChange(this.parts.work, this.parts.side);
    const gone = files.flatMap(({ side, was, now }) => {
      const kept = new Set(now?.routines.map(({ name }) => name));
      return side === 'product'
        ? (was?.routines ?? []).flatMap(({ name, markedTest }) => (kept.has(name) || markedTest ? [] : name))
        : [];
    });
    const isAboutGone = (test: string): boolean => test.match(/[\w$]+/g)?.some((word) => gone.includes(word)) ?? false;
    const tests = (await Promise.all(removals.map((loss) => this.removedBy(loss)))).flat();
    return tests.length > 0 && tests.every(isAboutGone);
  }

  /** The code of each test that is no longer there. */
  private async removedBy({ path, original, after }: Loss): Promise<string[]> {
    const testsIn = async (text: string): Promise<Routine[]> =>
      (await routinesOf(path, text))?.routines.filter(isTestRoutine) ?? [];
    const kept = new Set((await testsIn(after ?? '')).map(({ name }) => name));
    const gone = (await testsIn(original)).filter(({ name }) => !kept.has(name));
    const examples = conventionsOf(path).examplesAreRoutines
      ? []
      : examplesIn(path, original).filter((example) => !examplesIn(path, after ?? '').includes(example));
    return [...gone.map(({ start, end }) => original.slice(start, end)), ...examples];
  }

  /** An addition, too, can make old tests pass, by standing in for the code. The check is run without it to see. */
  private async standIn(check: Check, changes: readonly TestChange[], now: Observed): Promise<string | undefined> {
    const { work, side } = this.parts;
    if (this.parts.goal().aboutTests || changes.length === 0 || !(await side.hadTests())) return undefined;
    const suspects: TestChange[] = [];
    const texts = new Map<string, string | null>();
    for (const change of changes) {
      const kind = await side.of(change.path);
      const added = addedLines(change.original, change.after);
      const supports = kind === 'support' && (work.sources.length === 0 || change.path.includes('__mocks__'));
      const patching = (kind === 'support' || kind === 'test') && added.some(patches);
      if (this.hasConsent(change) || kind === 'product') continue;
      if (supports || patching) suspects.push(change);
      if (supports || patching || change.original === null)
        texts.set(change.path, work.original(change.path, true) ?? null);
    }
    const without = suspects.length > 0 ? telling(await this.parts.lab.run(texts, { check })) : undefined;
    const failing = new Set(failuresOf(now).map(({ id }) => id));
    if (!without || without.exitCode === 0) return undefined;
    if (now.exitCode !== 0 && failuresOf(without).every(({ id }) => failing.has(id))) return undefined;
    for (const suspect of suspects) {
      const why = `the old tests pass only with the change to ${suspect.path}`;
      if (!(await this.userAgrees(suspect, why))) return why;
    }
    return undefined;
  }

  /** Asks about a change that is made already. A no is not asked for again. */
  private async userAgrees(change: TestChange, why: string): Promise<boolean> {
    const { guard } = this;
    const { path, original, after } = change;
    if (!this.parts.run.attended || guard.refused.has(path)) return false;
    const diff = await unifiedDiff(path, original, after);
    try {
      await guard.ask(change, why, { kind: 'edit', title: `Keep the change to ${path}`, path, diff, always: false });
    } catch (error) {
      if (error instanceof Denial) return false;
      throw error;
    }
    this.accepted.add(path);
    this.removals = true;
    return true;
  }
}
