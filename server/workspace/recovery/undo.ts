import { unlinkSync } from 'node:fs';
import { count, listed } from '../../../shared/text.ts';
import type { UndoParams, UndoResult } from '../../../shared/undo.ts';
import type { Editor } from '../../base/editor.ts';
import { Failure, Refusal, UsageError } from '../../base/errors.ts';
import { diskFailure, sweep, writeAtomically } from '../atomic.ts';
import { unifiedDiff } from '../edits/diff.ts';
import { decode } from '../encoding.ts';
import { resolvePath } from '../paths.ts';
import { sameSnapshot, snapshot } from '../snapshot.ts';
import { removeFolders } from './checkpoints.ts';
import { type Entry, type Manifest, Store } from './manifest.ts';
import { rewind, sameVersion, textOf } from './rewind.ts';

interface Restored {
  diff: string;
  /** It was restored in a buffer that the user has yet to save. */
  unsaved?: boolean;
}

function relativePath(root: string, given: string): string {
  try {
    return resolvePath(root, given).path;
  } catch (error) {
    throw error instanceof Refusal ? new UsageError(error.message) : error;
  }
}

/** The files still to undo. One that the run itself put back is not among them. */
function pending(manifest: Manifest, path: string | undefined): Entry[] {
  const putBack = ({ edits }: Entry): boolean => edits.every((edit, i) => edit.before === edits.at(i - 1)?.after);
  return manifest.files.filter((entry) => !entry.undone && !putBack(entry) && entry.path === (path ?? entry.path));
}

function findRun(stores: Store[], path?: string): { store: Store; manifest: Manifest } | undefined {
  for (const store of stores) {
    const manifest = store.load();
    if (!manifest) continue;
    const unreported = !path && !manifest.undone && manifest.commandChanges.length > 0;
    if (unreported || pending(manifest, path).length > 0) return { store, manifest };
  }
  return undefined;
}

/** Saves the buffer if the editor can do so without the user. */
function saveAtOnce(editor: Editor, file: string): Promise<boolean> {
  const waiting = new AbortController();
  return new Promise((resolve) => {
    const giveUp = (): void => {
      resolve(false);
      setImmediate(() => waiting.abort());
    };
    editor.save(file, waiting.signal, giveUp).then(() => resolve(true), giveUp);
  });
}

/** Undefined if the file already is as it was. A conflict is a `Refusal`. */
async function restore(
  root: string,
  store: Store,
  entry: Entry,
  editor: Editor,
  dryRun?: boolean,
): Promise<Restored | undefined> {
  const place = resolvePath(root, entry.path);
  const current = snapshot(place, editor);
  const target = await rewind(store, entry, current);
  if (sameVersion(current?.bytes, target)) return undefined;
  const diff = await unifiedDiff(entry.path, current?.text ?? null, textOf(target));
  if (dryRun) return { diff };

  const latest = snapshot(resolvePath(root, entry.path), editor);
  if (!sameSnapshot(current, latest)) throw new Refusal('it is being changed right now');
  if (target && latest?.version !== undefined) {
    const applied = await editor.applyEdit(place.absolute, latest.version, decode(target)?.raw ?? '');
    if (!applied) throw new Refusal('the editor declined the change');
    return { diff, unsaved: !(await saveAtOnce(editor, place.absolute)) };
  }
  try {
    const recorded = entry.mode === undefined ? undefined : { mode: entry.mode };
    const recreated = entry.edits.some((edit) => edit.after === null);
    if (target) writeAtomically(root, place.absolute, target, recreated ? recorded : latest?.stats);
    else unlinkSync(place.absolute);
  } catch (error) {
    throw diskFailure('restore it', error, 'Undo can be run again.');
  }
  return { diff };
}

function summarize(result: UndoResult, unsaved: string[], dryRun = false): string {
  const { restored, conflicts, commandChanges } = result;
  const sentences = [
    restored.length > 0
      ? `${dryRun ? 'Would restore' : 'Restored'} ${count(restored.length, 'file')}: ${listed(restored)}.`
      : `No file ${conflicts.length > 0 ? 'was restored' : 'needed restoring'}.`,
    ...conflicts.map(({ path, reason }) => `Conflict: ${path} is left as it is: ${reason}.`),
    unsaved.length > 0 && `Save ${listed(unsaved)} to finish.`,
    `Changes made by commands are not covered by undo${commandChanges.length > 0 ? `: ${listed(commandChanges, 20)}` : ''}.`,
  ];
  return sentences.filter(Boolean).join('\n');
}

/** Undoes a run's edits, or those to one file. A file with later work in it is left alone, as a conflict. */
export async function undo(root: string, params: UndoParams, editor: Editor): Promise<UndoResult> {
  const { runId, dryRun } = params;
  const path = params.path === undefined ? undefined : relativePath(root, params.path);
  if (!dryRun) sweep(root);
  const result: UndoResult = { restored: [], conflicts: [], commandChanges: [], diff: '', summary: '' };
  const stores = runId === undefined ? Store.all(root) : [new Store(root, runId)];
  if (runId !== undefined && !stores[0]?.load()) throw new UsageError(`There are no recovery files for run ${runId}.`);
  const found = findRun(stores, path);
  if (!found)
    return { ...result, summary: `Nothing to undo${path ? ` for ${path}` : ''}${runId ? ` in run ${runId}` : ''}.` };

  const { store, manifest } = found;
  const unsaved: string[] = [];
  for (const entry of pending(manifest, path).toReversed()) {
    try {
      const restored = await restore(root, store, entry, editor, dryRun);
      entry.undone = true;
      if (!restored) continue;
      result.restored.unshift(entry.path);
      result.diff = restored.diff + result.diff;
      if (restored.unsaved) unsaved.push(entry.path);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Failure)) throw error;
      result.conflicts.unshift({ path: entry.path, reason: error.message.replace(/\.$/, '') });
    }
    // A folder may stand where the run deleted a file.
    if (!dryRun)
      removeFolders(
        root,
        manifest.folders.filter((folder) => entry.path.startsWith(`${folder}/`)),
      );
  }
  Object.assign(result, { runId: store.runId, commandChanges: manifest.commandChanges });
  result.summary = summarize(result, unsaved, dryRun);
  if (result.conflicts.length > 0) {
    const earlier = stores[stores.indexOf(store) + 1]?.runId;
    result.summary += `\nThe originals are in ${store.folder}.`;
    if (earlier) result.summary += `\nTo undo the run before this one: handrail undo --run ${earlier}`;
  }
  if (dryRun) return result;
  try {
    store.save({ ...manifest, undone: manifest.undone || path === undefined });
  } catch (error) {
    throw diskFailure(`record the undo in ${store.folder}`, error, result.summary);
  }
  return result;
}

/** The text that a file had before a run changed it; `null` if the run created it. */
export async function originalText(root: string, runId: string, given: string): Promise<string | null> {
  const store = new Store(root, runId);
  const path = relativePath(root, given);
  const first = store.load()?.files.find((entry) => entry.path === path)?.edits[0];
  if (!first) throw new UsageError(`Run ${runId} has no recovery copy of ${path}.`);
  return textOf(store.copy(first.before));
}
