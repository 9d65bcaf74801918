import { convertIndent, filledLines, indentOf, indentUnit } from './indentation.ts';
import type { Span } from './outline.ts';

const WORD = /[\p{L}\p{N}_$]/u;

/** Every place of `part` in `text`, overlapping ones too. */
export function offsetsOf(text: string, part: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) offsets.push(at);
  return offsets;
}

/** `text` with only the spaces that part words, no blank lines and plain quotes; and where each character was. */
function squash(text: string): { text: string; origins: number[] } {
  const pieces: string[] = [];
  const origins: number[] = [];
  let end = 0;
  for (const { 0: token, index } of text.matchAll(/\S+/g)) {
    const gap = text.slice(end, index).includes('\n')
      ? '\n'
      : WORD.test(text[end - 1] ?? '') && WORD.test(token[0] ?? '')
        ? ' '
        : '';
    if (end > 0 && gap) {
      pieces.push(gap);
      origins.push(end);
    }
    pieces.push(token.replace(/[‘’]/g, "'").replace(/[“”]/g, '"'));
    for (let i = 0; i < token.length; i++) origins.push(index + i);
    end = index + token.length;
  }
  return { text: pieces.join(''), origins };
}

function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

/** The places that differ from `old` only in spacing or the shape of quotes. */
export function looseMatches(text: string, old: string): Span[] {
  const [file, wanted] = [squash(text), squash(old).text];
  if (wanted === '') return [];
  const splitsWord = (at: number): boolean => WORD.test(file.text[at - 1] ?? '') && WORD.test(file.text[at] ?? '');
  const wholeLine = /^\n*(?:\t| {2})/.test(old);
  return offsetsOf(file.text, wanted)
    .filter((at) => !splitsWord(at) && !splitsWord(at + wanted.length))
    .filter((at) => !wholeLine || at === 0 || file.text[at - 1] === '\n')
    .map((at) => ({ start: file.origins[at] ?? 0, end: (file.origins[at + wanted.length - 1] ?? 0) + 1 }));
}

/** `text` with the loose match of `old` at `span` replaced, in the file's own indentation. */
export function replaceLoosely(text: string, { start, end }: Span, old: string, replacement: string): string {
  const from = lineStart(text, start);
  const startsLine = text.slice(from, start).trim() === '';
  const restOfLine = /^[ \t]*(?:\n|$)/.exec(text.slice(end))?.[0];
  if (replacement.trim() === '') {
    const wholeLines = startsLine && restOfLine !== undefined;
    return wholeLines
      ? text.slice(0, from) + text.slice(end + restOfLine.length)
      : text.slice(0, start) + text.slice(end);
  }

  // Each line of `old` shows what the model's indentation means in the file. The first may lack its own.
  const [oldLines, realLines] = [filledLines(old), filledLines(text.slice(from, end))];
  const [given, real] = [oldLines.map(indentOf), realLines.map(indentOf)];
  const meaning = new Map(given.map((indent, i) => [indent, real[i] ?? '']));
  const unit = indentUnit(text) ?? (real.join('').includes('\t') ? '\t' : undefined);
  const givenUnit = indentUnit(replacement) ?? indentUnit(old) ?? unit ?? '    ';
  const convert = (indent: string): string => {
    if (unit === '\t' && indent.includes('\t') && !given.join('').includes('\t')) return indent;
    const distance = (known: string): number => Math.abs(known.length - indent.length);
    const [base = ''] = [...meaning.keys()].sort((a, b) => distance(a) - distance(b));
    return convertIndent(indent, { base, unit: givenUnit }, { base: meaning.get(base) ?? '', unit: unit ?? givenUnit });
  };

  // The span leaves out the blank lines around `old`, so the same number goes from around the replacement.
  const blankLines = (part: string): number => part.split('\n').length - 1;
  const [above, below] = [old.slice(0, old.length - old.trimStart().length), old.slice(old.trimEnd().length)].map(
    blankLines,
  );
  const lines = replacement.split('\n');
  for (let i = 0; i < (above ?? 0) && !lines[0]?.trim(); i++) lines.shift();
  for (let i = 0; i < (below ?? 0) && !lines.at(-1)?.trim(); i++) lines.pop();
  const fitted = lines.map((line, i) => {
    if (!line.trim()) return '';
    const indent = indentOf(line);
    if (i === 0 && !startsLine) return line.trimStart();
    // A line that is only context keeps its own bytes.
    const context = i === 0 ? (line === oldLines[0] ? 0 : -1) : oldLines.indexOf(line, 1);
    if (context >= 0) return realLines[context];
    return (i === 0 && indent === given[0] ? real[0] : convert(indent)) + line.slice(indent.length);
  });
  return text.slice(0, startsLine ? from : start) + fitted.join('\n') + text.slice(end);
}
