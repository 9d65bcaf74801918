import { paragraphs } from '../../shared/text.ts';
import { Failure } from '../base/errors.ts';
import type { Run } from '../base/run.ts';
import { WorkingSet } from '../base/working-set.ts';
import { showChanges } from '../context/changes.ts';
import { connect } from '../models/connect.ts';
import type { Model } from '../models/model.ts';
import type { Scope } from '../service/logged-run.ts';
import type { Exit } from './exit.ts';
import { ANSWER_ONLY, loop } from './loop.ts';
import { Session } from './session.ts';
import { traced } from './steps.ts';
import { readVerdict, type Verdict } from './verdict.ts';

const ROUNDS = 3;
const CALLS = 8;

/** The same run with a working set of its own: what the reviewer reads, the author has not seen. */
function reviewersRun(scope: Scope): Run {
  const workingSet = new WorkingSet();
  const stamp = { conversationId: '', runId: scope.id, time: '' };
  const { id, root, request, asks, settings, editor, signal, enabled, approve } = scope;
  const emit: Run['emit'] = (event) =>
    event.type === 'seen' ? workingSet.apply({ ...event, ...stamp }) : void scope.emit(event);
  return { id, root, request, asks, settings, editor, signal, enabled, approve, workingSet, emit };
}

/** A second look at the finished work, with a fresh context and read-only tools. */
export class Reviewer {
  private rounds = 0;
  private last: (Verdict & { revision: number; trouble?: string }) | undefined;

  constructor(private readonly author: Session) {}

  /** Findings for the model to repair, or how the review leaves the run: `done` unless findings stay open. */
  async review(): Promise<string | Exit> {
    const { settings, workingSet } = this.author.scope;
    const simple = workingSet.changed.size === 1 && workingSet.currentCheck?.verdict === 'passed' && !this.last;
    if (settings.review === 'off' || (settings.review === 'auto' && simple)) return { status: 'done' };
    const fresh = this.last?.revision !== workingSet.revision && this.rounds < ROUNDS;
    if (fresh) await this.round();
    if (this.last?.verdict === 'approved') return { status: 'done', why: 'The review found nothing.' };
    if (this.last?.verdict !== 'findings') {
      return { status: 'done', why: `The review gave nothing usable. ${this.last?.trouble ?? ''}`.trim() };
    }
    const list = this.last.findings.map((finding) => `- ${finding}`).join('\n');
    if (fresh && this.rounds < ROUNDS) return `A review found:\n${list}\nRepair that.`;
    return { status: 'incomplete', why: `Review findings are still open:\n${list}` };
  }

  private async round(): Promise<void> {
    const { scope } = this.author;
    const { changed, revision } = scope.workingSet;
    this.rounds++;
    await traced(scope, { name: 'review', args: { paths: [...changed.keys()] } }, async () => {
      const exit = await this.consult().catch((error): Exit => {
        if (error instanceof Failure && !scope.signal.aborted) return { status: 'failed', why: error.message };
        throw error;
      });
      const verdict = readVerdict(exit.answer ?? '');
      this.last = { ...verdict, revision, trouble: exit.why };
      scope.emit({ type: 'review', ...verdict });
      const outcome = verdict.verdict === 'unusable' ? 'no usable verdict' : verdict.findings.join('; ') || 'approved';
      return { parts: [], outcome, failed: verdict.verdict !== 'approved' };
    });
  }

  private async model(): Promise<Model> {
    const { settings, signal, emit } = this.author.scope;
    if (!settings.reviewModel) return this.author.model;
    const model = await connect({ settings: { ...settings, model: settings.reviewModel }, signal });
    const { name, remote } = model.info;
    if (remote)
      emit({ type: 'notice', level: 'warning', text: `The review leaves this machine: ${name} runs at ${remote}.` });
    return model;
  }

  private async consult(): Promise<Exit> {
    const { scope, bench } = this.author;
    const { currentCheck } = scope.workingSet;
    const session = new Session(scope, { ...bench, run: reviewersRun(scope) }, await this.model(), 'review');
    const { text, shown } = await showChanges(scope, bench.files, session.window.share);
    const evidence = currentCheck
      ? `Check: ${currentCheck.command} ${currentCheck.verdict} (${currentCheck.detail})`
      : 'No check was run.';
    session.open(text, shown, () =>
      paragraphs(`The request was: ${scope.request}`, evidence, 'Reply APPROVED, or PROBLEM: lines.'),
    );
    return loop(session, ANSWER_ONLY, CALLS);
  }
}
