import { realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Seen } from '../../shared/events.ts';
import { Refusal } from '../base/errors.ts';
import type { Run } from '../base/run.ts';
import { CHARS_PER_TOKEN } from '../base/tokens.ts';
import { foldersAbove, relativeTo } from './discovery/relative.ts';
import type { Files, TextFile } from './files.ts';
import { shareOut } from './shares.ts';
import { showFile } from './show.ts';

interface Rules {
  text: string;
  shown: Seen[];
}

const NAME = 'AGENTS.md';
const HEADING = 'Follow these rules from ';
const warnings = new WeakMap<Run, Set<string>>();

/**
 * Every AGENTS.md from the root down to `paths` that the model has not seen in its current form, rendered for it.
 * Together they take at most `budget` characters, by default a third of the window.
 */
export async function unseenInstructions(
  run: Run,
  read: Files['read'],
  paths: string | readonly string[],
  budget = (run.settings.contextTokens * CHARS_PER_TOKEN) / 3,
): Promise<Rules | undefined> {
  const folders = new Set(['.', ...[paths].flat().flatMap((path) => [...foldersAbove(path), path])]);
  const found = await readAll(run, read, folders);
  return render(
    run,
    found.filter((file) => !isKnown(run, file)),
    budget,
  );
}

/** Every AGENTS.md that the model has met, as it now stands, for a prompt that is written anew. */
export async function knownInstructions(run: Run, read: Files['read'], budget: number): Promise<Rules | undefined> {
  const { instructions, files } = run.workingSet;
  const met = [...instructions.keys(), ...files.keys()].filter((path) => posix.basename(path) === NAME);
  return render(run, await readAll(run, read, new Set(met.map(posix.dirname))), budget);
}

async function readAll(run: Run, read: Files['read'], folders: Set<string>): Promise<TextFile[]> {
  const found = await Promise.all([...folders].map((folder) => readInstructions(run, read, folder)));
  return found.filter((file) => file !== undefined).filter((file) => file.text.trim());
}

function render(run: Run, files: readonly TextFile[], budget: number): Rules | undefined {
  if (files.length === 0) return undefined;
  const rendered = shareOut(
    budget - files.length * HEADING.length,
    files.map((file) => (share: number) => showFile(file, { budget: share })),
  );
  for (const { shown } of rendered.filter(({ clipped }) => clipped)) {
    const notice = `${shown.path} is too long for the context window, so the model got only its beginning.`;
    warnOnce(run, `${notice} Shorten it, or raise contextTokens.`);
  }
  return {
    text: rendered.map(({ text }) => HEADING + text).join('\n\n'),
    shown: files.map(({ path, hash }) => ({ path, kind: 'instructions', hash })),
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
    warnOnce(run, `The model does not get ${path}. ${error.message}`);
    return undefined;
  }
}

function warnOnce(run: Run, text: string): void {
  const given = warnings.get(run) ?? new Set<string>();
  if (!given.has(text)) run.emit({ type: 'notice', level: 'warning', text });
  warnings.set(run, given.add(text));
}

function isKnown({ workingSet }: Run, { path, hash }: TextFile): boolean {
  const asFile = workingSet.files.get(path);
  return workingSet.instructions.get(path) === hash || (asFile?.hash === hash && asFile.whole);
}
