import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { foldersAbove } from '../../base/relative.ts';
import { isExcluded } from './excluded.ts';

// Here a folder's path ends in `/`, and the root's is empty.

const newRules = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });

/** A line of `folder`'s .gitignore as the root's would put it, so that one rule list decides, negations included. */
function rebased(line: string, folder: string): string {
  if (!folder || !line.trim() || line.startsWith('#')) return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}/${folder.replace(/[\\*?[\]]/g, '\\$&')}${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}

async function withOwnRules(root: string, folder: string, above: Ignore): Promise<Ignore> {
  const text = await readFile(join(root, folder, '.gitignore'), 'utf8').catch(() => '');
  if (!text) return above;
  const lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
  return newRules()
    .add(above)
    .add(lines.map((line) => rebased(line, folder)));
}

async function rulesAbove(root: string, path: string): Promise<Ignore> {
  let rules = newRules();
  if (!path) return rules;
  const folders = foldersAbove(path.replace(/\/$/, '')).map((folder) => `${folder}/`);
  for (const folder of ['', ...folders]) rules = await withOwnRules(root, folder, rules);
  return rules;
}

async function entriesOf(root: string, folder: string, above: Ignore): Promise<{ paths: string[]; rules: Ignore }> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const hasRules = entries.some((entry) => entry.name === '.gitignore');
  const rules = hasRules ? await withOwnRules(root, folder, above) : above;
  const paths = entries
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''))
    .filter((path) => !isExcluded(path) && !rules.ignores(path));
  return { paths: paths.sort(), rules };
}

/** Whether discovery leaves out this file or folder. */
export async function isLeftOut(root: string, path: string): Promise<boolean> {
  return path !== '' && (isExcluded(path) || (await rulesAbove(root, path)).ignores(path));
}

/** The files and folders directly in `folder`, empty folders included. */
export async function listFolder(root: string, folder: string): Promise<string[]> {
  return (await entriesOf(root, folder, await rulesAbove(root, folder))).paths;
}

/** Every file and folder that discovery shows, without ripgrep. Links are neither listed nor followed. */
export async function* walk(root: string, signal?: AbortSignal): AsyncGenerator<string> {
  const pending = [{ folder: '', above: newRules() }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    signal?.throwIfAborted();
    const { paths, rules } = await entriesOf(root, next.folder, next.above);
    for (const path of paths) {
      if (path.endsWith('/')) pending.push({ folder: path, above: rules });
      yield path;
    }
  }
}
