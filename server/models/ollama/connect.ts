import { listed } from '../../../shared/text.ts';
import { Failure } from '../../base/errors.ts';
import type { Backend, ConnectOptions } from '../backend.ts';
import { parametersIn } from '../choose.ts';
import type { ModelInfo } from '../model.ts';
import { Rejected, type Server } from '../server.ts';
import { cloudHost, type Described, describe, installedModels, pickModel, sameModel } from './catalog.ts';
import { generate } from './chat.ts';

async function findModel(server: Server, { settings, signal, localOnly }: ConnectOptions): Promise<Described> {
  const { url } = server.address;
  const installed = await installedModels(server, signal);
  const name = settings.model;
  if (name === undefined) {
    const picked = await pickModel(server, installed, signal);
    if (picked) return picked;
    throw new Failure(`Ollama at ${url} has no local chat model. Get one with "handrail models pull".`);
  }
  const remoteHost = cloudHost(name);
  const unlisted = { name, parameters: parametersIn(name), remote: remoteHost !== undefined, remoteHost };
  const listing = installed.find((model) => sameModel(model.name, name)) ?? unlisted;
  const refusal = new Failure(
    `The project's settings name ${name}, which runs elsewhere. To use it, name it yourself.`,
  );
  if (localOnly && listing.remote) throw refusal;
  const model = await describe(server, { ...listing, name }, signal).catch((error) => {
    if (!(error instanceof Rejected && error.status === 404)) throw error;
    const others = installed.length ? `, or choose from: ${listed(installed.map((other) => other.name))}` : '';
    throw new Failure(`The model ${name} was not found at ${url}. Get it with "ollama pull ${name}"${others}.`);
  });
  if (localOnly && model.remote) throw refusal;
  if (!model.chats) throw new Failure(`The model ${name} cannot chat. Choose another from "handrail models".`);
  return model;
}

export async function connectOllama(server: Server, options: ConnectOptions): Promise<Backend> {
  const { settings } = options;
  const model = await findModel(server, options);
  const info: ModelInfo = {
    name: model.name,
    backend: 'ollama',
    remote: model.remoteHost ?? (server.address.remote ? server.address.url : undefined),
    picked: settings.model === undefined,
    parameters: model.parameters,
    contextTokens: Math.min(settings.contextTokens, model.maxContext ?? settings.contextTokens),
    tools: model.tools === true,
    thinking: model.thinking,
  };
  return { info, generate: (generation) => generate(server, info, settings, generation) };
}
