import type { Message } from '../../shared/events.ts';
import { paragraphs } from '../../shared/text.ts';
import { estimateTokens } from '../base/tokens.ts';

const TEMPLATE_TOKENS = 8;
const DROPPED = '(dropped to make room)';

/** The first prompt, or a reply and what answered it. Its messages stay together. */
export interface Exchange {
  messages: Message[];
  tokens: number;
  /** False once compaction or a restart took its observations away. */
  inWindow: boolean;
}

function weigh(messages: readonly Message[]): number {
  return messages.reduce(
    (sum, { content, thinking = '', calls }) =>
      sum + TEMPLATE_TOKENS + estimateTokens(content + thinking + (calls ? JSON.stringify(calls) : '')),
    0,
  );
}

/** What the model reads. It grows only at its end, so the server's prefix cache holds, until it is compacted. */
export class Transcript {
  private exchanges: Exchange[] = [];
  private first: Message[] = [];

  constructor(
    private readonly system: string,
    readonly record: (message: Message) => void,
  ) {}

  get messages(): Message[] {
    return [{ role: 'system', content: this.system }, ...this.exchanges.flatMap(({ messages }) => messages)];
  }

  get tokens(): number {
    return this.exchanges.reduce((sum, { tokens }) => sum + tokens, estimateTokens(this.system) + TEMPLATE_TOKENS);
  }

  add(messages: Message[]): Exchange {
    if (this.exchanges.length === 0) {
      this.first = messages;
      this.record({ role: 'system', content: this.system });
    }
    // A reply is recorded when it arrives, since the run may end before it is answered.
    messages.filter(({ role }) => role !== 'assistant').forEach(this.record);
    const exchange = { messages, tokens: weigh(messages), inWindow: true };
    this.exchanges.push(exchange);
    return exchange;
  }

  /** Adds to the newest message: a message of its own would be moved or dropped by some templates. */
  note(text: string): void {
    const exchange = this.exchanges.at(-1);
    const last = exchange?.messages.at(-1);
    if (!exchange || !last || last.content.endsWith(text)) return;
    this.record({ role: last.role, content: text });
    this.rewrite(exchange, exchange.messages.with(-1, { ...last, content: paragraphs(last.content, text) }));
  }

  /** Back to the first prompt, which the server still has cached, or to `prompt` in its place. */
  restart(prompt?: string): void {
    for (const exchange of this.exchanges.splice(1)) exchange.inWindow = false;
    const [opening] = this.exchanges;
    if (!opening) return;
    this.rewrite(opening, prompt ? [{ role: 'user', content: prompt }] : this.first);
    opening.inWindow = !prompt;
    opening.messages.forEach(this.record);
  }

  /**
   * Replaces the first prompt with `head`, then drops the oldest observations, and after them the oldest replies,
   * until `target` tokens are left. The newest exchange is cut only if it passes `limit` alone.
   */
  compact(head: string, target: number, limit: number): void {
    const [opening, ...rest] = this.exchanges;
    if (!opening) return;
    const message: Message = { role: 'user', content: head };
    this.record(message);
    this.rewrite(opening, [message]);
    opening.inWindow = false;

    const newest = rest.pop();
    for (const exchange of rest) {
      if (this.tokens <= target) break;
      const blank = (old: Message): Message =>
        old.role === 'assistant' ? { ...old, thinking: undefined } : { ...old, content: DROPPED };
      this.rewrite(exchange, exchange.messages.map(blank));
      exchange.inWindow = false;
    }
    while (this.tokens > target && this.exchanges.length > 2) this.exchanges.splice(1, 1);
    if (newest && this.tokens > limit) this.foldIntoHead(opening, newest, limit);
  }

  /** A reply too large to keep, such as a whole file, goes; what answered it stays if that fits. */
  private foldIntoHead(opening: Exchange, newest: Exchange, limit: number): void {
    this.exchanges = [opening];
    const answers = paragraphs(...newest.messages.slice(1).map(({ content }) => content));
    newest.inWindow = this.tokens + estimateTokens(answers) < limit;
    if (newest.inWindow) this.note(`The result of your last step:\n${answers}`);
  }

  private rewrite(exchange: Exchange, messages: Message[]): void {
    exchange.messages = messages;
    exchange.tokens = weigh(messages);
  }
}
