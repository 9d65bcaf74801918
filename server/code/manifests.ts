import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../base/encoding.ts';

const MAX_BYTES = 512 * 1024;

/** A small regular file's text on disk, which is what a check reads. */
export function readSmall(root: string, path: string): string | undefined {
  try {
    const stats = statSync(join(root, path));
    return stats.isFile() && stats.size <= MAX_BYTES ? decode(readFileSync(join(root, path)))?.raw : undefined;
  } catch {
    return undefined;
  }
}

/** The fields of a package.json; none when it is missing or damaged. */
export function parseManifest(text: string | null | undefined): Record<string, unknown> {
  try {
    return { ...JSON.parse(text?.trim() ?? '') };
  } catch {
    return {};
  }
}

export function scriptsOf(manifest: Record<string, unknown>): Map<string, string> {
  const entries = Object.entries(manifest.scripts ?? {});
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export function readScripts(folder: string): Map<string, string> {
  return scriptsOf(parseManifest(readSmall(folder, 'package.json')));
}

/** What `npm init` writes. */
export function isPlaceholder(script: string): boolean {
  return script.trim() === '' || /no tests? specified/i.test(script);
}

/** The commands of a Makefile's target, or undefined if it has no such target. */
export function makeRecipe(makefile: string, target: string): string[] | undefined {
  const lines = makefile.replace(/\\\r?\n/g, ' ').split(/\r?\n/);
  const start = lines.findIndex((line) => /^([\w. -]+):(?!=)/.exec(line)?.[1]?.split(' ').includes(target));
  if (start < 0) return undefined;
  const rest = lines.slice(start + 1).filter((line) => !/^\s*(?:#|$)/.test(line));
  const end = rest.findIndex((line) => !line.startsWith('\t'));
  const inline = (lines[start] ?? '').split(';').slice(1).join(';');
  return [inline, ...(end < 0 ? rest : rest.slice(0, end))].map((line) => line.trim()).filter(Boolean);
}

export function readMakefile(folder: string): string {
  return readSmall(folder, 'GNUmakefile') ?? readSmall(folder, 'Makefile') ?? readSmall(folder, 'makefile') ?? '';
}
