import { paragraphs } from '../../shared/text.ts';
import { hash } from '../base/hash.ts';
import { syntaxError } from '../code/syntax.ts';
import { plausible, tickFromEvidence } from '../context/checklist.ts';
import type { CheckSteps } from './check-steps.ts';
import { goOn, type Next, stop } from './exit.ts';
import { Gate } from './gate.ts';
import type { Supervisor } from './loop.ts';
import { Reviewer } from './review.ts';
import type { Session } from './session.ts';
import type { Steering } from './steering.ts';
import type { Step } from './steps.ts';

/** What can be tried after an attempt at a repair has failed. */
export interface Retries {
  /** Whether it found and kept a change that passes. */
  search(): Promise<boolean>;
  /** Where to start again, or undefined to let the model mend its attempt. */
  next(edited: boolean): Promise<Next | undefined>;
}

/** Supervises a task: checks after edits, ticks the checklist, and ends the run when the evidence says so. */
export class TaskSupervisor implements Supervisor {
  private readonly gate: Gate;
  private readonly attempted = new Set<unknown>();
  private written = '';
  private setbacks = 0;
  /** A tiny model's request was only to mend the check, which failed before any change. */
  private readonly repairing: () => boolean;

  constructor(
    private readonly session: Session,
    private readonly checks: CheckSteps,
    private readonly steering: Steering,
    _retries?: Retries,
  ) {
    const { run } = session;
    const wasRed = run.workingSet.currentCheck?.verdict === 'failed';
    this.repairing = () => run.policy.cued && wasRed && run.brief.fixCheck && !steering.pending;
    this.gate = new Gate(session, checks, new Reviewer(session));
  }

  async afterSteps(steps: readonly Step[]): Promise<Next> {
    const { run } = this.session;
    const set = run.workingSet;
    const edited = steps.some((step) => step.diff !== undefined);
    const rechecks = edited && !set.currentCheck && run.policy.autoCheck;
    const writes = steps.filter(({ name }) => name === 'edit_file' || name === 'write_file');
    const output = rechecks ? await this.checks.run('') : '';
    const asked = set.nextItem?.text;
    this.tick(steps);
    if (run.policy.cued && asked !== undefined) await this.moveOn(asked, writes);

    const passed = set.changed.size > 0 && set.currentCheck?.verdict === 'passed';
    if (passed && this.repairing() && run.policy.earlyFinish) {
      run.guard('early-finish', 'the failing check now passes');
      const next = await this.atFinish('');
      return next.kind === 'continue' ? goOn(paragraphs(output, next.note)) : next;
    }

    const retried = writes.length > 0 && writes.every(({ args }) => this.attempted.has(args.path));
    for (const { args } of writes) this.attempted.add(args.path);
    if (passed || (edited && !set.currentCheck)) this.setbacks = 0;
    else if (retried) this.setbacks++;
    if (this.setbacks >= run.policy.patience) {
      run.guard('no-progress', `${this.setbacks} more attempts failed`);
      return stop({ end: 'gave-up', why: `The model found no working change in ${this.setbacks + 1} attempts.` });
    }
    return goOn(paragraphs(output, this.steering.take()));
  }

  async atFinish(prose: string): Promise<Next> {
    if (this.steering.pending) return goOn(this.steering.take());
    this.tick([]);
    const next = await this.gate.judge(prose);
    this.tick([]);
    return next.kind === 'continue' || this.steering.pending
      ? goOn(paragraphs(next.kind === 'continue' && next.note, this.steering.take()))
      : next;
  }

  /** A tiny model cannot tick, so it would be asked again and again for an item that names nothing to look for. */
  private async moveOn(item: string, writes: readonly Step[]): Promise<void> {
    const { run } = this.session;
    const set = run.workingSet;
    if (set.nextItem?.text !== item || set.changed.size === 0 || set.currentCheck?.verdict === 'failed') return;
    const stands = ({ args }: Step): boolean => set.files.get(String(args.path))?.hash === hash(String(args.content));
    const answers = writes.filter((step) => step.diff !== undefined || stands(step));
    for (const { args } of answers) if (await syntaxError(String(args.path), String(args.content ?? ''))) return;
    if (answers.length > 0 && plausible(item, set)) run.guard('left-open', item);
  }

  private tick(steps: readonly Step[]): void {
    const { run } = this.session;
    if (run.workingSet.checklist.length === 0) return;
    for (const { diff } of steps) this.written += diff?.match(/^[+-].*\n/gm)?.join('') ?? '';
    tickFromEvidence(run, this.written);
  }
}
