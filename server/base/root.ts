import { realpathSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { UsageError } from './errors.ts';

/** The real path of a workspace folder, given as a path or a `file:` URI. */
export function realRoot(given: string = process.cwd()): string {
  try {
    const root = realpathSync.native(given.startsWith('file:') ? fileURLToPath(given) : given);
    if (statSync(root).isDirectory()) return root;
  } catch {
    // Reported below, like a path that is no folder.
  }
  throw new UsageError(`The workspace "${given}" is not a folder that can be opened.`);
}
