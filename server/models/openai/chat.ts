import type { Readable } from 'node:stream';
import type { Usage } from '../../../shared/events.ts';
import { codeOf } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { argumentsOf, type Generation, type Piece } from '../backend.ts';
import type { ModelInfo } from '../model.ts';
import { type Server, wordingOf } from '../server.ts';
import { openAiMessages } from './messages.ts';

interface Fragment {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface Chunk {
  error?: unknown;
  choices?: {
    delta?: { content?: string; reasoning_content?: string; reasoning?: string; tool_calls?: Fragment[] };
    /** In place of `delta`, when plain text is continued. */
    text?: string;
    finish_reason?: string | null;
  }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number };
  timings?: { prompt_ms?: number; predicted_ms?: number };
}

interface PartialCall {
  index?: number;
  id?: string;
  name: string;
  json: string;
}

function bodyOf(info: ModelInfo, { messages, tools, maxTokens, temperature, think, raw }: Generation): string {
  return JSON.stringify({
    model: info.name,
    ...(raw ? { prompt: messages[0]?.content, stop: ['\n'] } : { messages: openAiMessages(messages, JSON.stringify) }),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    ...(info.thinking && !raw && { chat_template_kwargs: { enable_thinking: think } }),
    max_tokens: maxTokens,
    temperature,
    stream: true,
    stream_options: { include_usage: true },
  });
}

/** The data of each server-sent event. A broken connection is an early end. */
async function* eventsOf(response: Readable): AsyncGenerator<string> {
  const dataIn = (lines: string[]): string[] =>
    lines.filter((line) => line.startsWith('data:')).map((line) => line.slice(5).trim());
  let open = '';
  try {
    for await (const text of response.setEncoding('utf8')) {
      const lines: string[] = text.split('\n');
      lines[0] = open + lines[0];
      open = lines.pop() ?? '';
      yield* dataIn(lines);
    }
    yield* dataIn([open]);
  } catch (error) {
    if (codeOf(error) !== 'ECONNRESET') throw error;
  }
}

/** Adds a fragment to its call and gives its text. Some servers omit the index, or use 0 for every call. */
function assemble(calls: PartialCall[], { index, id, function: part }: Fragment): string {
  let call = calls.findLast((known) => known.index === index);
  const another = id && call?.id ? id !== call.id : index === undefined && part?.name && call?.json;
  if (!call || another) {
    call = { index, name: '', json: '' };
    calls.push(call);
  }
  const name = part?.name && part.name !== call.name ? part.name : '';
  const json = isRecord(part?.arguments) ? JSON.stringify(part.arguments) : String(part?.arguments ?? '');
  call.id ||= id || undefined;
  call.name += name;
  call.json += json;
  return name + json;
}

function* finish(calls: PartialCall[], reason: string, usage: Partial<Usage>): Generator<Piece> {
  if (reason === 'length') return yield { end: 'length', usage };
  for (const { id, name, json } of calls) {
    const args = argumentsOf(json);
    if (!name || !args) return yield { end: 'malformed', tool: name || undefined, usage };
    yield { call: { ...(id && { id }), name, args } };
  }
  yield { end: 'stop', usage };
}

export async function* generate(server: Server, info: ModelInfo, generation: Generation): AsyncGenerator<Piece> {
  const url = `${server.address.url}/${generation.raw ? '' : 'chat/'}completions`;
  const response = await server.send(url, bodyOf(info, generation), generation.signal);
  const calls: PartialCall[] = [];
  const usage: Partial<Usage> = {};
  let reason: string | undefined;
  for await (const data of eventsOf(response)) {
    if (data === '[DONE]') return yield* finish(calls, reason ?? 'stop', usage);
    const chunk: Chunk | undefined = argumentsOf(data);
    // Skipping it could drop text from the middle of a file.
    if (!chunk) return;
    if (chunk.error) throw server.rejection(wordingOf(chunk.error));
    const { text, delta = { content: text }, finish_reason } = chunk.choices?.[0] ?? {};
    const thinking = delta?.reasoning_content || delta?.reasoning;
    if (thinking) yield { phase: 'thinking', delta: thinking };
    if (delta?.content) yield { phase: 'text', delta: delta.content };
    for (const fragment of delta?.tool_calls ?? []) yield { phase: 'call', delta: assemble(calls, fragment) };
    if (finish_reason && /error|abort|filter/.test(finish_reason)) {
      throw server.rejection(`it ended the reply with "${finish_reason}"`);
    }
    reason = finish_reason || reason;
    usage.promptTokens = chunk.usage?.prompt_tokens ?? usage.promptTokens;
    usage.outputTokens = chunk.usage?.completion_tokens ?? usage.outputTokens;
    usage.promptMs = chunk.timings?.prompt_ms ?? usage.promptMs;
    usage.outputMs = chunk.timings?.predicted_ms ?? usage.outputMs;
  }
  if (reason) yield* finish(calls, reason, usage);
}
