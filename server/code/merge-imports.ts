import type { Listing, Outline, Span } from './outline.ts';

/** Puts `text` in place of a span of the file. */
export interface Splice extends Span {
  text: string;
}

export function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\p{L}\p{N}_$]+/gu));
}

/** `text` without those names in its braces that are `bound` already. */
function withoutBound(text: string, bound: ReadonlySet<string>): string {
  return text.replace(/\{([^{}]*)\}/, (braces, list: string) => {
    const names = list.split(',').map((name) => name.trim());
    return names.some((name) => bound.has(name))
      ? `{ ${names.filter((name) => name && !bound.has(name)).join(', ')} }`
      : braces;
  });
}

/** Adds those of `offered` that `code` needs and the file lacks. The rest served the block's examples. */
export function mergeImports(file: Outline, offered: readonly Listing[], code: string): Splice[] {
  const used = wordsOf(code);
  const bound = new Set([...file.imports.flatMap(({ names }) => names), ...file.definitions.map(({ name }) => name)]);
  const splices: Splice[] = [];
  const added: string[] = [];
  for (const { text, names } of offered) {
    const needed =
      names.length === 0 || text.startsWith('using ') || names.some((name) => used.has(name) && !bound.has(name));
    if (!needed || file.imports.some((old) => old.text === text)) continue;
    const words = wordsOf(text);
    const extended = file.imports.find(
      (old) => old.end - old.start === old.text.length && [...wordsOf(old.text)].every((word) => words.has(word)),
    );
    if (extended?.names.length && /[{,]/.test(text)) splices.push({ ...extended, text });
    else added.push(withoutBound(text, bound));
  }
  if (added.length === 0) return splices;
  const last = file.imports.at(-1);
  const at = last?.end ?? file.preamble;
  const lines = added.join('\n');
  return [{ start: at, end: at, text: last ? `\n${lines}` : at > 0 ? `\n\n${lines}` : `${lines}\n\n` }, ...splices];
}
