import type { Run } from '../base/run.ts';
import { searchText } from '../workspace/discovery/search.ts';
import { linesOf } from '../workspace/show.ts';
import type { Place } from './mentions.ts';

const MOST_NAMES = 12;
const SEARCH_MS = 3000;
const SOURCE = /\.(?:[cm]?[jt]sx?|py|rs|go|java|kt|scala|swift|rb|php|cs|[ch]|[ch]pp|cc|lua|sh|dart|exs?|vue|svelte)$/;

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}

/** A regex for a line that defines one of `names`, which are word characters only. JavaScript and ripgrep read it alike. */
function definitionOf(names: readonly string[]): string {
  const name = `(?:${names.slice(0, MOST_NAMES).join('|')})`;
  return [
    `\\b(?:function\\*?|def|class|fn|fun|func(?: \\([^)]{1,80}\\))?|struct|enum|interface|trait|type) ${name}\\b`,
    `^(?:export |pub )?(?:const |let |var |static |(?:module\\.)?exports\\.)?${name} ?(?::[^=]{1,80})?=[^=]`,
    `^[\\w\\s<>,*\\[\\]]{0,80}\\b${name}\\([^;()]{0,200}\\)[\\w\\s:<>,|\\[\\]]{0,80}\\{`,
  ].join('|');
}

/** Where source files define `names`: at most one place a file. */
export async function findDefinitions(run: Run, names: readonly string[]): Promise<Place[]> {
  if (names.length === 0) return [];
  // A hint must not hold up the first prompt.
  const deadline = AbortSignal.timeout(SEARCH_MS);
  const options = { max: 40, editor: run.editor, signal: AbortSignal.any([run.signal, deadline]) };
  const { matches } = await searchText(run.root, definitionOf(names), options).catch((error) => {
    if (deadline.aborted && !run.signal.aborted) return { matches: [] };
    throw error;
  });
  const sources = matches.filter(({ path, text }) => isSource(path) && !/\b(?:require|import)\(/.test(text));
  return sources.filter(({ path }, i) => path !== sources[i - 1]?.path).map(({ path, line }) => ({ path, from: line }));
}

/** The line of `text` that defines one of `symbols` or `words`, or else the first that uses one of `symbols`. */
export function lineAbout(text: string, symbols: readonly string[], words: readonly string[]): number | undefined {
  const lines = linesOf(text);
  const ascii = words.filter((word) => /^\w+$/.test(word));
  const patterns = [
    symbols.length > 0 && new RegExp(definitionOf(symbols)),
    symbols.length > 0 && new RegExp(`\\b(?:${symbols.join('|')})\\b`),
    ascii.length > 0 && new RegExp(definitionOf(ascii), 'i'),
  ];
  for (const pattern of patterns) {
    const index = pattern ? lines.findIndex((line) => pattern.test(line)) : -1;
    if (index >= 0) return index + 1;
  }
  return undefined;
}
