import { count, plain } from '../../../shared/text.ts';
import type { Screen } from './screen.ts';

// A line taller than the screen could not be drawn again, so longer text is folded.
const MOST_LINES = 8;
const MOST_CHARACTERS = 600;
const FOLDED = /\[pasted text \d+: [^\]]*\]/g;

/** The message being written, which may have several lines, and the messages before it. */
export class Draft {
  private readonly folded = new Map<string, string>();
  private sent: string[] | undefined;
  private readonly sentHere: string[] = [];
  /** How far back the history is shown, and what was typed before that. */
  private recalled = { back: 0, typed: '' };

  /** `history` gives the messages of earlier sessions, oldest first. */
  constructor(
    private readonly screen: Screen,
    private readonly history: () => string[],
  ) {}

  insert(given: string): void {
    const { line, cursor } = this.screen;
    const text = this.fold(plain(given.replace(/\r\n?/g, '\n')));
    this.screen.setLine(line.slice(0, cursor) + text + line.slice(cursor), cursor + text.length);
  }

  /** Empties the line, and gives what it held with folded text written out. */
  take(): string {
    const text = this.screen.line.replace(FOLDED, (label) => this.folded.get(label) ?? label);
    this.screen.setLine('');
    this.recalled.back = 0;
    return text;
  }

  remember(text: string): void {
    this.sentHere.push(text);
  }

  /** Up or down a line, and from the first or the last line through the history. */
  move(up: boolean): void {
    const { line, cursor } = this.screen;
    const startOf = (index: number): number => (index === 0 ? 0 : line.lastIndexOf('\n', index - 1) + 1);
    const start = startOf(cursor);
    const other = up ? (start > 0 ? startOf(start - 1) : -1) : line.indexOf('\n', cursor) + 1 || -1;
    if (other < 0) this.recall(this.recalled.back + (up ? 1 : -1));
    else this.screen.setLine(line, Math.min(other + cursor - start, `${line}\n`.indexOf('\n', other)));
  }

  private recall(back: number): void {
    this.sent ??= this.history();
    const newestFirst = [...new Set([...this.sent, ...this.sentHere].reverse())];
    if (back < 0 || back > newestFirst.length) return;
    this.recalled = { back, typed: this.recalled.back === 0 ? this.screen.line : this.recalled.typed };
    this.screen.setLine(back === 0 ? this.recalled.typed : this.fold(plain(newestFirst[back - 1] ?? '')));
  }

  private fold(text: string): string {
    const lines = text.split('\n').length;
    if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return text;
    const size = lines > 1 ? count(lines, 'line') : count(text.length, 'character');
    const label = `[pasted text ${this.folded.size + 1}: ${size}]`;
    this.folded.set(label, text);
    return label;
  }
}
