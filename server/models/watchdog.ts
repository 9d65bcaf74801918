/** Each stride checks a tail of `WINDOW` strides, so short loops are seen early and the cost stays linear. */
const STRIDES = [128, 512, 2048] as const;
const WINDOW = 16;
const LONGEST = 2048 * WINDOW;

const LITERALS = /\b(?:null|nil|none|nan|true|false|0x[\da-f]+|\d+[a-z]{1,2})\b/gi;

/** Whether `unit` has only literals and punctuation. It may begin in mid-word, so it is first turned to a gap. */
function isData(unit: string): boolean {
  const gap = Math.max(unit.search(/[\s,\\]/), 0);
  const turned = unit.slice(gap) + unit.slice(0, gap);
  return !/\p{L}/u.test(turned.replace(/\\[nrt]/g, ' ').replace(LITERALS, ''));
}

/** How many characters of `unit`, over and over, make a loop. */
function limitFor(unit: string, code: boolean): number {
  if (unit.length === 1 || !unit.replaceAll('\\n', '').trim()) return 1000;
  if (isData(unit)) return /[\n\]}]|\\n/.test(unit) ? 24_000 : 6000;
  const long = unit.length >= 200;
  return code ? Math.max(1500, unit.length * (long ? 6 : 16)) : Math.max(500, unit.length * (long ? 4 : 6));
}

/** Each ending of `text` that is one unit at least three times over, at its full length. */
function* repeatedEndings(text: string): Generator<{ period: number; length: number }> {
  const last = text.length - 1;
  // The Knuth-Morris-Pratt failure function of the reversed text.
  const border = new Int32Array(text.length);
  for (let length = 1; length <= text.length; length++) {
    const before = border[length - 1] ?? 0;
    const next = text.charCodeAt(last - length);
    let matched = before;
    while (matched > 0 && next !== text.charCodeAt(last - matched)) matched = border[matched - 1] ?? 0;
    if (next === text.charCodeAt(last - matched)) matched++;
    border[length] = matched;
    const period = length - before;
    if (matched !== before + 1 && length >= 3 * period) yield { period, length };
  }
}

/** Watches one stream of text for a model that repeats itself. */
export class Watchdog {
  private tail = '';
  private length = 0;
  /** The start of the line being written, and the backticks that opened the code block that it is in. */
  private line = '';
  private fence = '';

  /** `code` may repeat more than prose. A repetition that is in one of the `sources` is a copy, not a loop. */
  constructor(
    private code: boolean,
    private readonly sources: readonly string[] = [],
  ) {}

  /** Whether the text so far has degenerated. */
  push(delta: string): boolean {
    for (let at = 0; at < delta.length; ) {
      const part = delta.slice(at, at + STRIDES[0] - (this.length % STRIDES[0]));
      at += part.length;
      this.length += part.length;
      this.tail += part;
      this.followFences(part);
      const stride = STRIDES.findLast((size) => this.length % size === 0);
      if (stride && this.loops(this.tail.slice(-stride * WINDOW))) return true;
      if (this.tail.length > 2 * LONGEST) this.tail = this.tail.slice(-LONGEST);
    }
    return false;
  }

  private followFences(part: string): void {
    const lines = (this.line + part).split('\n');
    this.line = lines.pop()?.slice(0, STRIDES[0]) ?? '';
    for (const line of lines) {
      if (!this.fence) this.fence = /(`{3,})[^`]*$/.exec(line)?.[1] ?? '';
      else if (/^`+$/.test(line.trim()) && line.includes(this.fence)) this.fence = '';
    }
  }

  private loops(text: string): boolean {
    // A call written as text.
    this.code ||= /\{\s*"|<function|<tool_call/.test(text);
    for (const { period, length } of repeatedEndings(text)) {
      const unit = text.slice(-period);
      if (length < limitFor(unit, this.code || this.fence !== '' || unit.includes('```'))) continue;
      const run = text.slice(-length);
      const copies = [run, run.replaceAll('\\n', '\n').replaceAll('\\"', '"').slice(1, -1)];
      if (!this.sources.some((source) => copies.some((copy) => source.includes(copy)))) return true;
    }
    return false;
  }
}
