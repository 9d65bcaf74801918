import { isUtf8 } from 'node:buffer';

export interface Encoding {
  name: 'utf8' | 'latin1' | 'utf16le' | 'utf16be';
  bom: boolean;
}

export interface Decoded {
  /** Without the BOM, and with the file's own line endings. */
  raw: string;
  encoding: Encoding;
}

export const UTF8: Encoding = { name: 'utf8', bom: false };

const BOM = '\ufeff';
// biome-ignore lint/suspicious/noControlCharactersInRegex: these tell binary data from text
const NOT_TEXT = /[\x01-\x06\x0e-\x19\x1c-\x1f]/g;

function guess(bytes: Buffer): Encoding['name'] {
  if (bytes.length >= 2 && bytes.length % 2 === 0) {
    if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
    if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf16be';
    // Without a BOM, UTF-16 shows as text in every other byte.
    const head = bytes.toString('latin1', 0, 64);
    if (/^(?:[\t\n\r -~]\0){4,}$/.test(head)) return 'utf16le';
    if (/^(?:\0[\t\n\r -~]){4,}$/.test(head)) return 'utf16be';
  }
  // Latin-1 gives every byte back, so other legacy encodings survive as well.
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

/** The one way from a file's bytes to text. Undefined for binary data. `encode` gives the same bytes back. */
export function decode(bytes: Buffer): Decoded | undefined {
  const name = guess(bytes);
  const text = name === 'utf16be' ? Buffer.from(bytes).swap16().toString('utf16le') : bytes.toString(name);
  if (text.includes('\0')) return undefined;
  if (name === 'latin1' && (text.match(NOT_TEXT)?.length ?? 0) > text.length / 50) return undefined;
  return { raw: withoutBom(text), encoding: { name, bom: text.startsWith(BOM) } };
}

export function encode(raw: string, { name, bom }: Encoding): Buffer {
  const text = bom ? BOM + raw : raw;
  return name === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, name);
}

/** The first character of `text` that a text file in this encoding cannot hold. */
export function unencodable(text: string, { name }: Encoding): string | undefined {
  return text.match(name === 'latin1' ? /[\0\u0100-\u{10ffff}]/u : /[\0\p{Surrogate}]/u)?.[0];
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}
