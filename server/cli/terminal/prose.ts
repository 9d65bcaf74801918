import { plain } from '../../../shared/text.ts';
import { hasColour } from '../style.ts';

export interface Styler {
  line(text: string): string;
  peek(text: string): string;
}

const UNSTYLED: Styler = { line: plain, peek: plain };

/** Makes a styler for each reply. Where there are no colours, Markdown's own marks are the better guide. */
export async function stylers(): Promise<() => Styler> {
  if (!hasColour(process.stdout)) return () => UNSTYLED;
  const { Markdown } = await import('./markdown.ts');
  return () => new Markdown();
}

/** One reply as it arrives: whole lines to print, and the rest to show meanwhile. */
export class Prose {
  private printed = '';
  private rest = '';

  constructor(
    private readonly styler: () => Styler,
    private style = styler(),
  ) {}

  push(delta: string): void {
    this.rest = this.printed ? this.rest + delta : (this.rest + delta).trimStart();
  }

  /** The lines that have been ended since the last call. Blank ones wait until text follows them. */
  takeLines(): string | undefined {
    const end = this.rest.slice(0, this.rest.lastIndexOf('\n') + 1).trimEnd().length;
    if (end === 0) return undefined;
    const lines = this.rest.slice(0, this.rest.indexOf('\n', end));
    this.printed += `${lines}\n`;
    this.rest = this.rest.slice(lines.length + 1);
    return this.styled(lines);
  }

  /** The end of what is not printed yet, in about `rows` rows. */
  preview(rows: number, columns: number): string {
    const lines = this.rest.trimEnd().split('\n').slice(-rows);
    const last = lines.pop() ?? '';
    // A character may be two columns wide.
    const tail = (line: string, width: number): string => (line.length > width ? `…${line.slice(-width)}` : line);
    const above = lines.map((line) => tail(plain(line), columns - 2));
    return [
      ...above,
      this.style.peek(tail(last, Math.floor(((rows - above.length) * columns) / 2) + columns / 2)),
    ].join('\n');
  }

  /** What is left to print of the finished `text`, which replaces the pieces. */
  finish(text: string): string | undefined {
    const goesOn = `${text}\n`.startsWith(this.printed);
    if (!goesOn) this.style = this.styler();
    const left = goesOn ? text.slice(this.printed.length) : text;
    return left.trim() ? this.styled(left.trimEnd()) : undefined;
  }

  /** What is left to print of a reply that was broken off. */
  abandon(): string | undefined {
    return this.finish(this.printed + this.rest);
  }

  private styled(lines: string): string {
    return lines
      .split('\n')
      .map((line) => this.style.line(line))
      .join('\n');
  }
}
