import type { Seen } from '../../shared/events.ts';
import { paragraphs } from '../../shared/text.ts';
import { Refusal } from '../base/errors.ts';
import type { Run } from '../base/run.ts';
import type { Files } from '../workspace/files.ts';
import { account, checklistText } from './account.ts';

const NAMED_FILES = 40;

/** The first prompt as it is rewritten at compaction: all that the model must still know. */
export async function recap(run: Run, files: Files, head: string): Promise<{ text: string; shown: Seen[] }> {
  const rules: string[] = [];
  const shown: Seen[] = [];
  for (const path of run.workingSet.instructions.keys()) {
    const file = await files
      .read(path)
      .catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));
    if (!file) continue;
    rules.push(`Rules from ${path}:\n${file.text.trim()}`);
    shown.push({ path, kind: 'instructions', hash: file.hash });
  }
  const dropped = 'Older results were dropped to make room. Read a file again if you need it.';
  return {
    text: paragraphs(...rules, head, checklistText(run.workingSet), dropped, account(run.workingSet, NAMED_FILES)),
    shown,
  };
}
