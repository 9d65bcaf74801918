import { plain, visible } from '../../shared/text.ts';

const CODES = { bold: 1, dim: 2, italic: 3, underline: 4, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 };
const BAR = 20;

export type Colour = keyof typeof CODES;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}

/** Makes `text` safe for a terminal, and colours it if `stream` is one and `NO_COLOR` is not set. */
export function inColours(
  colours: readonly Colour[],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  const safe = plain(text);
  const codes = colours.map((colour) => CODES[colour]).join(';');
  return hasColour(stream) && safe && codes ? `\x1b[${codes}m${safe}\x1b[0m` : safe;
}

export function paint(colour: Colour, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return inColours([colour], text, stream);
}

/** A message of the user's, as a session shows it. */
export function userLine(text: string): string {
  return `\n${paint('cyan', '>')} ${paint('bold', text.trim().replaceAll('\n', '\n  '))}`;
}

export function withBar(text: string, percent: number | undefined): string {
  if (percent === undefined) return text;
  return `[${'#'.repeat(Math.floor((percent * BAR) / 100)).padEnd(BAR, '.')}] ${percent}% ${text}`;
}

const DIFF_COLOURS = new Map<string | undefined, Colour>([
  ['+', 'green'],
  ['-', 'red'],
  ['@', 'cyan'],
]);

export function paintDiff(diff: string, stream: NodeJS.WriteStream = process.stdout): string {
  return visible(diff)
    .trimEnd()
    .split('\n')
    .map((line) => paint(DIFF_COLOURS.get(line[0]) ?? 'dim', line, stream))
    .join('\n');
}
