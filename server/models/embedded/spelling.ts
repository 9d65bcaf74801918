import type { LlamaModel } from './library.ts';

const ORDINARY_TOKEN = 1;

/** A byte-level vocabulary writes a printable byte as itself, and the others as the characters from U+0100 on. */
const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const UNPRINTABLE = ALL_BYTES.filter((byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173);
const bytesOf = (token: string): number[] =>
  [...token].map((character) => UNPRINTABLE[character.charCodeAt(0) - 256] ?? character.charCodeAt(0));

/**
 * Turns a reply's tokens into text, one at a time. A character that spans tokens comes with the last of them.
 * `before` is what the reply continues, which decides whether its first token begins with a space.
 */
export function speller(model: LlamaModel, before: readonly number[]): (token: number) => string {
  const { model: kind, tokens, token_type: types } = model.fileInfo.metadata.tokenizer?.ggml ?? {};
  // For these llama.cpp tidies spaces as in prose, which makes `a!= b` and `from. import` of code.
  if (kind === 'gpt2' && tokens) {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return (token) => {
      const written = tokens[token] ?? '';
      const bytes = Buffer.from(
        (types?.[token] ?? ORDINARY_TOKEN) === ORDINARY_TOKEN ? bytesOf(written) : [...Buffer.from(written)],
      );
      return decoder.decode(bytes, { stream: true });
    };
  }
  let recent = before.slice(-3);
  const open: number[] = [];
  return (token) => {
    open.push(token);
    const text = model.detokenize(open, true, recent);
    if (text.endsWith('\ufffd') && open.length < 4) return '';
    recent = [...recent, ...open.splice(0)].slice(-3);
    return text;
  };
}
