import type { Call, Message } from '../../../shared/events.ts';
import { withCallIds } from '../call-ids.ts';

/** How vLLM is told that the last message is an unfinished reply. */
export const CONTINUE_FINAL = { continue_final_message: true, add_generation_prompt: false };

/** Messages in OpenAI's shape, which chat templates also read. `encode` gives a call's arguments their form. */
export function openAiMessages(messages: readonly Message[], encode: (args: Call['args']) => unknown): object[] {
  return withCallIds(messages).map(({ role, content, thinking, calls = [], answers }) => {
    const wired = calls.map(({ id, name, args }) => ({
      id,
      type: 'function',
      function: { name, arguments: encode(args) },
    }));
    return {
      role,
      content,
      ...(thinking && { reasoning_content: thinking }),
      ...(wired.length > 0 && { tool_calls: wired }),
      ...(role === 'tool' && { tool_call_id: answers?.id }),
    };
  });
}
