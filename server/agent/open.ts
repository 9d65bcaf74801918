import type { Attachment } from '../../shared/methods.ts';
import { fenced, paragraphs } from '../../shared/text.ts';
import { describeEnvironment } from '../project/commands/environment.ts';
import { listFiles } from '../project/search/list.ts';
import type { Section } from './context/functions.ts';
import { openingContext } from './context/opening.ts';
import type { RedCheck } from './locate/failing.ts';
import { type Located, locate } from './locate/locate.ts';
import type { Suspect } from './locate/suspects.ts';
import { trimRequest } from './locate/traces.ts';
import type { Memory } from './memory.ts';
import type { Session } from './session.ts';

/** What comes with a request. */
export interface Given {
  attachments: Attachment[];
  earlier: Memory;
}

/** A first prompt that is ready to be sent. */
export interface Opening extends Section {
  located: Located;
  /** What the model reads of the failure that the request is about. */
  failure: string;
  head(): string;
  /** The same, laid out for other suspects. */
  about(suspects: Suspect[]): Promise<Section>;
  /** The same, for a failure that has been found since. */
  again(red: RedCheck): Promise<Opening>;
}

function failureOf({ failing, assertion }: Located): string {
  const leadsUp = assertion?.includes('\n') && `The test, up to where it fails:\n${fenced(assertion)}`;
  return failing ? paragraphs(failing.text, leadsUp) : '';
}

/** Finds and lays out what the model needs first. `red` is a check that failed before any change. */
export async function prepare(session: Session, { attachments, earlier }: Given, red?: RedCheck): Promise<Opening> {
  const { run, bench, window } = session;
  const { policy } = run;
  const { text: remembered, continued } = await earlier.enter(session);
  const paths = await listFiles(run.root, run.signal);
  const recent = policy.guessesFiles && attachments.length === 0 ? earlier.changedFiles.slice(-2) : [];
  const briefing = bench.toolbox.briefing(run, window.share / 2);
  // A model that has only to write code would copy the folders into its reply.
  const wantsEnvironment = policy.writable && !continued && !(policy.copies && run.brief.change);
  const environment = wantsEnvironment && describeEnvironment(run, paths);
  const again = async (failed?: RedCheck): Promise<Opening> => {
    const [located, described] = await Promise.all([locate(bench, paths, failed), environment]);
    const about = (suspects: Suspect[], isFirst = false): Promise<Section> =>
      openingContext(run, bench.files, {
        attachments: [...attachments, ...recent.map((path) => ({ kind: 'file' as const, path }))],
        budget: window.share - Math.min(briefing.length, window.share / 2),
        located: { ...located, suspects },
        followUp: earlier.hasTurns,
        continued: isFirst ? continued : undefined,
      });
    const { text, shown } = await about(located.suspects, true);
    const request = (): string => trimRequest(run.request, located.mentions, window.share);
    // With the failure and its code before it, the model has no folder to find and no command to run.
    const isLocated = located.failing && located.suspects.length > 0;
    const head = (): string => paragraphs(!isLocated && described, remembered(shown), briefing, request());
    return { text, shown, located, failure: failureOf(located), head, about, again };
  };
  return again(red);
}

/** Gives the session its first prompt. */
export async function open(session: Session, given: Given): Promise<void> {
  const { text, shown, head } = await prepare(session, given);
  session.open(text, shown, head);
}
