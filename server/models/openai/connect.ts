import { Failure } from '../../base/errors.ts';
import { type Backend, type ConnectOptions, notLocal } from '../backend.ts';
import { cloudHost, parametersIn } from '../choose.ts';
import { type Feature, Features } from '../features.ts';
import type { ModelInfo } from '../model.ts';
import { type Continuing, usablePart } from '../prefill.ts';
import type { Server } from '../server.ts';
import { continuing, describe, pickServed, servedModels } from './catalog.ts';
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
    thinking: model.engine !== undefined,
  };
  const features = new Features(`${url} ${name}`);
  let continues: Continuing | undefined;
  return {
    info,
    async *generate(generation) {
      if (generation.prefill) continues ??= await continuing(server, model, generation.signal);
      const prefill = usablePart(generation.prefill ?? '', continues ?? 'no');
      const wanted: Feature[] = ['usage', 'penalties'];
      if (model.engine) wanted.push('progress', 'thinking-switch');
      if (prefill) wanted.push('prefill');
      yield* features.attempt(wanted, (used) =>
        generate(server, model, { ...generation, prefill: used.has('prefill') ? prefill : '' }, used),
      );
    },
  };
}
