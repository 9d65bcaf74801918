import { existsSync } from 'node:fs';
import { oneLine } from '../../shared/text.ts';
import { type RecordedRun, runsOf } from './conversations.ts';
import { logFile, readLog } from './log.ts';

const RECALLED = 3;

/** What a follow-up knows of its conversation. */
export interface Recall {
  text: string;
  /** Left by a plan or an unfinished run, when the follow-up says to go on. */
  openItems: string[];
  /** The work that the follow-up says to go on with: its open items, or else the earlier request. */
  resumed?: string;
  changedFiles: string[];
}

/** The runs that were not small talk. */
export function earlierRuns(root: string, conversationId: string): RecordedRun[] {
  const file = logFile(root, conversationId);
  if (!existsSync(file)) return [];
  return runsOf(readLog(file, ['start', 'reply', 'checklist', 'result'])).filter(
    ({ start }) => start.intent !== 'chat',
  );
}

function isFinished({ start, result }: RecordedRun): boolean {
  return start.mode !== 'plan' && ['done', 'unverified', 'answered'].includes(result?.status ?? '');
}

function recount(run: RecordedRun, budget: number): string {
  const { start, events, result } = run;
  // Unfinished work is recalled in full: the follow-up may be the answer that it waits for.
  const text = isFinished(run) ? oneLine(start.text.split('\n', 1)[0] ?? '', 160) : oneLine(start.text, budget);
  // The words of a cancelled request would invite the model to take it up again.
  const asked = result?.status === 'cancelled' ? 'A request' : `"${text}"`;
  const trusted = result?.status === 'done' || result?.status === 'unverified';
  const said = trusted ? events.findLast((event) => event.type === 'reply')?.text : '';
  return `- ${asked} (${result?.status ?? 'interrupted'}): ${oneLine(`${result?.summary ?? ''} ${said ?? ''}`, budget)}`;
}

/** `goesOn` tells a message that only says to go on. `budget` is in characters, for the summaries together. */
export function recall(
  runs: readonly RecordedRun[],
  text: string,
  goesOn: (text: string) => boolean,
  budget: number,
): Recall {
  const last = runs.at(-1);
  if (!last) return { text: '', openItems: [], changedFiles: [] };
  const resumes = goesOn(text) && !isFinished(last);
  // A request and every "continue" after it are one piece of work.
  const work = runs.slice(runs.findLastIndex(({ start }) => !goesOn(start.text)));
  const [origin = last] = work;
  const checklist = work.flatMap(({ events }) => events).findLast((event) => event.type === 'checklist');
  const items = resumes && last.result?.status !== 'cancelled' ? (checklist?.items ?? []) : [];
  const openItems = items.filter((item) => !item.done).map((item) => item.text);
  const numbered = openItems.map((item, index) => `${index + 1}. ${item}`).join('\n');
  const recent = runs.slice(-RECALLED);
  const recalled = recent.includes(origin) ? recent : recent.with(0, origin);
  const lines = recalled.map((run) => recount(run, Math.floor(budget / (run === last ? 2 : 4))));
  return {
    text: `Earlier in this conversation:\n${lines.join('\n')}`,
    openItems,
    resumed: resumes ? numbered || origin.start.text : undefined,
    changedFiles: last.result?.changedFiles ?? [],
  };
}
