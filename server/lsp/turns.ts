import type { ProgressToken } from 'vscode-languageserver';
import { type Event, type Result, UNSENT } from '../../shared/events.ts';
import { EVENT_METHOD, type ParamsOf, type PromptParams } from '../../shared/methods.ts';
import { oneLine } from '../../shared/text.ts';
import { Failure, messageOf } from '../base/errors.ts';
import type { Service } from '../service/service.ts';
import type { Approvals } from './approvals.ts';
import type { Client } from './client.ts';
import { Progress } from './progress.ts';
import { statusLine } from './wording.ts';

/** Runs prompts and downloads, and carries each one's events, progress and questions to the client. */
export class Turns {
  /** Hears every event that the client is sent. */
  onEvent: (event: Event) => void = () => {};
  private readonly running = new Map<Progress, AbortController>();
  private started = 0;

  constructor(
    private readonly client: Client,
    private readonly service: Service,
    private readonly approvals: Approvals,
  ) {}

  run(params: PromptParams, stop = new AbortController()): Promise<Result> {
    return this.watched(params.workDoneToken, stop, (progress) =>
      this.service.prompt(params, {
        signal: stop.signal,
        onEvent: (event) => this.relay(event, progress),
        ask: (approval, signal) => this.approvals.ask(approval, signal),
      }),
    );
  }

  pull(params: ParamsOf<'handrail/pullModel'>, stop = new AbortController()): Promise<{ name: string }> {
    return this.watched(params.workDoneToken, stop, async (progress) => {
      try {
        const pulled = await this.service.pullModel(params, {
          signal: stop.signal,
          onActivity: ({ text, percent }) => progress.report(oneLine(text), percent),
        });
        progress.report(`${oneLine(pulled.name)} is ready`);
        return pulled;
      } catch (error) {
        // Not LSP's "request cancelled", which Neovim never passes on to whoever asked.
        throw stop.signal.aborted ? new Failure('The download was stopped. Another try resumes it.') : error;
      }
    });
  }

  /** Sends an event that belongs to no running turn. */
  announce(event: Event): void {
    void this.client.notify(EVENT_METHOD, event);
  }

  /** Stops the turns or, when there is none, the downloads. False when nothing was running. */
  cancelAll(): boolean {
    if (this.service.cancel()) return true;
    for (const stop of this.running.values()) stop.abort();
    return this.running.size > 0;
  }

  cancel(token: ProgressToken): void {
    for (const [progress, stop] of this.running) if (progress.token === token) stop.abort();
  }

  private async watched<T>(
    given: ProgressToken | undefined,
    stop: AbortController,
    work: (progress: Progress) => Promise<T>,
  ): Promise<T> {
    const progress = new Progress(this.client, given ?? this.newToken(), given !== undefined);
    this.running.set(progress, stop);
    try {
      return await work(progress);
    } catch (error) {
      progress.report(oneLine(messageOf(error)));
      throw error;
    } finally {
      this.running.delete(progress);
      progress.end();
    }
  }

  private newToken(): string {
    // Helix drops progress while its prompt is open. With the token reused, the next run's end stops a stuck spinner.
    return this.client.editor === 'helix' && this.running.size === 0 ? 'handrail' : `handrail-${++this.started}`;
  }

  private relay(event: Event, progress: Progress): void {
    if (UNSENT.has(event.type)) return;
    void this.client.notify(EVENT_METHOD, event);
    const line = statusLine(event);
    if (line) progress.report(line, event.type === 'activity' ? event.percent : undefined);
    this.onEvent(event);
  }
}
