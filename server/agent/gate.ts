import { listed, oneLine, paragraphs } from '../../shared/text.ts';
import { plausible } from '../context/checklist.ts';
import { readClaims } from '../intent/claims.ts';
import { questionsIn } from '../intent/question.ts';
import type { Checker } from './checker.ts';
import type { Exit } from './exit.ts';
import type { Reviewer } from './review.ts';
import type { Session } from './session.ts';

type Claims = ReturnType<typeof readClaims>;

/** Decides from evidence whether a task may end, and how. A string sends the model back. */
export class Gate {
  /** The revision at which each objection was last made. The model gets one chance for each. */
  private readonly objections = new Map<string, number>();

  constructor(
    private readonly session: Session,
    private readonly checker: Checker,
    private readonly reviewer: Reviewer,
  ) {}

  async judge(prose: string): Promise<string | Exit> {
    const claims = readClaims(prose);
    const { scope } = this.session;
    if (scope.workingSet.changed.size > 0) return this.afterChanges(prose, claims);
    if (this.blocking()) return { status: 'blocked' };
    const asksUser = claims.question && !claims.success && !prose.includes('```');
    if (asksUser && (!this.session.profile.tiny || this.objections.has('no-change'))) return question(prose);
    if (!scope.asks.change) return this.withoutChanges(prose, claims);
    const advice = `No file has changed. To change one, ${this.session.dialect.howToEdit}.`;
    return (
      this.object('no-change', advice) ?? { status: 'incomplete', why: 'A change was asked for, and none was made.' }
    );
  }

  private object(name: string, advice: string): string | undefined {
    const { scope } = this.session;
    if (this.objections.get(name) === scope.workingSet.revision) return undefined;
    this.objections.set(name, scope.workingSet.revision);
    scope.guard(name, oneLine(advice));
    return advice;
  }

  /** Whether a denial stands that the work did not get round. */
  private blocking(): boolean {
    const { denials, workingSet } = this.session.scope;
    const { changed, currentCheck, revision } = workingSet;
    if (this.checker.denied && !currentCheck) return true;
    return denials.some(({ question: { kind, danger, path = '' }, byUser, explained, at }) => {
      if (changed.size === 0 || (kind === 'edit' && !explained && !changed.has(path))) return true;
      // A side command that nobody could be asked about does not undo a pass.
      const harmless = currentCheck?.verdict === 'passed' && !byUser && kind !== 'edit' && !danger;
      return at === revision && !harmless;
    });
  }

  /** A task such as "run the tests" or "why does it fail?". */
  private withoutChanges(prose: string, claims: Claims): string | Exit {
    const { request, workingSet } = this.session.scope;
    const { commands, failure, currentCheck } = workingSet;
    const idle = commands.size === 0 && (claims.success || claims.pending || !this.session.acted);
    if (idle && !questionsIn(request)) {
      return (
        this.object('nothing-run', 'Nothing was run yet. Run it now.') ?? {
          status: 'incomplete',
          why: 'Nothing was run.',
        }
      );
    }
    if (claims.success && (currentCheck ? currentCheck.verdict === 'failed' : failure)) {
      const why = 'The model claimed a success that the evidence does not show.';
      return (
        this.object('false-claim', 'That is not so: it failed. Say what happened.') ?? { status: 'incomplete', why }
      );
    }
    return { status: 'answered', answer: prose };
  }

  private async afterChanges(prose: string, claims: Claims): Promise<string | Exit> {
    const { scope, dialect } = this.session;
    const set = scope.workingSet;
    const output = set.currentCheck ? '' : await this.checker.run('to check the last change');
    if (this.blocking()) return { status: 'blocked' };
    const check = set.currentCheck;
    if (claims.question && !claims.success && check?.verdict !== 'passed') return question(prose);
    if (check?.verdict === 'failed') {
      const advice = paragraphs(
        output,
        `Not finished: ${check.command} still fails. Fix the code: ${dialect.howToEdit}.`,
      );
      return this.object('check-fails', advice) ?? { status: 'incomplete' };
    }
    if (claims.pending) {
      const advice = `You announced an edit but made none. Make it now (${dialect.howToEdit}), or say that you are finished.`;
      return (
        this.object('announced-edit', advice) ?? {
          status: 'incomplete',
          why: 'The model announced an edit that never came.',
        }
      );
    }
    const open = set.checklist.filter((item) => !item.done).map((item) => oneLine(item.text, 100));
    const untouched = open.filter((item) => !plausible(item, set));
    if (untouched.length > 0) {
      const advice = `Not finished. Still open: ${listed(untouched)}`;
      return this.object('open-items', advice) ?? { status: 'incomplete', why: `Still open: ${listed(untouched)}.` };
    }

    const review = await this.reviewer.review();
    if (typeof review === 'string' || review.status === 'incomplete') return review;
    // The user may have changed a file while the reviewer read.
    if (check && set.currentCheck !== check) return this.afterChanges(prose, claims);
    const unconfirmed = open.length > 0 ? `Not confirmed: ${listed(open)}.` : '';
    const why = [review.why, unconfirmed].filter(Boolean).join(' ');
    return { status: check?.verdict === 'passed' ? 'done' : 'unverified', why };
  }
}

function question(prose: string): Exit {
  return { status: 'blocked', answer: prose };
}
