import { convertIndent, filledLines, indentOf, indentUnit } from './indentation.ts';

/** The first and last line of a stretch, from 1. */
export type Lines = readonly [number, number];

/** A line that stands for code left out, and so is none. */
const GAP = /^(?:(?:#|\/\/) ?)?(?:\.\.\.|…).*$/;
const COMMENT_LINE = /^(?:#(?![[!]|include|define)|\/\/|\/\*|\* |\*\/)/;
const TRAILING_COMMENT = /\s+(?:#|\/\/) [^'"`]*$/;

function bare(line: string): string {
  return line.trim().replace(TRAILING_COMMENT, '');
}

function isCode(line: string): boolean {
  return line !== '' && !GAP.test(line) && !COMMENT_LINE.test(line);
}

/** A block's lines of code, as they compare: without indentation, comments and gaps. */
export function codeLines(block: string): string[] {
  return block.split('\n').map(bare).filter(isCode);
}

/** Whether `block` only repeats a stretch of `text`, perhaps with remarks. */
export function quotes(text: string, block: string): boolean {
  const wanted = codeLines(block).join('\n');
  return wanted !== '' && codeLines(text).join('\n').includes(wanted);
}

/** Each stretch within `shown` whose code is that of `block`. */
export function findLines(text: string, block: string, shown: readonly Lines[]): Lines[] {
  const wanted = codeLines(block);
  const rows = text
    .split('\n')
    .map((line, index) => ({ code: bare(line), line: index + 1 }))
    .filter(({ code, line }) => isCode(code) && shown.some(([from, to]) => from <= line && line <= to));
  return rows.flatMap(({ line }, at): Lines[] => {
    const matches = wanted.length > 0 && wanted.every((code, i) => rows[at + i]?.code === code);
    return matches ? [[line, rows[at + wanted.length - 1]?.line ?? line]] : [];
  });
}

/** `text` with `block` in place of those lines, indented as they were. */
export function replaceLines(text: string, [from, to]: Lines, block: string): string {
  const lines = text.split('\n');
  const given = block.trimEnd().replace(/^(?:[ \t]*\n)+/, '');
  const own = indentUnit(text) ?? '  ';
  const unit = indentUnit(given) ?? own;
  // Steps of another width within one language's habits are continuation lines, not another style.
  const same = (unit === '\t') === (own === '\t') && unit.length >= own.length && indentUnit(text) !== '  ';
  const source = { base: indentOf(given), unit: same ? own : unit };
  const target = { base: indentOf(lines[from - 1] ?? ''), unit: own };
  const fitted = given
    .split('\n')
    .filter((line) => !GAP.test(line.trim()))
    .map((line) => (line.trim() ? convertIndent(indentOf(line), source, target) + line.trimStart() : ''));
  return lines.toSpliced(from - 1, to - from + 1, ...(given ? fitted : [])).join('\n');
}

/** Where a block belongs that changes the middle of a stretch: its first and last lines each stand once in `shown`. */
export function anchoredLines(text: string, block: string, shown: readonly Lines[]): Lines | undefined {
  const code = codeLines(block);
  const inner = filledLines(block).slice(1, -1);
  if (code.length < 3 || inner.some((line) => GAP.test(line.trim()))) return undefined;
  const [first, second] = findLines(text, code[0] ?? '', shown);
  if (!first || second) return undefined;
  const lines = text.split('\n');
  const shared = ([, to]: Lines): number => {
    const old = codeLines(lines.slice(first[0] - 1, to).join('\n'));
    return (2 * old.filter((line) => code.includes(line)).length) / (old.length + code.length);
  };
  const ends = findLines(text, code.at(-1) ?? '', shown).filter(([line]) => line > first[0]);
  const [last] = ends.sort((a, b) => shared(b) - shared(a));
  return last && shared(last) >= 0.6 ? [first[0], last[1]] : undefined;
}

/** The fewest whole lines that occur once in `before`, and what takes their place in `after`. */
export function smallestEdit(before: string, after: string): { old: string; new: string } {
  const [a, b] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (tail < most - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  for (let wider = 1; ; wider *= 2) {
    const old = a.slice(head, a.length - tail).join('');
    if ((old.trim() && before.indexOf(old) === before.lastIndexOf(old)) || head + tail === 0)
      return { old, new: b.slice(head, b.length - tail).join('') };
    [head, tail] = [Math.max(0, head - wider), Math.max(0, tail - wider)];
  }
}
