export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

export function filledLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim());
}

/** One level of indentation in `text`: its commonest step. Undefined if no line is deeper than the one before. */
export function indentUnit(text: string): string | undefined {
  const steps = new Map<string, number>();
  let previous: string | undefined;
  for (const line of filledLines(text)) {
    const indent = indentOf(line);
    const step = previous !== undefined && indent.startsWith(previous) ? indent.slice(previous.length) : '';
    // A single space is the inside of a block comment.
    if (step !== '' && step !== ' ') steps.set(step, (steps.get(step) ?? 0) + 1);
    previous = indent;
  }
  const [unit] = [...steps].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length)[0] ?? [];
  return unit?.includes('\t') ? '\t' : unit;
}

export interface Style {
  base: string;
  unit: string;
}

/** The indentation that stands to `to` as `indent` stands to `from`. */
export function convertIndent(indent: string, from: Style, to: Style): string {
  const tab = from.unit === '\t' ? 4 : from.unit.length;
  const width = (space: string): number => space.replaceAll('\t', ' '.repeat(tab)).length;
  const depth = width(indent) - width(from.base);
  if (depth < 0) return to.base.slice(0, Math.max(0, to.base.length + Math.floor(depth / tab) * to.unit.length));
  return to.base + to.unit.repeat(Math.floor(depth / tab)) + ' '.repeat(depth % tab);
}

/** Converts every line but the first, which is taken to start after its indentation. */
export function reindent(text: string, from: Style, to: Style): string {
  if (from.base === to.base && from.unit === to.unit) return text;
  return text.replace(/\n([ \t]*)(?=\S)/g, (_line, indent: string) => `\n${convertIndent(indent, from, to)}`);
}
