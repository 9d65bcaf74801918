import type { Event } from '../../shared/events.ts';
import { NO_EDITOR } from '../base/editor.ts';
import { messageOf } from '../base/errors.ts';
import { unifiedDiff } from '../workspace/edits/diff.ts';
import { resolvePath } from '../workspace/paths.ts';
import { originalText } from '../workspace/recovery/undo.ts';
import { snapshot } from '../workspace/snapshot.ts';

/** Each file that a conversation's runs changed, from before the first of them to what is on disk now. */
export async function conversationDiff(root: string, events: readonly Event[]): Promise<string> {
  const firstRuns = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'change' && event.by !== 'check' && !firstRuns.has(event.path))
      firstRuns.set(event.path, event.runId);
  }
  const diffs: string[] = [];
  for (const [path, runId] of firstRuns) {
    try {
      const before = await originalText(root, runId, path);
      const after = snapshot(resolvePath(root, path), NO_EDITOR)?.text ?? null;
      if (before !== after) diffs.push((await unifiedDiff(path, before, after)).trimEnd());
    } catch (error) {
      diffs.push(`${path} cannot be compared. ${messageOf(error)}`);
    }
  }
  return diffs.join('\n');
}
