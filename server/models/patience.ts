/** Work that a server does in silence gets one limit for each so many tokens: 3 a second, at the default limit. */
const TOKENS_PER_LIMIT = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Ends a request that has stopped making progress, however long one that makes progress takes. */
export class Patience {
  private timer: NodeJS.Timeout | undefined;
  private unseen = 0;

  constructor(
    private readonly seconds: number,
    private readonly giveUp: () => void,
  ) {}

  /** Lets the model write `tokens` without a sign. */
  allow(tokens: number): void {
    this.unseen = tokens;
  }

  /** Starts the wait for the next sign of progress, which may come only after `unread` tokens of the prompt. */
  renew(unread = 0): void {
    const limits = Math.max(1, (unread + this.unseen) / TOKENS_PER_LIMIT);
    this.end();
    this.timer = setTimeout(this.giveUp, Math.min(this.seconds * 1000 * limits, LONGEST_TIMER_MS));
  }

  end(): void {
    clearTimeout(this.timer);
  }
}
