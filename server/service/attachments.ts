import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Attachment } from '../../shared/methods.ts';

/** `@path`, `@"a path"`, and either with `:line` or `:from-to`. Punctuation that ends a sentence is no part of it. */
const MENTION = /(?<!\S)@(?:"([^"\n]{1,400})"|(\S{1,400}?))(?::(\d{1,9})(?:-(\d{1,9}))?)?(?=[.,;:!?)]{0,3}(?:\s|$))/g;
const MOST_MENTIONS = 50;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The given attachments, and the files that `text` names with `@`. A decorator or a handle is no file, and stays text. */
export function attachmentsOf(root: string, text: string, given: readonly Attachment[] = []): Attachment[] {
  const all = [...given];
  for (const [, quoted, bare, from, to] of [...text.matchAll(MENTION)].slice(0, MOST_MENTIONS)) {
    const path = quoted ?? bare ?? '';
    const startLine = Number(from) || undefined;
    const isKnown = all.some((other) => other.path === path && other.startLine === startLine);
    // Looking at a network path would already contact its host.
    if (isKnown || /^[\\/]{2}/.test(path) || !isFile(resolve(root, path))) continue;
    all.push(
      startLine ? { kind: 'selection', path, startLine, endLine: Number(to) || startLine } : { kind: 'file', path },
    );
  }
  return all;
}
