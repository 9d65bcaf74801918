import { paragraphs } from '../../shared/text.ts';
import { readAsks } from '../intent/asks.ts';
import type { Scope } from '../service/logged-run.ts';

/** What the user adds while a task runs. */
export class Steering {
  private waiting: string[] = [];
  private scope: Scope | undefined;

  get pending(): boolean {
    return this.waiting.length > 0;
  }

  open(scope: Scope): void {
    this.scope = scope;
  }

  /** False when no task is there to take it. */
  add(text: string): boolean {
    if (!this.scope) return false;
    this.waiting.push(text);
    this.scope.emit({ type: 'steer', text });
    return true;
  }

  /** The additions for the model to read. They become part of the request. */
  take(): string {
    const { scope } = this;
    if (!scope || !this.pending) return '';
    const added = paragraphs(...this.waiting.splice(0));
    const asks = readAsks(added);
    scope.request = paragraphs(scope.request, added);
    scope.asks = {
      change: scope.asks.change || asks.change,
      testChanges: scope.asks.testChanges || asks.testChanges,
      fixCheck: false,
    };
    return `The user adds: ${added}`;
  }

  close(): void {
    for (const text of this.waiting.splice(0)) {
      this.scope?.emit({ type: 'notice', level: 'warning', text: `The run ended before the model read: ${text}` });
    }
    this.scope = undefined;
  }
}
