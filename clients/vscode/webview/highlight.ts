import hljs from 'highlight.js/lib/common';

/** A reply is highlighted again with each piece that streams in, so a longer text stays plain. */
const MAX_LENGTH = 20_000;

/** HTML of `span`s around escaped text. Undefined for a language that is not known; nothing is guessed. */
export function highlighted(code: string, language: string): string | undefined {
  if (code.length > MAX_LENGTH || !hljs.getLanguage(language)) return undefined;
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}

/** highlight.js knows most languages by their extension. */
export function languageOf(path = ''): string {
  return /[^./]*$/.exec(path)?.[0] ?? '';
}
