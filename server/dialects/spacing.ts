const QUOTED_OR_SPACES = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|(?<=\S) +/g;
const LONGEST_LINE = 500;

/** A line without its spaces, except its indentation and those in strings. */
function squeezed(line: string): string {
  if (line.length > LONGEST_LINE) return line;
  return line.replace(QUOTED_OR_SPACES, (match) => (match.startsWith(' ') ? ' ' : match)).trimEnd();
}

/** A model that copies a file also respaces lines that it did not mean to change. Those get their old text back. */
export function keepSpacing(before: string, after: string): string {
  const lines = before.split('\n');
  const [exact, old] = [new Set(lines), new Map(lines.map((line) => [squeezed(line), line]))];
  return after
    .split('\n')
    .map((line) => (exact.has(line) ? line : (old.get(squeezed(line)) ?? line)))
    .join('\n');
}
