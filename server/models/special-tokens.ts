import type { Message } from '../../shared/events.ts';
import { mapStrings } from './backend.ts';

const MARK = '<¦';
/** Text that already has the mark is marked again, which makes the change reversible. */
const SPECIAL = /<(?:¦|[|｜][\w▁.-]{1,40}[|｜]>|(?:start|end)_of_turn>|\/?tool_response>|\/s>|[be]os>)/g;

/**
 * Servers read `<|im_end|>` in a file as the end of a turn. The model is shown `<¦|im_end|>` instead, and the mark
 * is taken out of all that it writes.
 */
export class SpecialTokens {
  readonly messages: Message[];
  private readonly marked = new Set<string>();
  private held = '';

  constructor(messages: readonly Message[]) {
    this.messages = messages.map((message) =>
      mapStrings(message, (text) =>
        text.replace(SPECIAL, (token) => {
          if (message.role !== 'assistant') this.marked.add(token);
          // The model's own markers go back as it wrote them.
          return this.marked.has(token) ? MARK + token.slice(1) : token;
        }),
      ),
    );
  }

  /** Marks a quotation from the messages as they were marked. */
  mark(text: string): string {
    return text.replace(SPECIAL, (token) => (this.marked.has(token) ? MARK + token.slice(1) : token));
  }

  restore<T>(value: T): T {
    return this.marked.size ? mapStrings(value, (text) => text.replaceAll(MARK, '<')) : value;
  }

  /** Restores streamed text, in which a mark may be split between two pieces. */
  restorePiece(delta: string): string {
    const restored = this.restore(this.held + delta).slice(this.held.length);
    if (delta) this.held = delta.endsWith('<') ? '<' : '';
    return restored;
  }
}
