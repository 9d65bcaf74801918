import type { Event, Result, Status, StepEvent } from '../../shared/events.ts';
import { STEP_MARKS } from '../../shared/steps.ts';
import { duration, oneLine, plain } from '../../shared/text.ts';
import { type Colour, isTerminal, paint, paintDiff, withBar } from './style.ts';

const DIFF_LINES = 40;
const QUIET_MS = 30_000;

const STATUS_COLOURS: Readonly<Record<Status, Colour>> = {
  answered: 'green',
  done: 'green',
  unverified: 'yellow',
  incomplete: 'red',
  blocked: 'yellow',
  failed: 'red',
  cancelled: 'yellow',
};

function stepText({ state, verb, target, reason, outcome, ms = 0 }: StepEvent): string {
  const mark = paint(state === 'ok' ? 'green' : 'red', STEP_MARKS[state]);
  const details = `${outcome && `: ${plain(outcome)}`} ${paint('dim', `· ${duration(ms)}`)}`;
  return `${mark} ${paint('bold', `${verb} ${target}`.trim())}${paint('dim', reason && ` (${reason})`)}${details}`;
}

function diffText(diff: string): string {
  const lines = diff
    .slice(Math.max(0, diff.search(/^@@/m)))
    .trimEnd()
    .split('\n');
  const more = lines.length > DIFF_LINES ? [`… ${lines.length - DIFF_LINES} more lines`] : [];
  return paintDiff([...lines.slice(0, DIFF_LINES), ...more].join('\n')).replace(/^/gm, '    ');
}

/** Prints a run as it happens. On a terminal, one rewritten line at the bottom shows what is under way. */
export class TracePrinter {
  private readonly live = isTerminal(process.stdout);
  private statusShown = false;
  private printedAt = Date.now();
  /** Whether the reply is the point of the run, and so is printed as it arrives. */
  private streams = false;
  private streamed = '';
  private lastReply = '';
  private diffAsked: string | undefined;

  show(event: Event): void {
    switch (event.type) {
      case 'start':
        this.streams = this.live && (event.intent !== 'task' || event.mode !== 'agent');
        break;
      case 'model':
        this.print(paint('dim', `${event.name} · ${event.dialect} dialect · ${event.contextTokens}-token window`));
        break;
      case 'notice':
        this.print(paint(event.level === 'warning' ? 'yellow' : 'dim', event.text));
        break;
      case 'activity':
        if (!this.streamed) this.status(withBar(event.text, event.percent));
        break;
      case 'text':
        if (this.streams) this.stream(event.delta);
        break;
      case 'request':
        if (this.streams || event.purpose === 'guess') break;
        this.print(
          paint(
            'dim',
            `· Model read ${event.promptTokens} and wrote ${event.outputTokens} tokens · ${duration(event.totalMs)}`,
          ),
        );
        break;
      case 'reply':
        this.reply(event.text);
        break;
      case 'approval':
        this.clear();
        this.diffAsked = event.diff;
        break;
      case 'step':
        this.step(event);
        break;
      case 'checklist':
        this.print(event.items.map(({ text, done }) => `  [${done ? 'x' : ' '}] ${oneLine(text)}`).join('\n'));
        break;
      case 'result':
        this.result(event);
        break;
    }
  }

  private clear(): void {
    if (this.statusShown) process.stdout.write('\r\x1b[K');
    this.statusShown = false;
  }

  private print(text: string): void {
    this.clear();
    process.stdout.write(`${this.streamed && '\n'}${text}\n`);
    this.streamed = '';
    this.printedAt = Date.now();
  }

  private status(text: string): void {
    if (this.live) {
      process.stdout.write(`\r\x1b[K${paint('dim', oneLine(`… ${text}`, (process.stdout.columns || 80) - 2))}`);
      this.statusShown = true;
    } else if (Date.now() - this.printedAt > QUIET_MS) this.print(`… ${oneLine(text)}`);
  }

  private stream(delta: string): void {
    this.clear();
    process.stdout.write(plain(delta));
    this.streamed += delta;
  }

  private reply(text: string): void {
    const shown = this.streamed.trim();
    const rest = text.startsWith(shown) ? text.slice(shown.length) : `\n${text}`;
    this.streamed = '';
    this.lastReply = text;
    if (shown || text) this.print(plain(rest));
  }

  private step(step: StepEvent): void {
    if (step.state === 'running') {
      this.status(`${step.verb} ${step.target}`);
      return;
    }
    this.print(stepText(step));
    if (step.diff && step.diff !== this.diffAsked) this.print(diffText(step.diff));
  }

  private result({ status, summary, ms }: Result): void {
    const rest = (summary.startsWith(this.lastReply) ? summary.slice(this.lastReply.length) : summary).trim();
    if (status === 'answered' && !rest) this.clear();
    else this.print(`${paint(STATUS_COLOURS[status], status)} ${paint('dim', `in ${duration(ms)}:`)} ${plain(rest)}`);
  }
}
