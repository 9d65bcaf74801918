/** Folded words. */
export type Clause = readonly string[];

const UNSPACED = /[\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7af]/g;
const PLAIN_LETTERS: Readonly<Record<string, string>> = { ł: 'l', đ: 'd', ı: 'i', ß: 'ss', ى: 'ي', ة: 'ه' };

/** Lower case, without accents or apostrophes, since people type with and without them. */
export function fold(text: string): string {
  return (
    text
      // Normalising sorts a run of marks in quadratic time.
      .replace(/(\p{M}{4})\p{M}+/gu, '$1')
      .toLowerCase()
      .normalize('NFD')
      .replace(/[\u0300-\u036f]|[\u064b-\u065f]|\u093c|\ufe0f|['’‘´ʼ]/g, '')
      .normalize('NFC')
      .replace(/[łđıßىة]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
  );
}

/** Folded words. A path or dotted name is one word; in Chinese, Japanese and Korean each character is. */
export function words(text: string): string[] {
  const spaced = fold(text).replace(UNSPACED, ' $& ');
  return spaced.match(/[\p{L}\p{M}\p{N}_]+(?:[./\\][\p{L}\p{M}\p{N}_]+)*/gu) ?? [];
}

/** V8 takes ten times as long to turn a large pattern into bytecode as into machine code. A long first subject skips that. */
export function largePattern(source: string): RegExp {
  const pattern = new RegExp(source);
  pattern.test(' '.repeat(1000));
  return pattern;
}

/** A path, a dotted or snake-case name, or anything with a digit. */
export function isCodeWord(word: string): boolean {
  return /[./\\_\d]/.test(word);
}

export function withoutCodeBlocks(text: string): string {
  return text
    .split('```')
    .filter((_, i) => i % 2 === 0)
    .join('\n');
}

export function sentences(text: string): string[] {
  return text
    .split(/(?<=[.!?;…])\s|(?<=[。！？；؟।])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** A comma-separated list of words and phrases. An entry that ends in `*` is a stem. */
export class Lexicon {
  readonly #list: string;
  #byFirstLetter: Map<string, { parts: string[]; stem: boolean }[]> | undefined;

  constructor(...lists: string[]) {
    this.#list = lists.join(',');
  }

  /** How many words the longest entry at that position covers; 0 if none is there. */
  lengthAt(text: Clause, at: number): number {
    let longest = 0;
    for (const { parts, stem } of this.#entries().get(text[at]?.[0] ?? '') ?? []) {
      const fits = parts.every((part, i) =>
        stem && i === parts.length - 1 ? text[at + i]?.startsWith(part) : text[at + i] === part,
      );
      if (fits) longest = Math.max(longest, parts.length);
    }
    return longest;
  }

  opens(text: Clause): boolean {
    return this.lengthAt(text, 0) > 0;
  }

  occursIn(text: Clause): boolean {
    return text.some((_, at) => this.lengthAt(text, at) > 0);
  }

  /** The words left after every leading entry. */
  skip(text: Clause): string[] {
    let at = 0;
    for (let length = this.lengthAt(text, 0); length > 0; length = this.lengthAt(text, at)) at += length;
    return text.slice(at);
  }

  /** The non-empty stretches between entries. */
  split(text: Clause): string[][] {
    const stretches: string[][] = [];
    let start = 0;
    for (let at = 0; at < text.length; ) {
      const length = this.lengthAt(text, at);
      if (length > 0) {
        stretches.push(text.slice(start, at));
        start = at + length;
      }
      at += length || 1;
    }
    return [...stretches, text.slice(start)].filter((stretch) => stretch.length > 0);
  }

  /** Built at first use, to keep start-up short. */
  #entries(): Map<string, { parts: string[]; stem: boolean }[]> {
    if (this.#byFirstLetter) return this.#byFirstLetter;
    this.#byFirstLetter = new Map();
    for (const entry of this.#list.split(',')) {
      const parts = words(entry);
      const letter = parts[0]?.[0];
      if (!letter) continue;
      const entries = this.#byFirstLetter.get(letter) ?? [];
      entries.push({ parts, stem: entry.trimEnd().endsWith('*') });
      this.#byFirstLetter.set(letter, entries);
    }
    return this.#byFirstLetter;
  }
}
