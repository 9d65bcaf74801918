import { isSecret } from '../secrets.ts';

const ANYWHERE = [
  ...['.git', '.hg', '.svn', '.jj'],
  ...['node_modules', 'bower_components', '.yarn', '.pnpm-store', 'Pods', '.terraform'],
  ...['.venv', 'venv', 'site-packages', '__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.tox', '.nox'],
  ...['.next', '.nuxt', '.svelte-kit', '.turbo', '.parcel-cache', '.cache', '.nyc_output', '.gradle', '.dart_tool'],
];
/** Under a `src` folder these are ordinary names, as in `src/main/java/org/acme/build`. */
const OUTSIDE_SOURCE = ['dist', 'build', '_build', 'out', 'target', 'coverage', 'htmlcov', 'vendor'];

const anyOf = (names: string[]): RegExp => new RegExp(`(?:^|/)(?:${names.join('|').replaceAll('.', '\\.')})/`);
const IN_ANYWHERE = anyOf(ANYWHERE);
const IN_OUTPUT = anyOf(OUTSIDE_SOURCE);

/** Spares ripgrep the big folders. `isExcluded` has the last word. */
export const PRUNING_GLOBS = [...ANYWHERE.map((name) => `!${name}/`), ...OUTSIDE_SOURCE.map((name) => `!/${name}/`)];

/** Whether discovery leaves `path` out, whatever the .gitignore files say. A folder's path ends in `/`. */
export function isExcluded(path: string): boolean {
  if (IN_ANYWHERE.test(path) || path === '.git' || path.endsWith('/.git')) return true;
  const output = IN_OUTPUT.exec(path);
  if (output && !`/${path.slice(0, output.index)}/`.includes('/src/')) return true;
  // A folder is secret when any file in it would be.
  return isSecret(path.endsWith('/') ? `${path}file` : path);
}
