import { Failure } from '../../base/errors.ts';
import { type Backend, type ConnectOptions, notLocal } from '../backend.ts';
import { cloudHost, parametersIn } from '../choose.ts';
import type { ModelInfo } from '../model.ts';
import type { Server } from '../server.ts';
import { describe, pickServed, servedModels } from './catalog.ts';
import { generate } from './chat.ts';

export async function connectOpenAi(server: Server, { settings, signal, localOnly }: ConnectOptions): Promise<Backend> {
  const { url, remote } = server.address;
  const served = await servedModels(server, signal);
  const name = settings.model ?? pickServed(served)?.name;
  if (name === undefined) throw new Failure(`The server at ${url} lists no chat model. Load one there, or name one.`);
  if (localOnly && cloudHost(name)) throw notLocal(name);
  // A name that is not listed may be an alias, so the server is left to judge it.
  const listing = served.find((model) => model.name === name) ?? { name, parameters: parametersIn(name), remote };
  const model = await describe(server, listing, signal);
  const info: ModelInfo = {
    name,
    backend: 'openai',
    remote: cloudHost(name) ?? (remote ? url : undefined),
    picked: settings.model === undefined,
    parameters: model.parameters ?? (served.length === 1 ? served[0]?.parameters : undefined),
    contextTokens: Math.min(settings.contextTokens, model.maxContext ?? settings.contextTokens),
    tools: model.tools ?? true,
    thinking: model.switchesThinking === true,
  };
  return { info, generate: (generation) => generate(server, info, generation) };
}
