import { paragraphs } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';

/** A run whose request can grow. */
interface Steerable extends Run {
  extend(added: string): void;
}

/** What the user adds while a task runs. */
export class Steering {
  private waiting: string[] = [];
  private run: Steerable | undefined;

  get pending(): boolean {
    return this.waiting.length > 0;
  }

  open(run: Steerable): void {
    this.run = run;
  }

  /** False when no task is there to take it. */
  add(text: string): boolean {
    if (!this.run) return false;
    this.waiting.push(text);
    this.run.emit({ type: 'steer', text });
    return true;
  }

  /** The additions for the model to read. They become part of the request. */
  take(): string {
    const { run } = this;
    if (!run || !this.pending) return '';
    const added = paragraphs(...this.waiting.splice(0));
    run.extend(added);
    return `The user adds: ${added}`;
  }

  close(): void {
    for (const text of this.waiting.splice(0)) {
      this.run?.emit({ type: 'notice', level: 'warning', text: `The run ended before the model read: ${text}` });
    }
    this.run = undefined;
  }
}
