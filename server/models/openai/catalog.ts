import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { type Candidate, cloudHost, parametersIn, rank } from '../choose.ts';
import { Rejected, type Server } from '../server.ts';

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
  /** The server takes `chat_template_kwargs`, which is how thinking is switched. Others reject the field. */
  switchesThinking?: boolean;
}

function get(server: Server, url: string, signal: AbortSignal): Promise<unknown> {
  return server.briefly(signal, async (limited) => json(await server.send(url, undefined, limited)));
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
    switchesThinking: model.owned_by === 'llamacpp' || model.owned_by === 'vllm',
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
  const root = server.address.url.replace(/\/v1$/, '');
  const ask = (path: string): Promise<unknown> => get(server, root + path, signal).catch(() => signal.throwIfAborted());
  const llama = LlamaProperties.safeParse(await ask('/props')).data;
  if (llama) {
    const maxContext = llama.default_generation_settings.n_ctx ?? model.maxContext;
    const tools = llama.chat_template_caps?.supports_tools ?? llama.chat_template?.includes('tool');
    return { ...model, maxContext, tools, switchesThinking: true };
  }
  const studio = modelsIn(await ask('/api/v0/models')).find(({ name }) => name === model.name);
  return { ...model, maxContext: studio?.maxContext ?? model.maxContext, tools: studio?.tools };
}

export function pickServed(models: readonly Served[]): Served | undefined {
  return rank(models, Number.POSITIVE_INFINITY)[0];
}
