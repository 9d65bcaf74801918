import type { Message } from '../../shared/events.ts';

const OPENING = 'Counting: one, two,\n';

/** A tiny conversation that ends in an unfinished reply. Its rendering shows what a server does with one. */
export const PROBE: readonly Message[] = [
  { role: 'user', content: 'Count.' },
  { role: 'assistant', content: OPENING },
];

/** What a server does with the start of a reply: goes on from it, goes on from it less its last spaces, or neither. */
export type Continuing = 'exact' | 'trimmed' | 'no';

/** `rendered` is the prompt that the server made of `PROBE`. */
export function continuingIn(rendered: unknown): Continuing {
  if (typeof rendered !== 'string') return 'no';
  return rendered.endsWith(OPENING) ? 'exact' : rendered.endsWith(OPENING.trimEnd()) ? 'trimmed' : 'no';
}

export function usablePart(prefill: string, continuing: Continuing): string {
  return continuing === 'exact' ? prefill : continuing === 'trimmed' ? prefill.trimEnd() : '';
}

export function withPrefill(messages: readonly Message[], prefill: string | undefined): readonly Message[] {
  return prefill ? [...messages, { role: 'assistant', content: prefill }] : messages;
}

/** Makes the whole reply of a stream that follows a prefill. Some servers send the prefill back, and some do not. */
export class Joint {
  /** The stream so far, while it may be the prefill again. Undefined once that is settled. */
  private held: string | undefined = '';

  constructor(private readonly prefill: string) {}

  push(delta: string): string {
    if (this.held === undefined) return delta;
    this.held += delta;
    return this.held.length < this.prefill.length && this.prefill.startsWith(this.held) ? '' : this.flush();
  }

  flush(): string {
    const { held, prefill } = this;
    this.held = undefined;
    if (held === undefined) return '';
    return held.startsWith(prefill) ? held : prefill + held;
  }
}
