import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    // A buffer may be for a file that is not saved yet.
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}

/** The real path of a path or a `file:` URI; undefined for a URI that names no local file. */
export function realPath(given: string): string | undefined {
  if (isAbsolute(given)) return real(given);
  try {
    return real(fileURLToPath(given));
  } catch {
    return undefined;
  }
}

/** The innermost of `roots` that holds `file`. */
export function rootOf(roots: readonly string[], file: string): string | undefined {
  const holds = (root: string): boolean => {
    const path = relative(root, file);
    return path.split(sep)[0] !== '..' && !isAbsolute(path);
  };
  return roots.filter(holds).sort((a, b) => b.length - a.length)[0];
}
