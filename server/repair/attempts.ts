import type { CheckSteps } from '../agent/check-steps.ts';
import type { Next } from '../agent/exit.ts';
import type { Session } from '../agent/session.ts';
import { traced } from '../agent/steps.ts';
import { repairLine } from './line-repair.ts';
import { rewritePrompt } from './rewrite.ts';

const WHY = 'the repair was going nowhere';

/**
 * Fresh attempts for a tiny model, which copies its own failed code when it can see it. A new sample is likelier
 * to work than a repair, and from a cached prompt it costs no reading.
 */
export class Attempts {
  private searched = false;
  /** The model has been told how its latest attempt failed. */
  private told = false;
  private rewrite: Promise<string | undefined> | undefined;

  constructor(
    private readonly session: Session,
    private readonly checks: CheckSteps,
  ) {}

  /** After the first attempt that failed: whether a one-line change to the original passes the check. */
  async search(): Promise<boolean> {
    const { run } = this.session;
    const { before } = this.checks;
    if (this.searched || !before || !run.policy.lineRepair || run.denials.length > 0) return false;
    this.searched = true;
    return this.canPutBack() && repairLine(this.session, before);
  }

  /** After an attempt that failed: where to start again, or undefined to let the model repair it. */
  async next(edited: boolean): Promise<Next | undefined> {
    const { run, bench } = this.session;
    if (!run.policy.freshAttempt || run.denials.length > 0 || !this.canPutBack()) return undefined;
    if (run.policy.rewrite) this.rewrite ??= rewritePrompt(run, bench.files, this.checks.before?.text ?? '');
    const restart = await this.rewrite;
    // A failure that it has seen already would only bring the same reply.
    this.told = edited && !restart && !this.told && this.checks.failsOtherwise;
    if (this.told || !(await this.putBack())) return undefined;
    run.guard(restart ? 'rewrite' : 'fresh-attempt', WHY);
    return { kind: 'restart', prompt: restart };
  }

  /** Not where the user would be asked about each file, nor what a command did. */
  private canPutBack(): boolean {
    const { settings, workingSet } = this.session.run;
    return [...workingSet.changed.keys()].every(
      (path) => settings.edits === 'auto' && !workingSet.commandChanges.has(path),
    );
  }

  private async putBack(): Promise<boolean> {
    const { run, bench } = this.session;
    const paths = [...run.workingSet.changed.keys()];
    if (paths.length === 0) return true;
    const step = await traced(run, { name: 'restart', args: { paths, why: WHY } }, async () => {
      for (const path of paths) await bench.files.change(path, () => bench.files.original(path) ?? null);
      return { parts: [], outcome: 'put back' };
    });
    return step.state === 'ok';
  }
}
