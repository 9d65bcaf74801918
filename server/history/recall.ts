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

/** The latest runs that were not small talk. */
export function earlierRuns(root: string, conversationId: string): RecordedRun[] {
  const file = logFile(root, conversationId);
  if (!existsSync(file)) return [];
  return runsOf(readLog(file, ['start', 'reply', 'checklist', 'result']))
    .filter(({ start }) => start.intent !== 'chat')
    .slice(-RECALLED);
}

function recount({ start, events, result }: RecordedRun, budget: number): string {
  // The words of a cancelled request would invite the model to take it up again.
  const asked = result?.status === 'cancelled' ? 'A request' : `"${oneLine(start.text.split('\n', 1)[0] ?? '', 160)}"`;
  const trusted = result?.status === 'done' || result?.status === 'unverified';
  const said = trusted ? events.findLast((event) => event.type === 'reply')?.text : '';
  return `- ${asked} (${result?.status ?? 'interrupted'}): ${oneLine(`${result?.summary ?? ''} ${said ?? ''}`, budget)}`;
}

/** `budget` is in characters, for the summaries together. */
export function recall(runs: readonly RecordedRun[], goesOn: boolean, budget: number): Recall {
  const last = runs.at(-1);
  if (!last) return { text: '', openItems: [], changedFiles: [] };
  const status = last.result?.status;
  const finished = last.start.mode !== 'plan' && ['done', 'unverified', 'answered'].includes(status ?? '');
  const resumes = goesOn && !finished;
  const items = resumes && status !== 'cancelled' ? last.events.findLast((e) => e.type === 'checklist')?.items : [];
  const lines = runs.map((run) => recount(run, Math.floor(budget / (run === last ? 2 : 4))));
  const openItems = (items ?? []).filter((item) => !item.done).map((item) => item.text);
  const numbered = openItems.map((text, index) => `${index + 1}. ${text}`).join('\n');
  return {
    text: `Earlier in this conversation:\n${lines.join('\n')}`,
    openItems,
    resumed: resumes ? numbered || last.start.text : undefined,
    changedFiles: last.result?.changedFiles ?? [],
  };
}
