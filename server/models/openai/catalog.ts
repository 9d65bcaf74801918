import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { isRecord } from '../../base/json.ts';
import { type Candidate, cloudHost, parametersIn, rank } from '../choose.ts';
import { type Continuing, continuingIn, PROBE } from '../prefill.ts';
import { Rejected, type Server } from '../server.ts';
import { CONTINUE_FINAL } from './messages.ts';

/** Servers add their own fields, and leave out or null the ones that they lack. */
const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);
const size = maybe(z.number().positive());

const Listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: maybe(z.string()),
      max_model_len: size,
      context_length: size,
      meta: maybe(z.object({ n_params: size, n_ctx_train: size, size })),
      // LM Studio's own listing.
      loaded_context_length: size,
      max_context_length: size,
      capabilities: maybe(z.array(z.string())),
    }),
  ),
});

const LlamaProperties = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  chat_template: maybe(z.string()),
  chat_template_caps: maybe(z.object({ supports_tools: maybe(z.boolean()) })),
});

export interface Served extends Candidate {
  maxContext?: number;
  /** These two take fields beyond OpenAI's, which others may reject. */
  engine?: 'llamacpp' | 'vllm';
}

function get(server: Server, url: string, signal: AbortSignal, body?: object): Promise<unknown> {
  return server.briefly(signal, async (limited) => json(await server.send(url, JSON.stringify(body), limited)));
}

/** Asks one of a server's own endpoints, which lie beside `/v1`. Undefined if it has none such. */
function askOwn(server: Server, path: string, signal: AbortSignal, body?: object): Promise<unknown> {
  return get(server, server.address.url.replace(/\/v1$/, '') + path, signal, body).catch(() => signal.throwIfAborted());
}

/** Has the server render a prompt without running it. One that cannot be asked is not trusted with a prefill. */
export async function continuing(server: Server, { name, engine }: Served, signal: AbortSignal): Promise<Continuing> {
  const probe = { model: name, messages: PROBE, chat_template_kwargs: { enable_thinking: false } };
  const promptIn = (answer: unknown): unknown => isRecord(answer) && answer.prompt;
  if (engine === 'llamacpp') return continuingIn(promptIn(await askOwn(server, '/apply-template', signal, probe)));
  if (engine !== 'vllm') return 'no';
  const counted = await askOwn(server, '/tokenize', signal, { ...probe, ...CONTINUE_FINAL });
  if (!isRecord(counted)) return 'no';
  return continuingIn(promptIn(await askOwn(server, '/detokenize', signal, { model: name, tokens: counted.tokens })));
}

function modelsIn(body: unknown): Served[] {
  return (Listing.safeParse(body).data?.data ?? []).map(({ id, meta, ...model }) => ({
    name: id,
    parameters: meta?.n_params ?? parametersIn(id),
    bytes: meta?.size,
    remote: cloudHost(id) !== undefined,
    tools: model.capabilities?.includes('tool_use'),
    maxContext:
      model.max_model_len ??
      model.loaded_context_length ??
      model.context_length ??
      model.max_context_length ??
      meta?.n_ctx_train,
    engine: model.owned_by === 'llamacpp' || model.owned_by === 'vllm' ? model.owned_by : undefined,
  }));
}

/** Empty if the server has no listing. */
export async function servedModels(server: Server, signal: AbortSignal): Promise<Served[]> {
  const body = await get(server, `${server.address.url}/models`, signal).catch((error) => {
    if (!(error instanceof Rejected && error.status === 404)) throw error;
  });
  return modelsIn(body);
}

/** Adds what only llama-server's and LM Studio's own endpoints tell: the window that is really loaded, and tools. */
export async function describe(server: Server, model: Served, signal: AbortSignal): Promise<Served> {
  const ask = (path: string): Promise<unknown> => askOwn(server, path, signal);
  const llama = LlamaProperties.safeParse(await ask('/props')).data;
  if (llama) {
    const maxContext = llama.default_generation_settings.n_ctx ?? model.maxContext;
    const tools = llama.chat_template_caps?.supports_tools ?? llama.chat_template?.includes('tool');
    return { ...model, maxContext, tools, engine: 'llamacpp' };
  }
  const studio = modelsIn(await ask('/api/v0/models')).find(({ name }) => name === model.name);
  return { ...model, maxContext: studio?.maxContext ?? model.maxContext, tools: studio?.tools };
}

export function pickServed(models: readonly Served[]): Served | undefined {
  return rank(models, Number.POSITIVE_INFINITY)[0];
}
