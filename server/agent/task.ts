import { paragraphs } from '../../shared/text.ts';
import { hash } from '../base/hash.ts';
import { syntaxError } from '../code/syntax.ts';
import { plausible, tickFromEvidence } from '../context/checklist.ts';
import { Attempts } from '../repair/attempts.ts';
import type { Checker } from './check-steps.ts';
import { Gate } from './gate.ts';
import type { Next, Supervisor } from './loop.ts';
import { Reviewer } from './review.ts';
import type { Session } from './session.ts';
import type { Steering } from './steering.ts';
import type { Step } from './steps.ts';

/** Rounds that try a change again and leave the check failing, before a run is given up. */
const PATIENCE = { tiny: 6, other: 16 };
const GUESSED = 'The change was found by trial, and only the check speaks for it. Read the diff.';

/** Supervises a task: checks after edits, ticks the checklist, and ends the run when the evidence says so. */
export class TaskSupervisor implements Supervisor {
  private readonly gate: Gate;
  private readonly attempts: Attempts;
  private readonly attempted = new Set<unknown>();
  private written = '';
  private setbacks = 0;
  private guessed = false;
  /** A tiny model's request was only to mend the check, which failed before any change. */
  private readonly repairing: () => boolean;

  constructor(
    private readonly session: Session,
    private readonly checker: Checker,
    private readonly steering: Steering,
  ) {
    const { scope, profile } = session;
    const wasRed = scope.workingSet.currentCheck?.verdict === 'failed';
    this.repairing = () => profile.tiny && wasRed && scope.asks.fixCheck && !steering.pending;
    this.attempts = new Attempts(session, checker);
    this.gate = new Gate(session, checker, new Reviewer(session));
  }

  async afterSteps(steps: readonly Step[]): Promise<Next> {
    const { scope, profile } = this.session;
    const set = scope.workingSet;
    const edited = steps.some((step) => step.diff !== undefined);
    const checks = edited && !set.currentCheck && scope.enabled('auto-check');
    const writes = steps.filter(({ name }) => name === 'edit_file' || name === 'write_file');
    let output = checks ? await this.checker.run('') : '';
    const unchecked = set.changed.size > 0 && !set.currentCheck;
    const fails = set.changed.size === 0 || set.currentCheck?.verdict === 'failed';
    if (writes.length > 0 && fails && this.repairing() && (await this.attempts.search())) {
      this.guessed = true;
      output = paragraphs('A one-line change was made for you.', await this.checker.run('to confirm it'));
    }
    const asked = set.nextItem?.text;
    this.tick(steps);
    if (profile.tiny && asked !== undefined) await this.moveOn(asked, writes);

    const passed = set.changed.size > 0 && set.currentCheck?.verdict === 'passed';
    if (passed && this.repairing() && scope.enabled('early-finish')) {
      scope.guard('early-finish', 'the failing check now passes');
      const next = await this.atFinish('');
      return typeof next === 'string' ? paragraphs(output, next) : next;
    }

    const retried = writes.length > 0 && writes.every(({ args }) => this.attempted.has(args.path));
    for (const { args } of writes) this.attempted.add(args.path);
    if (passed || (edited && !set.currentCheck)) this.setbacks = 0;
    else if (retried) this.setbacks++;
    if (this.setbacks >= (profile.tiny ? PATIENCE.tiny : PATIENCE.other)) {
      scope.guard('no-progress', `${this.setbacks} more attempts failed`);
      return { status: 'incomplete', why: `The model found no working change in ${this.setbacks + 1} attempts.` };
    }
    const failedAttempt = writes.length > 0 && !passed && !unchecked;
    const afresh = failedAttempt && this.repairing() && (await this.attempts.next(edited));
    return afresh || paragraphs(output, this.steering.take());
  }

  async atFinish(prose: string): Promise<Next> {
    if (this.steering.pending) return this.steering.take();
    this.tick([]);
    const next = await this.gate.judge(prose);
    this.tick([]);
    if (this.guessed && typeof next !== 'string' && next.status === 'done') next.why = paragraphs(next.why, GUESSED);
    return typeof next === 'string' || this.steering.pending
      ? paragraphs(typeof next === 'string' && next, this.steering.take())
      : next;
  }

  /** A tiny model cannot tick, so it would be asked again and again for an item that names nothing to look for. */
  private async moveOn(item: string, writes: readonly Step[]): Promise<void> {
    const { scope } = this.session;
    const set = scope.workingSet;
    if (set.nextItem?.text !== item || set.changed.size === 0 || set.currentCheck?.verdict === 'failed') return;
    const stands = ({ args }: Step): boolean => set.files.get(String(args.path))?.hash === hash(String(args.content));
    const answers = writes.filter((step) => step.diff !== undefined || stands(step));
    for (const { args } of answers) if (await syntaxError(String(args.path), String(args.content ?? ''))) return;
    if (answers.length > 0 && plausible(item, set)) scope.guard('left-open', item);
  }

  private tick(steps: readonly Step[]): void {
    const { scope } = this.session;
    if (scope.workingSet.checklist.length === 0) return;
    for (const { diff } of steps) this.written += diff?.match(/^[+-].*\n/gm)?.join('') ?? '';
    tickFromEvidence(scope, this.written);
  }
}
