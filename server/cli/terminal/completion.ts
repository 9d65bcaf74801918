import { plain } from '../../../shared/text.ts';
import { paint } from '../style.ts';
import type { Screen } from './screen.ts';

export interface Sources {
  files(query: string): Promise<string[]>;
  /** The words that may follow `before` in a slash command; its own name when `before` is empty. */
  words(before: string): Promise<string[]>;
}

const MOST_LISTED = 12;

function commonStart([first = '', ...others]: readonly string[]): string {
  let length = first.length;
  for (const other of others) while (!other.startsWith(first.slice(0, length))) length--;
  return first.slice(0, length);
}

async function candidates(before: string, word: string, sources: Sources): Promise<string[]> {
  if (word.startsWith('@')) {
    const paths = await sources.files(word.slice(1).replace(/^"/, ''));
    return paths.map((path) => (/\s/.test(path) ? `@"${path}"` : `@${path}`));
  }
  if (!`${before}${word}`.startsWith('/')) return [];
  return (await sources.words(before.trim())).filter((known) => known.startsWith(word));
}

/** Tab: completes the word before the cursor as far as the candidates agree, and otherwise lists them. */
export async function complete(screen: Screen, sources: Sources): Promise<void> {
  const { line, cursor } = screen;
  const start = line.slice(0, cursor).search(/(?<!\S)(?:@"[^"]*|\S*)$/);
  const word = line.slice(start, cursor);
  const all = (await candidates(line.slice(0, start), word, sources)).map(plain);
  if (all.length === 0 || screen.line !== line) return;
  const begun = all.filter((candidate) => candidate.startsWith(word));
  const found = begun.length > 0 ? begun : all;
  const text = found.length === 1 ? `${found[0]} ` : commonStart(begun);
  if (found.length === 1 || text.length > word.length) {
    screen.setLine(line.slice(0, start) + text + line.slice(cursor), start + text.length);
    return;
  }
  // Of the paths that go on from here, only the next folder is listed.
  const next = (entry: string): string =>
    entry.startsWith(word) ? entry.slice(0, entry.indexOf('/', word.length) + 1 || undefined) : entry;
  const entries = [...new Set(all.map(next))];
  const more = entries.length > MOST_LISTED ? ['… type more to narrow these'] : [];
  screen.print(paint('dim', [...entries.slice(0, MOST_LISTED), ...more].map((entry) => `  ${entry}`).join('\n')));
}
