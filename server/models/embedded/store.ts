import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import type { ModelSummary } from '../../../shared/methods.ts';
import { UsageError } from '../../base/errors.ts';
import { dataFolder } from '../../base/folders.ts';
import { memoryBytes, parametersIn, rank, suggestedModel } from '../choose.ts';

const HUB_NAME = /^hf:(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w.+-]*\/)*\w[\w.+-]*\.gguf)$/i;

export interface Weights {
  name: string;
  file: string;
  /** Where the file can be downloaded. */
  url?: string;
}

function modelsFolder(): string {
  return join(dataFolder(), 'models', 'v1');
}

/** Saved states of the model, each after the start of a prompt. They hold that start, so they are the user's data. */
export function prefixesFolder(): string {
  return join(dataFolder(), 'prefixes', 'v1');
}

/** `name` is a path, or `hf:OWNER/REPOSITORY/FILE.gguf`. */
export function locate(name: string): Weights {
  if (!/^hf:/i.test(name)) return { name, file: resolve(name.replace(/^~(?=[\\/])/, () => homedir())) };
  const [, repository, path] = HUB_NAME.exec(name) ?? [];
  if (!repository || !path) throw new UsageError(`"${name}" is not of the form hf:OWNER/REPOSITORY/FILE.gguf.`);
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  return { name, file: join(modelsFolder(), repository, path), url: `${hub}/${repository}/resolve/main/${path}` };
}

export function downloadedModels(): ModelSummary[] {
  const folder = modelsFolder();
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return paths
    .filter((path) => /\.gguf$/i.test(path))
    .map((path) => ({
      name: `hf:${path.replaceAll(sep, '/')}`,
      parameters: parametersIn(path),
      bytes: statSync(join(folder, path), { throwIfNoEntry: false })?.size,
      remote: false,
    }));
}

/** The best downloaded model, or else the one to offer. */
export function defaultModel(): string {
  return rank(downloadedModels(), memoryBytes())[0]?.name ?? suggestedModel(memoryBytes()).gguf;
}
