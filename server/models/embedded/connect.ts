import { basename } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { switchesOf } from '../../base/policy.ts';
import type { Backend, ConnectOptions } from '../backend.ts';
import { Engine } from './engine.ts';
import { childEnvironment, engineFolder } from './install.ts';
import { provide } from './provide.ts';
import { defaultModel, locate, prefixesFolder } from './store.ts';

/** Memory seldom holds two models, so asking for another replaces this one. */
let current: Engine | undefined;

function threadsWanted(): number | undefined {
  const given = process.env.HANDRAIL_THREADS?.trim();
  if (!given) return undefined;
  if (!/^[1-9]\d{0,2}$/.test(given))
    throw new UsageError(`HANDRAIL_THREADS is "${given}", not a number from 1 to 999.`);
  return Number(given);
}

export async function connectEmbedded(options: ConnectOptions): Promise<Backend> {
  const { settings, signal } = options;
  const weights = locate(settings.model ?? defaultModel());
  await provide(weights, options);
  const worker = await import('./worker.ts');
  const { speculation, savedPrefix } = switchesOf(settings);
  const wanted = {
    folder: engineFolder(),
    file: weights.file,
    contextTokens: settings.contextTokens,
    threads: threadsWanted(),
    speculation,
    prefixes: savedPrefix ? prefixesFolder() : undefined,
  };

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
