import type { Call, Message } from '../../../shared/events.ts';
import { mapStrings, stringsOf } from '../backend.ts';

const ESCAPED = /\\u00(3c|3e|26)/g;
const RAW = /[<>&]/;

function decode(text: string): string {
  return text.replace(ESCAPED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/**
 * Ollama's templates show earlier calls as JSON with `<`, `>` and `&` escaped, and models copy that. The escapes are
 * undone only when nothing suggests that they are meant: none is in a file or the request, and the call never has
 * the plain characters.
 */
export function undoCopiedEscapes(args: Call['args'], history: readonly Message[]): Call['args'] {
  const { why: _, ...content } = args;
  const texts = stringsOf(content);
  const escaped = texts.filter((text) => decode(text) !== text);
  if (escaped.length === 0 || escaped.some((text) => RAW.test(text))) return args;
  const shown = history.filter(({ role }) => role !== 'assistant').map((message) => message.content);
  if (shown.some((text) => /u00(3c|3e|26)|\bescap/i.test(text))) return args;
  const quotesFile = escaped.some((text) => shown.some((source) => source.includes(decode(text))));
  const sawEscapes = stringsOf(history.map(({ calls }) => calls)).some((text) => RAW.test(text));
  return quotesFile || (sawEscapes && !texts.some((text) => RAW.test(text))) ? mapStrings(args, decode) : args;
}
