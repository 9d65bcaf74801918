import type { Event } from '../../shared/events.ts';

/** The tokens of one try. Those that a server had cached are not read again, and do not count. */
export interface Tokens {
  read: number;
  written: number;
}

export function tokensOf(events: readonly Event[]): Tokens {
  const requests = events.filter((event) => event.type === 'request');
  return {
    read: requests.reduce((sum, { promptTokens, cachedTokens = 0 }) => sum + promptTokens - cachedTokens, 0),
    written: requests.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
  };
}

export function exceeds({ read, written }: Tokens, budget: Partial<Tokens> = {}): boolean {
  return read > (budget.read ?? Infinity) || written > (budget.written ?? Infinity);
}
