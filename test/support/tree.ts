import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Every entry under `folder`, with its mode and bytes. Links are not followed. */
export function tree(folder, prefix = '') {
  const entries = {};
  for (const name of readdirSync(folder)) {
    const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
    entries[prefix + name] = `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(path, 'latin1') : ''}`;
    if (stats.isDirectory()) Object.assign(entries, tree(path, `${prefix}${name}/`));
  }
  return entries;
}
