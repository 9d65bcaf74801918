import { json } from 'node:stream/consumers';
import type { ChatRequest, ChatResponse, Ollama, Message as OllamaMessage, Tool } from 'ollama/browser';
import type { Message, Usage } from '../../../shared/events.ts';
import type { Settings } from '../../../shared/settings.ts';
import { codeOf, Failure, messageOf } from '../../base/errors.ts';
import { argumentsOf, type Generation, type Piece } from '../backend.ts';
import { withCallIds } from '../call-ids.ts';
import type { Feature } from '../features.ts';
import type { ModelInfo } from '../model.ts';
import { type Continuing, continuingIn, PROBE, withPrefill } from '../prefill.ts';
import { Rejected, type Server } from '../server.ts';
import { clientFor } from './client.ts';
import { undoCopiedEscapes } from './escapes.ts';

type Body = ChatRequest & { stream: true; truncate: false; shift: false };

function wireMessage({ role, content, thinking, calls, answers }: Message): OllamaMessage {
  return {
    role,
    content,
    ...(thinking && { thinking }),
    ...(calls?.length && {
      tool_calls: calls.map(({ id, name, args }) => ({ id, function: { name, arguments: args } })),
    }),
    ...(answers && { tool_name: answers.name, tool_call_id: answers.id }),
  };
}

/** Every field is explicit, since a default either reloads the model or drops part of the prompt in silence. */
function bodyOf(info: ModelInfo, { keepAlive }: Settings, generation: Generation, used: Set<Feature>): Body {
  const tools = generation.tools.map((tool) => ({ type: 'function', function: tool }) as Tool);
  return {
    model: info.name,
    messages: withCallIds(withPrefill(generation.messages, generation.prefill)).map(wireMessage),
    ...(tools.length > 0 && { tools }),
    ...(used.has('logprobs') && { logprobs: true }),
    stream: true,
    truncate: false,
    shift: false,
    think: generation.think && info.thinking,
    keep_alive: /^-?\d+$/.test(keepAlive) ? Number(keepAlive) : keepAlive,
    // Code repeats itself by nature, so a penalty bends it. The watchdog sees to loops.
    options: {
      num_ctx: info.contextTokens,
      num_predict: generation.maxTokens,
      temperature: generation.temperature,
      repeat_penalty: 1,
      presence_penalty: 0,
      frequency_penalty: 0,
    },
  };
}

function usageOf(chunk: Partial<ChatResponse> & { prompt_eval_cached_count?: number }): Partial<Usage> {
  const ms = (nanoseconds: number | undefined): number | undefined => nanoseconds && nanoseconds / 1e6;
  return {
    promptTokens: chunk.prompt_eval_count,
    cachedTokens: chunk.prompt_eval_cached_count,
    outputTokens: chunk.eval_count,
    loadMs: ms(chunk.load_duration),
    promptMs: ms(chunk.prompt_eval_duration),
    outputMs: ms(chunk.eval_duration),
  };
}

function* piecesOf(chunk: Partial<ChatResponse>, history: readonly Message[]): Generator<Piece> {
  const { content, thinking, tool_calls: calls } = chunk.message ?? {};
  if (thinking) yield { phase: 'thinking', delta: thinking };
  if (content) yield { phase: 'text', delta: content };
  if (!thinking && !content) for (const { token } of chunk.logprobs ?? []) yield { phase: 'call', delta: token };
  for (const call of calls ?? []) {
    const { id } = call as { id?: string };
    const name = call.function?.name;
    const args = argumentsOf(call.function?.arguments);
    if (name && args) yield { call: { ...(id && { id }), name, args: undoCopiedEscapes(args, history) } };
    else yield { end: 'malformed', tool: name };
  }
  if (chunk.done) yield { end: chunk.done_reason === 'length' ? 'length' : 'stop', usage: usageOf(chunk) };
}

async function* continuation(
  client: Ollama,
  { messages, options, ...body }: Body,
): AsyncGenerator<Partial<ChatResponse>> {
  const request = { ...body, prompt: messages?.[0]?.content ?? '', raw: true, options: { ...options, stop: ['\n'] } };
  for await (const { response, ...chunk } of await client.generate(request)) {
    yield { ...chunk, message: { role: 'assistant', content: response ?? '' } };
  }
}

/** Asks Ollama to render a prompt without running it, which leaves its cache as it is. */
export async function continuing(
  server: Server,
  info: ModelInfo,
  settings: Settings,
  signal: AbortSignal,
): Promise<Continuing> {
  const probe = { messages: PROBE, tools: [], maxTokens: 1, temperature: 0, think: false, signal };
  const body = { ...bodyOf(info, settings, probe, new Set()), stream: false, _debug_render_only: true };
  try {
    const answer = await json(await server.send(`${server.address.url}/api/chat`, JSON.stringify(body), signal));
    return continuingIn((answer as { _debug_info?: { rendered_template?: unknown } })._debug_info?.rendered_template);
  } catch (error) {
    if (error instanceof Rejected || error instanceof SyntaxError) return 'no';
    throw error;
  }
}

export async function* generate(
  server: Server,
  info: ModelInfo,
  settings: Settings,
  generation: Generation,
  used: Set<Feature>,
): AsyncGenerator<Piece> {
  const silent = generation.tools.length > 0 && !used.has('logprobs');
  try {
    const [client, body] = [clientFor(server, generation.signal), bodyOf(info, settings, generation, used)];
    if (silent) yield { unseen: generation.maxTokens };
    const stream = generation.raw ? continuation(client, body) : await client.chat(body);
    if (generation.prefill) yield { prefill: generation.prefill };
    for await (const chunk of stream) yield* piecesOf(chunk, generation.messages);
  } catch (error) {
    // An error before the first byte is an HTTP 500, and here the model may have written a whole call by then.
    if (silent && error instanceof Rejected && error.status === 500) throw server.rejection(error.detail);
    if (error instanceof Failure || generation.signal.aborted) throw error;
    const cutShort = codeOf(error) !== undefined || messageOf(error).startsWith('Did not receive done');
    if (!cutShort) throw server.rejection(messageOf(error));
  }
}
