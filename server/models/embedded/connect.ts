import { basename } from 'node:path';
import type { Backend, ConnectOptions } from '../backend.ts';
import { Engine } from './engine.ts';
import { childEnvironment, engineFolder } from './install.ts';
import { provide } from './provide.ts';
import { defaultModel, locate } from './store.ts';

/** Memory seldom holds two models, so asking for another replaces this one. */
let current: Engine | undefined;

export async function connectEmbedded(options: ConnectOptions): Promise<Backend> {
  const { settings, signal } = options;
  const weights = locate(settings.model ?? defaultModel());
  await provide(weights, options);
  const worker = await import('./worker.ts');
  const wanted = { folder: engineFolder(), file: weights.file, contextTokens: settings.contextTokens };

  function engine(): Engine {
    if (current?.alive && JSON.stringify(current.options) === JSON.stringify(wanted)) return current;
    void current?.stop();
    current = new Engine(worker.location, wanted, childEnvironment(settings));
    return current;
  }

  const name = basename(weights.file);
  options.onActivity?.({ phase: 'loading', text: `Loading ${name}` });
  const facts = await engine().facts(signal);
  return {
    info: { name, backend: 'embedded', picked: settings.model === undefined, ...facts },
    generate: (generation) => engine().generate(generation),
  };
}

export async function stopEngine(): Promise<void> {
  await current?.stop();
}
