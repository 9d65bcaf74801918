import { foldersAbove } from '../../base/relative.ts';
import { isExcluded } from './excluded.ts';
import { ripgrep } from './ripgrep.ts';
import { walk } from './walk.ts';

/** Bounds memory when the workspace is something like a home folder. */
const MOST_FILES = 500_000;
/** Only a walk sees empty folders, and it is several times slower than ripgrep. */
const MOST_FILES_TO_WALK = 5000;

/** The workspace's files, sorted, without ignored, secret, dependency and generated paths. */
export async function listFiles(root: string, signal?: AbortSignal): Promise<string[]> {
  const files: string[] = [];
  const onRecord = (path: string): boolean => isExcluded(path) || files.push(path) < MOST_FILES;
  if ((await ripgrep(root, ['--files'], { separator: '\0', onRecord, signal })) === 'missing') {
    for await (const path of walk(root, signal)) if (!path.endsWith('/') && files.push(path) >= MOST_FILES) break;
  }
  return files.sort();
}

/** The same files and their folders, which end in `/`. */
export async function listPaths(root: string, signal?: AbortSignal): Promise<string[]> {
  const files = await listFiles(root, signal);
  const folders = new Set<string>();
  if (files.length <= MOST_FILES_TO_WALK) {
    for await (const path of walk(root, signal)) if (path.endsWith('/')) folders.add(path);
  } else {
    for (const file of files) for (const folder of foldersAbove(file)) folders.add(`${folder}/`);
  }
  return [...folders, ...files].sort();
}
