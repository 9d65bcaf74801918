import { posix } from 'node:path';
import type { Seen } from '../../../shared/events.ts';
import { fenced } from '../../../shared/text.ts';
import { fitting } from '../../base/shares.ts';
import { indentOf } from '../../code/indentation.ts';
import { type CodeSymbol, lineFinder } from '../../code/symbols.ts';
import type { TextFile } from '../../project/files/text-file.ts';
import type { Suspect } from '../locate/suspects.ts';

export interface Section {
  text: string;
  shown: Seen[];
}

// In characters.
const LONGEST_DESCRIPTION = 300;
/** A model copies the docstring that it sees, which costs more than reading it. */
const SHORT_DOCSTRING = 120;
const LEAST_ROOM = 300;
const LEAST_SHARE = 1400;
/** How much more than its fair share a function may take to be shown whole. */
const FAVOUR = 1.5;
const HEADING = 60;

interface Row {
  line: number;
  text: string;
}

/** The function's lines, with a long description cut to its first paragraph. */
function rowsOf({ file, symbol }: Suspect): Row[] {
  const lineOf = lineFinder(file.text);
  const from = symbol.start - symbol.lead <= LONGEST_DESCRIPTION ? lineOf(symbol.lead) : symbol.from;
  const rows = file.text
    .split('\n')
    .slice(from - 1, symbol.to)
    .map((text, i) => ({ line: from + i, text }));
  const { docstring } = symbol;
  if (!docstring || docstring.end - docstring.start <= SHORT_DOCSTRING) return rows;
  const [first, last] = [lineOf(docstring.start) - from, lineOf(docstring.end) - from];
  const blank = rows.findIndex(({ text }, i) => i > first && i < last && !text.trim());
  const paragraph = rows.slice(first, blank < 0 ? last : blank).map(({ text }) => text);
  const kept = first + Math.max(1, fitting(paragraph, LONGEST_DESCRIPTION).length);
  const closing = {
    line: from + last,
    text: indentOf(rows[first]?.text ?? '') + file.text.slice(docstring.end - 3, docstring.end),
  };
  return kept >= last ? rows : [...rows.slice(0, kept), closing, ...rows.slice(last + 1)];
}

/** Of a function that is too long, its first line and the stretch that holds the most suspect lines. */
function stretchOf(rows: readonly Row[], { lines, symbol }: Suspect, room: number): Row[] {
  const top = Math.max(0, ...lines.values()) || 1;
  // Raised to a power, so that one line which only the failing test runs outweighs many that all tests do.
  const weight = ({ line }: Row): number => ((lines.get(line) ?? 0) / top) ** 4;
  const stretches = rows.map((_, at) => {
    const stretch = rows.slice(
      at,
      at +
        Math.max(
          1,
          fitting(
            rows.slice(at).map(({ text }) => text),
            room,
          ).length,
        ),
    );
    const middle = (stretch.length - 1) / 2;
    const centred = (row: Row, i: number): number => weight(row) * (1 - (0.3 * Math.abs(i - middle)) / (middle || 1));
    return { stretch, weight: stretch.reduce((sum, row, i) => sum + centred(row, i), 0) };
  });
  const { stretch = [] } = stretches.sort((a, b) => b.weight - a.weight)[0] ?? {};
  const head = rows.find(({ line, text }) => line >= symbol.from && text.includes(symbol.short));
  const gap = ({ line, text }: Row): Row => ({ line, text: `${indentOf(text)}...` });
  const [start, end] = [stretch[0], stretch.at(-1)];
  if (!start || !end) return [];
  return [
    ...(head && head.line < start.line ? [head, gap(start)] : []),
    ...stretch.map(({ line, text }) => ({ line, text: text.slice(0, room) })),
    ...(end.line < symbol.to ? [gap(end)] : []),
  ];
}

const sizeOf = (rows: readonly Row[]): number => rows.reduce((sum, { text }) => sum + text.length + 1, 0);

/** One function as the model reads it: whole, if that fits in `room` characters. */
function showFunction(suspect: Suspect, room: number): Section & { whole: boolean } {
  const { file, symbol } = suspect;
  const all = rowsOf(suspect);
  const whole = sizeOf(all) <= room - HEADING;
  const rows = whole ? all : stretchOf(all, suspect, room - HEADING * 3);
  const shown: Seen[] = [];
  for (const { line } of rows) {
    const lines = shown.at(-1)?.lines;
    if (lines && line - lines[1] <= 1) lines[1] = line;
    else shown.push({ path: file.path, kind: 'file', hash: file.hash, lines: [line, line] });
  }
  const name = symbol.parent ? `${symbol.qualified}, ` : '';
  const heading = `${file.path} (${name}${whole ? '' : 'part of '}lines ${symbol.from}-${symbol.to})`;
  const code = fenced(rows.map(({ text }) => text).join('\n'), posix.extname(file.path).slice(1));
  return { text: `${heading}\n${code}`, shown, whole };
}

/** Those of `suspects` that fit, best first, within `budget` characters. */
export function showSuspects(suspects: readonly Suspect[], budget: number): (Section & { suspect: Suspect })[] {
  const sections: (Section & { suspect: Suspect })[] = [];
  let room = budget;
  for (const suspect of suspects) {
    if (room < LEAST_ROOM) break;
    const { file, symbol } = suspect;
    const overlaps = ({ suspect: other }: (typeof sections)[number]): boolean =>
      other.file.path === file.path && other.symbol.start < symbol.end && symbol.start < other.symbol.end;
    if (sections.some(overlaps)) continue;
    // Among close rivals, one long function must not take all the room.
    // Coverage aims a short stretch well, so there a runner-up does not inherit the room that better ones left.
    const [pool, rivals] = suspect.covered ? [budget, suspects] : [room, suspects.slice(suspects.indexOf(suspect))];
    const odds = suspect.score ** 3 / rivals.reduce((sum, { score }) => sum + score ** 3, 0);
    const share = Math.max(LEAST_SHARE, pool * FAVOUR * odds);
    const section = showFunction(suspect, Math.min(room, share));
    sections.push({ ...section, suspect });
    room -= section.text.length + 2;
  }
  return sections;
}

/** What a long file defines, for when nothing says which part of it matters. */
export function showOutline({ path, text }: TextFile, symbols: readonly CodeSymbol[], budget: number): Section {
  const listed = symbols.filter(({ parent }) => parent?.kind !== 'function');
  const names = listed.map(({ qualified, from, to }) => `${qualified} ${from}-${to}`);
  const kept = fitting(names, budget - path.length - HEADING, ', ');
  const more = kept.length < names.length ? ` and ${names.length - kept.length} more` : '';
  return { text: `${path} has ${text.split('\n').length - 1} lines. It defines: ${kept.join(', ')}${more}`, shown: [] };
}
