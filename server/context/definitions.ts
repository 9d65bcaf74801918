import type { Run } from '../base/run.ts';
import { isSource } from '../code/grammars.ts';
import { type Match, searchText } from '../workspace/discovery/search.ts';
import { linesOf } from '../workspace/show.ts';
import type { Place } from './mentions.ts';

const MOST_NAMES = 12;
const MOST_MATCHES = 40;
const MOST_SEARCHES = 8;
const SEARCH_MS = 3000;

/** A regex for a line that defines one of `names`, which are word characters only. JavaScript and ripgrep read it alike. */
function definitionOf(names: readonly string[]): string {
  const name = `(?:${names.slice(0, MOST_NAMES).join('|')})`;
  return [
    `\\b(?:function\\*?|def|class|fn|fun|func(?: \\([^)]{1,80}\\))?|struct|enum|interface|trait|type) ${name}\\b`,
    `^(?:export |pub )?(?:const |let |var |static |(?:module\\.)?exports\\.)?${name} ?(?::[^=]{1,80})?=[^=]`,
    `^[\\w\\s<>,*\\[\\]]{0,80}\\b${name}\\([^;()]{0,200}\\)[\\w\\s:<>,|\\[\\]]{0,80}\\{`,
  ].join('|');
}

/** A hint must not hold up the first prompt, so a slow search finds nothing. */
async function quickSearch(run: Run, query: string, ms: number): Promise<Match[]> {
  const deadline = AbortSignal.timeout(ms);
  const options = { max: MOST_MATCHES, editor: run.editor, signal: AbortSignal.any([run.signal, deadline]) };
  const { matches } = await searchText(run.root, query, options).catch((error) => {
    if (deadline.aborted && !run.signal.aborted) return { matches: [] };
    throw error;
  });
  return matches;
}

function oneEach(matches: readonly Match[]): Place[] {
  return matches.filter(({ path }, i) => path !== matches[i - 1]?.path).map(({ path, line }) => ({ path, from: line }));
}

/** Where source files define `names`: at most one place a file. */
export async function findDefinitions(run: Run, names: readonly string[]): Promise<Place[]> {
  const matches = names.length > 0 ? await quickSearch(run, definitionOf(names), SEARCH_MS) : [];
  return oneEach(matches.filter(({ path, text }) => isSource(path) && !/\b(?:require|import)\(/.test(text)));
}

/** The source files with those of `words` that are in at most `most` files. One with more of them comes first. */
export async function findRareWords(run: Run, words: readonly string[], most: number): Promise<Place[]> {
  const wanted = words.filter((word) => /^\w+$/.test(word)).slice(0, MOST_SEARCHES);
  const places: Place[] = [];
  for (const word of wanted) {
    const matches = await quickSearch(run, `\\b${word}\\b`, Math.floor(SEARCH_MS / wanted.length));
    const found = oneEach(matches);
    if (matches.length < MOST_MATCHES && found.length <= most)
      places.push(...found.filter(({ path }) => isSource(path)));
  }
  const hits = ({ path }: Place): number => places.filter((other) => other.path === path).length;
  return places.toSorted((a, b) => hits(b) - hits(a));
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
