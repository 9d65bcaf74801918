import { filledLines } from './indentation.ts';

/** As `cat -n`, grep, editors and other agents' tools print them. */
const PREFIX = /^[ \t]{0,8}L?(\d{1,6})(?:\t| {0,2}[|│→]|:(?!\d))/;

export interface Unnumbered {
  text: string;
  /** The number that the first line had. */
  first: number;
}

/** `text` without its line numbers. Undefined unless most lines have one, and they count up. */
export function withoutLineNumbers(text: string): Unnumbered | undefined {
  const lines = text.split('\n');
  const prefixes = lines.map((line) => PREFIX.exec(line));
  const found = prefixes.filter((prefix) => prefix !== null);
  const numbers = found.map((prefix) => Number(prefix[1]));
  const first = numbers[0];
  const steps = numbers.slice(1).map((number, i) => number - (numbers[i] ?? 0));
  const counting = steps.every((step) => step >= 0) && steps.filter((step) => step <= 2).length >= steps.length / 2;
  if (first === undefined || !counting || found.length < filledLines(text).length / 2) return undefined;
  const padded = found.every(({ 0: prefix, input }) => !/[\t→]$/.test(prefix) && (input[prefix.length] ?? ' ') === ' ');
  const bare = lines.map((line, i) => (prefixes[i] ? line.slice(prefixes[i][0].length + Number(padded)) : line));
  return { text: bare.join('\n'), first };
}

/** The file's own rows look like numbered lines, so such rows are data. */
export function hasNumberedRows(text: string): boolean {
  const lines = filledLines(text);
  return lines.filter((line) => PREFIX.test(line)).length >= Math.max(1, lines.length / 3);
}

export function sharesLine(a: string, b: string): boolean {
  const lines = new Set(b.split('\n').map((line) => line.trim()));
  return a.split('\n').some((line) => line.trim() && lines.has(line.trim()));
}
