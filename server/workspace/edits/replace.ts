import { Refusal } from '../../base/errors.ts';
import type { Run } from '../../base/run.ts';
import type { TextFile } from '../files.ts';

export function replaceOnce(_run: Run, { path, text }: TextFile, old: string, replacement: string): string {
  const at = text.indexOf(old);
  if (at < 0 || text.includes(old, at + 1)) throw new Refusal(`old must match one place in ${path}. Nothing changed.`);
  return text.slice(0, at) + replacement + text.slice(at + old.length);
}
