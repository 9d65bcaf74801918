import type { ModelSummary } from '../../shared/methods.ts';
import type { Settings } from '../../shared/settings.ts';
import { addressOf } from './address.ts';
import type { ConnectOptions } from './backend.ts';
import type { Model } from './model.ts';
import { installedModels, pickModel } from './ollama/catalog.ts';
import { ollamaServer } from './ollama/client.ts';
import { connectOllama } from './ollama/connect.ts';
import { supervise } from './supervise.ts';

export type { ConnectOptions };

/** Rejects with a `Failure` that names the remedy, or a `Denial` if a download was declined. */
export async function connect(options: ConnectOptions): Promise<Model> {
  const { settings } = options;
  return supervise(await connectOllama(ollamaServer(addressOf(settings), settings), options), settings);
}

export async function listModels(
  settings: Settings,
  signal: AbortSignal,
): Promise<{ models: ModelSummary[]; current?: string }> {
  const server = ollamaServer(addressOf(settings), settings);
  const installed = await installedModels(server, signal);
  const current = settings.model ?? (await pickModel(server, installed, signal))?.name;
  return { models: installed.map(({ remoteHost: _, ...model }) => model), current };
}

/** Ends the embedded engine, if it runs. */
export async function shutDownModels(): Promise<void> {}
