import { listed, oneLine, paragraphs } from '../../shared/text.ts';
import { plausible } from '../context/checklist.ts';
import { type Claims, readClaims } from '../intent/claims.ts';
import { sentences } from '../intent/words.ts';
import type { CheckSteps } from './check-steps.ts';
import { goOn, type Next, stop } from './exit.ts';
import type { Reviewer } from './review.ts';
import type { Session } from './session.ts';

/** Decides from evidence whether a task may end, and how. */
export class Gate {
  /** The revision at which each objection was last made. The model gets one chance for each. */
  private readonly objections = new Map<string, number>();

  constructor(
    private readonly session: Session,
    private readonly checks: CheckSteps,
    private readonly reviewer: Reviewer,
  ) {}

  async judge(prose: string): Promise<Next> {
    const claims = readClaims(prose);
    const { run } = this.session;
    if (run.workingSet.changed.size > 0) return this.afterChanges(prose, claims);
    if (this.blocking()) return stop({ end: 'needs-user' });
    const asksUser = claims.question && !claims.success && !claims.finished && !prose.includes('```');
    // An answer that ends with a question of its own is still the answer.
    const answered = !run.brief.change && sentences(prose).length > 1 && !this.nothingRun();
    const mayAsk = !run.policy.cued || this.objections.has('no-change');
    if (asksUser && mayAsk && !answered) return question(prose);
    if (!run.brief.change) return this.withoutChanges(prose, claims);
    return this.object('no-change', this.noChange(), 'A change was asked for, and none was made.');
  }

  /** Sends the model back with `advice`, or ends the run with `why` if nothing changed since it last was. */
  private object(name: string, advice: string, why?: string): Next {
    const { run } = this.session;
    if (this.objections.get(name) === run.workingSet.revision) return stop({ end: 'gave-up', why });
    this.objections.set(name, run.workingSet.revision);
    run.guard(name, oneLine(advice));
    return goOn(advice);
  }

  private noChange(): string {
    return `No file has changed. To change one, ${this.session.dialect.howToEdit}.`;
  }

  private nothingRun(): boolean {
    const { brief, workingSet } = this.session.run;
    return workingSet.commands.size === 0 && brief.runs;
  }

  /** Whether a denial stands that the work did not get round. */
  private blocking(): boolean {
    const { denials, workingSet } = this.session.run;
    const { changed, currentCheck, revision } = workingSet;
    if (this.checks.denied && !currentCheck) return true;
    return denials.some(({ question: { kind, danger, path = '' }, byUser, explained, at }) => {
      if (changed.size === 0 || (kind === 'edit' && !explained && !changed.has(path))) return true;
      // A side command that nobody could be asked about does not undo a pass.
      const harmless = currentCheck?.verdict === 'passed' && !byUser && kind !== 'edit' && !danger;
      return at === revision && !harmless;
    });
  }

  /** A task such as "run the tests" or "why does it fail?". */
  private withoutChanges(prose: string, claims: Claims): Next {
    const { workingSet, followsChanges } = this.session.run;
    const { commands, currentCheck } = workingSet;
    if (this.nothingRun() && (claims.success || claims.finished || claims.pending || !this.session.acted))
      return this.object('nothing-run', 'Nothing was run yet. Run it now.', 'Nothing was run.');
    const last = [...commands.values()].at(-1);
    if (claims.success && (currentCheck ? currentCheck.verdict === 'failed' : last && last.exitCode !== 0)) {
      const why = 'The model claimed a success that the evidence does not show.';
      return this.object('false-claim', 'That is not so: it failed. Say what happened.', why);
    }
    if (claims.pending || (claims.edit && !last && !followsChanges))
      return this.object('no-change', this.noChange(), 'The model spoke of an edit that never came.');
    return stop({ end: 'answered', answer: prose });
  }

  private async afterChanges(prose: string, claims: Claims): Promise<Next> {
    const { run, dialect } = this.session;
    const set = run.workingSet;
    const output = set.currentCheck ? '' : await this.checks.run('to check the last change');
    if (this.blocking()) return stop({ end: 'needs-user' });
    const check = set.currentCheck;
    if (claims.question && !claims.success && !claims.finished && check?.verdict !== 'passed') return question(prose);
    if (check?.verdict === 'failed') {
      const advice = `Not finished: ${check.command} still fails. Fix the code: ${dialect.howToEdit}.`;
      return this.object('check-fails', paragraphs(output, advice));
    }
    if (claims.pending) {
      const advice = `You announced an edit but made none. Make it now (${dialect.howToEdit}), or say that you are finished.`;
      return this.object('announced-edit', advice, 'The model announced an edit that never came.');
    }
    const open = set.checklist.filter((item) => !item.done).map((item) => item.text);
    const untouched = open.filter((item) => !plausible(item, set));
    if (untouched.length > 0) {
      if (claims.question) return question(prose);
      const why = `Still open: ${briefly(untouched)}.`;
      return this.object('open-items', `Not finished. ${why}`, why);
    }

    const review = await this.reviewer.review();
    if (review.kind !== 'exit' || review.exit.end !== 'finished') return review;
    // The user may have changed a file while the reviewer read.
    if (check && set.currentCheck !== check) return this.afterChanges(prose, claims);
    const unconfirmed = open.length > 0 ? `Not confirmed: ${briefly(open)}.` : '';
    const why = [review.exit.why, unconfirmed].filter(Boolean).join(' ');
    return stop({ end: 'finished', why });
  }
}

function briefly(items: readonly string[]): string {
  return listed(items.map((item) => oneLine(item, 100).replace(/\.$/, '')));
}

function question(prose: string): Next {
  return stop({ end: 'needs-user', answer: prose });
}
