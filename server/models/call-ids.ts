import type { Message } from '../../shared/events.ts';

/** Numbers the calls and their results anew: Mistral's templates insist on ids of nine letters and digits. */
export function withCallIds(messages: readonly Message[]): Message[] {
  let count = 0;
  let unanswered: string[] = [];
  const nextId = (): string => `c${String(++count).padStart(8, '0')}`;
  return messages.map((message) => {
    const { role, answers } = message;
    if (answers) return { ...message, answers: { ...answers, id: unanswered.shift() ?? nextId() } };
    if (role !== 'assistant') return message;
    const calls = message.calls?.map((call) => ({ ...call, id: nextId() }));
    unanswered = calls?.map(({ id }) => id) ?? [];
    return { ...message, calls };
  });
}
