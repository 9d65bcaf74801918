import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sweep } from '../atomic.ts';
import { Store } from './manifest.ts';

/** Deletes the recovery files of runs last touched before `cutoff`, in ms since 1970. */
export function cleanRecovery(root: string, cutoff: number, dryRun = false): { runs: number; bytes: number } {
  if (!dryRun) sweep(root);
  const old = Store.all(root).filter(({ folder }) => statSync(folder).mtimeMs < cutoff);
  let bytes = 0;
  for (const { folder } of old) {
    for (const name of readdirSync(folder)) bytes += statSync(join(folder, name)).size;
    if (dryRun) continue;
    // The manifest goes first, so that a kill leaves no record without its copies.
    rmSync(join(folder, 'manifest.json'), { force: true });
    rmSync(folder, { recursive: true, force: true });
  }
  return { runs: old.length, bytes };
}
