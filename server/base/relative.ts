import { isAbsolute, relative, sep } from 'node:path';

/** The names that lead from `root` to `absolute`, or undefined if it lies outside. */
export function namesWithin(root: string, absolute: string): string[] | undefined {
  const path = relative(root, absolute);
  const names = path.split(sep).filter(Boolean);
  return names[0] === '..' || isAbsolute(path) ? undefined : names;
}

/** `absolute` as a workspace path, or undefined if it lies outside. */
export function relativeTo(root: string, absolute: string): string | undefined {
  const names = namesWithin(root, absolute);
  return names && (names.join('/') || '.');
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) folders.push(path.slice(0, end));
  return folders;
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/', path.length - 2) + 1);
}

/** A name without its extensions: `calc` for `src/calc.test.js`. */
export function stemOf(path: string): string {
  const name = nameOf(path);
  const dot = name.indexOf('.', 1);
  return dot < 0 ? name : name.slice(0, dot);
}
