import { distance } from 'fastest-levenshtein';
import { codeLines } from './place-block.ts';

const COMPARED_WIDTH = 200;

/** The lines of code that a change takes away, and does not merely move or adjust. */
export function droppedLines(before: string, after: string): string[] {
  const [old, now] = [new Set(codeLines(before)), new Set(codeLines(after))];
  const short = (line: string): string => line.slice(0, COMPARED_WIDTH);
  const added = [...now].filter((line) => !old.has(line)).map(short);
  const adjusted = (line: string): boolean =>
    added.some((other) => 2 * distance(line, other) <= Math.max(line.length, other.length));
  return [...old].filter((line) => !now.has(line) && /\p{L}/u.test(line) && !adjusted(short(line)));
}
