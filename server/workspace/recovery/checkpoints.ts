import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { posix } from 'node:path';
import type { Run } from '../../base/run.ts';
import { attempt, diskFailure } from '../atomic.ts';
import { resolvePath } from '../paths.ts';
import type { Snapshot } from '../snapshot.ts';
import { type Manifest, RECOVERY_VERSION, Store } from './manifest.ts';

/** Removes those of `folders` that are empty, innermost first. */
export function removeFolders(root: string, folders: readonly string[]): void {
  for (const folder of folders.toSorted().reverse()) attempt(() => rmdirSync(resolvePath(root, folder).absolute));
}

/** Records what undo needs about one run. */
export class Checkpoints {
  private readonly store: Store;
  private manifest: Manifest = { version: RECOVERY_VERSION, files: [], folders: [], commandChanges: [] };

  constructor(private readonly run: Run) {
    this.store = new Store(run.root, run.id);
  }

  /** Call it before the change is made. What it returns takes the record back, for a change that then failed. */
  record(path: string, before: Snapshot | undefined, after: Buffer | undefined): () => void {
    const earlier = this.manifest;
    const folders = this.missingFolders(path);
    const retract = (): void => {
      this.manifest = earlier;
      removeFolders(this.run.root, folders);
      attempt(() => (earlier.files[0] ? this.store.save(earlier) : rmSync(this.store.folder, { recursive: true })));
    };
    try {
      const buffer = (after && before?.version !== undefined) || undefined;
      const edit = { before: this.store.keep(before?.bytes), after: this.store.keep(after), buffer };
      const entry = earlier.files.find((file) => file.path === path);
      const updated = { path, mode: entry?.mode ?? before?.stats?.mode, edits: [...(entry?.edits ?? []), edit] };
      this.save({
        files: [...earlier.files.filter((file) => file !== entry), updated],
        folders: [...earlier.folders, ...folders],
      });
    } catch (error) {
      retract();
      throw diskFailure(`store a recovery copy in ${this.store.folder}`, error, `${path} is unchanged.`);
    }
    return retract;
  }

  /** Adds what commands changed, so that undo can say what it does not cover. */
  finish(): void {
    const { commandChanges, changed } = this.run.workingSet;
    const unrecorded = commandChanges.size > this.manifest.commandChanges.length;
    if (unrecorded && (changed.size > 0 || this.manifest.files.length > 0)) attempt(() => this.save({}));
  }

  private save(update: Partial<Manifest>): void {
    const manifest = { ...this.manifest, ...update, commandChanges: [...this.run.workingSet.commandChanges] };
    this.store.save(manifest);
    this.manifest = manifest;
  }

  private missingFolders(path: string): string[] {
    const folder = posix.dirname(path);
    return folder === '.' || existsSync(`${this.run.root}/${folder}`) ? [] : [folder, ...this.missingFolders(folder)];
  }
}
