import type { Seen } from '../../shared/events.ts';
import { paragraphs } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import { firstChangedLine } from '../workspace/edits/diff.ts';
import type { Files } from '../workspace/files.ts';
import { showFile } from '../workspace/show.ts';
import { readable } from './readable.ts';

const LEAST = 400;
const LINES_ABOVE = 8;

/** The run's changed files for a reviewer, within `budget` characters. A long one is shown from its first change. */
export async function showChanges(run: Run, files: Files, budget: number): Promise<{ text: string; shown: Seen[] }> {
  const changed = [...run.workingSet.changed];
  const texts: string[] = [];
  const shown: Seen[] = [];
  let room = budget;
  for (const [index, [path, kind]] of changed.entries()) {
    const file = room >= LEAST ? await readable(files, path) : undefined;
    if (!file) {
      texts.push(`${path} was ${kind}.`);
      continue;
    }
    const share = Math.max(LEAST, Math.floor(room / (changed.length - index)));
    const changedAt = firstChangedLine(files.original(path) ?? '', file.text);
    const from = file.text.length > share ? Math.max(1, changedAt - LINES_ABOVE) : undefined;
    const view = showFile(file, { budget: share, from });
    texts.push(view.text);
    shown.push(view.shown);
    room -= view.text.length;
  }
  return { text: paragraphs('The changed files, as they now stand:', ...texts), shown };
}
