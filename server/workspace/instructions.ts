import { realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Seen } from '../../shared/events.ts';
import { Refusal } from '../base/errors.ts';
import type { Run } from '../base/run.ts';
import { CHARS_PER_TOKEN } from '../base/tokens.ts';
import { foldersAbove, relativeTo } from './discovery/relative.ts';
import type { Files, TextFile } from './files.ts';
import { showFile } from './show.ts';

const NAME = 'AGENTS.md';

/**
 * Every AGENTS.md from the root down to `paths` that the model has not seen in its current form, rendered for it.
 * Together they take at most `budget` characters, by default a third of the window.
 */
export async function unseenInstructions(
  run: Run,
  read: Files['read'],
  paths: string | readonly string[],
  budget = (run.settings.contextTokens * CHARS_PER_TOKEN) / 3,
): Promise<{ text: string; shown: Seen[] } | undefined> {
  const folders = new Set(['.', ...[paths].flat().flatMap((path) => [...foldersAbove(path), path])]);
  const found = await Promise.all([...folders].map((folder) => readInstructions(run, read, folder)));
  const unseen = found.filter((file) => file !== undefined).filter((file) => file.text.trim() && !isKnown(run, file));
  if (unseen.length === 0) return undefined;

  let spare = budget;
  const texts = new Map<TextFile, string>();
  for (const file of unseen.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = render(run, file, Math.floor(spare / (unseen.length - texts.size)));
    texts.set(file, text);
    spare -= text.length;
  }
  return {
    text: unseen.map((file) => texts.get(file)).join('\n\n'),
    shown: unseen.map(({ path, hash }) => ({ path, kind: 'instructions', hash })),
  };
}

async function readInstructions(run: Run, read: Files['read'], folder: string): Promise<TextFile | undefined> {
  const path = posix.join(folder, NAME);
  // It is often a link to another tool's instructions. The target is subject to every rule of `read`.
  const real = await realpath(join(run.root, path)).catch(() => undefined);
  if (!real && !run.editor.buffer(join(run.root, path))) return undefined;
  try {
    const file = await read((real && relativeTo(run.root, real)) ?? path);
    return file && { ...file, path };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    run.emit({ type: 'notice', level: 'warning', text: `The model does not get ${path}. ${error.message}` });
    return undefined;
  }
}

function isKnown({ workingSet }: Run, { path, hash }: TextFile): boolean {
  const asFile = workingSet.files.get(path);
  return workingSet.instructions.get(path) === hash || (asFile?.hash === hash && asFile.whole);
}

function render(run: Run, file: TextFile, budget: number): string {
  const heading = 'Follow these rules from ';
  const { text, clipped } = showFile(file, { budget: budget - heading.length });
  if (clipped) {
    const notice = `${file.path} is too long for the context window, so the model got only its beginning.`;
    run.emit({ type: 'notice', level: 'warning', text: `${notice} Shorten it, or raise contextTokens.` });
  }
  return heading + text;
}
