import type { Attachment } from '../../shared/methods.ts';
import { paragraphs } from '../../shared/text.ts';
import { describeEnvironment } from '../commands/environment.ts';
import { openingContext } from '../context/opening.ts';
import type { Recall } from '../history/recall.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import type { Session } from './session.ts';

/** What comes with a request. */
export interface Given {
  attachments: Attachment[];
  earlier: Recall;
}

/** Gives the session its first prompt. `baseline` is what the check said before any change. */
export async function open(session: Session, { attachments, earlier }: Given, baseline?: string): Promise<void> {
  const { run, bench, window } = session;
  const { policy } = run;
  const failure = run.workingSet.currentCheck?.verdict === 'failed' ? baseline : undefined;
  const paths = await listFiles(run.root, run.signal);
  const recent = policy.guessesFiles && attachments.length === 0 ? earlier.changedFiles.slice(-2) : [];
  // A model that has only to write code would copy the folders into its reply.
  const wantsEnvironment = policy.writable && !(policy.cued && run.brief.change);
  const [environment, opening] = await Promise.all([
    wantsEnvironment && describeEnvironment(run, paths),
    openingContext(run, bench.files, {
      attachments: [...attachments, ...recent.map((path) => ({ kind: 'file' as const, path }))],
      budget: window.share,
      failure,
      paths,
    }),
  ]);
  session.open(paragraphs(opening.text, baseline), opening.shown, () =>
    paragraphs(environment, earlier.text, run.request),
  );
}
