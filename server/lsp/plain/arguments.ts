import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, normalize, resolve, sep } from 'node:path';
import { type Attachment, PromptParams } from '../../../shared/methods.ts';
import { realPath, rootOf } from '../paths.ts';
import { validated } from '../requests.ts';

export interface Surroundings {
  roots: readonly string[];
  openFiles: readonly string[];
}

/** The workspace file that an editor means by `name`, which may be relative to a folder that we do not know. */
function fileNamed(name: string, { roots, openFiles }: Surroundings): string | undefined {
  const paths = name.startsWith('file:') ? [name] : roots.map((root) => resolve(root, name));
  if (name.startsWith('~/')) paths.push(join(homedir(), name.slice(2)));
  const files = paths.flatMap((path) => realPath(path) ?? []).filter((file) => rootOf(roots, file));
  return (
    files.find((file) => openFiles.includes(file)) ??
    openFiles.find((file) => file.endsWith(sep + normalize(name))) ??
    files.find((file) => !roots.includes(file) && existsSync(file))
  );
}

/** The strings and numbers among a command's arguments, as one text. */
export function words(args: readonly unknown[]): string {
  return args
    .filter((arg) => typeof arg === 'string' || typeof arg === 'number')
    .join(' ')
    .trim();
}

/** Reads `[FILE [FIRST [LAST]]] TEXT…`, or the parameters of `handrail/prompt`. The text may be empty. */
export function promptFrom(args: readonly unknown[], surroundings: Surroundings): PromptParams {
  const [first, ...rest] = args;
  if (typeof first === 'object' && first !== null) return validated(PromptParams, first);
  const isLine = (arg: unknown): boolean => /^[1-9]\d{0,8}$/.test(String(arg));
  const path = typeof first === 'string' && rest.length > 0 ? fileNamed(first, surroundings) : undefined;
  // A buffer outside the workspace is not attached, and its name and lines are no part of the request.
  const located = path !== undefined || (args.length === 4 && isLine(rest[0]) && isLine(rest[1]));
  const lineCount = located && isLine(rest[0]) ? (isLine(rest[1]) ? 2 : 1) : 0;
  const text = words(located ? rest.slice(lineCount) : args);
  if (path === undefined) return located ? { text, attachments: [] } : { text };
  const lines = rest.slice(0, lineCount).map(Number);
  const attachment: Attachment =
    lineCount > 0
      ? { kind: 'selection', path, startLine: Math.min(...lines), endLine: Math.max(...lines) }
      : { kind: 'file', path };
  return { text, attachments: [attachment] };
}
