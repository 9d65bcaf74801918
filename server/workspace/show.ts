import { posix } from 'node:path';
import type { Seen } from '../../shared/events.ts';
import { fenced } from '../../shared/text.ts';
import type { TextFile } from './text-file.ts';

export interface Shown {
  text: string;
  shown: Seen;
  /** The budget left out some of what was asked for. */
  clipped: boolean;
}

/** The heading, the fences and the note on the rest, paths aside. */
const FRAME = 90;
const LEAST_TEXT = 80;

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** How a file is put before the model. It has no line numbers, since small models copy them into their edits. */
export function showFile(file: TextFile, o: { budget: number; from?: number; to?: number }): Shown {
  const { path, hash } = file;
  const whole: Seen = { path, kind: 'file', hash };
  const lines = linesOf(file.text);
  if (lines.length === 0) return { text: `${path} is empty.`, shown: whole, clipped: false };

  const from = Math.min(Math.max(o.from ?? 1, 1), lines.length);
  const to = Math.min(Math.max(o.to ?? lines.length, from), lines.length);
  const language = /^\.(\w{1,10})$/.exec(posix.extname(path))?.[1];
  const render = (body: string, last: number): string =>
    `${path} (lines ${from}-${last} of ${lines.length})\n${fenced(body, language)}`;

  const wanted = lines.slice(from - 1, to).join('\n');
  const isWhole = from === 1 && to === lines.length;
  const text = isWhole ? `${path}\n${fenced(wanted, language)}` : render(wanted, to);
  const room = Math.max(o.budget - FRAME - 2 * path.length, LEAST_TEXT);
  if (text.length <= o.budget || wanted.length <= room) {
    return { text, shown: isWhole ? whole : { ...whole, lines: [from, to] }, clipped: false };
  }

  const lineEnd = wanted.lastIndexOf('\n', room);
  const body = lineEnd < 0 ? `${wanted.slice(0, room).replace(/[\ud800-\udbff]$/, '')}…` : wanted.slice(0, lineEnd);
  const last = from + body.split('\n').length - 1;
  const cut = lineEnd < 0 ? ` Line ${from} is too long; search it.` : '';
  const rest = last < to ? ` For the rest read ${path}:${last + 1}-${to}` : '';
  return {
    text: `${render(body, last)}\nClipped.${cut}${rest}`,
    shown: { ...whole, lines: [from, last] },
    clipped: true,
  };
}
