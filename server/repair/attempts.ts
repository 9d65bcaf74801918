import type { Checker } from '../agent/check-steps.ts';
import type { Next } from '../agent/loop.ts';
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
    private readonly checker: Checker,
  ) {}

  /** After the first attempt that failed: whether a one-line change to the original passes the check. */
  async search(): Promise<boolean> {
    const { scope } = this.session;
    const { before } = this.checker;
    if (this.searched || !before || !scope.enabled('line-repair') || scope.denials.length > 0) return false;
    this.searched = true;
    return this.canPutBack() && repairLine(this.session, before);
  }

  /** After an attempt that failed: where to start again, or undefined to let the model repair it. */
  async next(edited: boolean): Promise<Next | undefined> {
    const { scope, bench } = this.session;
    if (!scope.enabled('fresh-attempt') || scope.denials.length > 0 || !this.canPutBack()) return undefined;
    if (scope.enabled('rewrite')) this.rewrite ??= rewritePrompt(scope, bench.files, this.checker.before?.text ?? '');
    const restart = await this.rewrite;
    // A failure that it has seen already would only bring the same reply.
    this.told = edited && !restart && !this.told && this.checker.failsOtherwise;
    if (this.told || !(await this.putBack())) return undefined;
    scope.guard(restart ? 'rewrite' : 'fresh-attempt', WHY);
    return { restart };
  }

  /** Not where the user would be asked about each file, nor what a command did. */
  private canPutBack(): boolean {
    const { settings, workingSet } = this.session.scope;
    return [...workingSet.changed.keys()].every(
      (path) => settings.edits === 'auto' && !workingSet.commandChanges.has(path),
    );
  }

  private async putBack(): Promise<boolean> {
    const { scope, bench } = this.session;
    const paths = [...scope.workingSet.changed.keys()];
    if (paths.length === 0) return true;
    const step = await traced(scope, { name: 'restart', args: { paths, why: WHY } }, async () => {
      for (const path of paths) await bench.files.change(path, () => bench.files.original(path) ?? null);
      return { parts: [], outcome: 'put back' };
    });
    return step.state === 'ok';
  }
}
