import type { Policy } from '../base/policy.ts';
import { CHARS_PER_TOKEN } from '../base/tokens.ts';

/** Shares out one context window. */
export class Window {
  /** Lowered when the server counts more tokens than were estimated. */
  private trust = 1;

  /** `fixed` is what the tool schemas take. */
  constructor(
    private readonly size: number,
    private readonly fixed: number,
    private readonly policy: Policy,
  ) {}

  /** Tokens that the messages may take, leaving room for a reply. */
  get limit(): number {
    return Math.floor((this.size - Math.min(this.size / 4, 4096) - this.fixed) * this.trust);
  }

  /** Compaction costs a cold prompt, so it frees half the window and is rare. */
  get compacted(): number {
    return Math.floor(this.limit / 2);
  }

  /** Characters for the first prompt's files, or for the results of one reply. */
  get share(): number {
    return Math.max(400, Math.floor(Math.min(this.limit * 0.4, this.policy.shareTokens) * CHARS_PER_TOKEN));
  }

  replyTokens(promptTokens: number): number {
    return Math.max(256, Math.min(this.size - this.fixed - promptTokens, this.policy.replyTokens));
  }

  overflowed(promptTokens: number): void {
    this.trust *= Math.min(1, promptTokens / this.limit) * 0.8;
  }
}
