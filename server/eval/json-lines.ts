import { readFileSync } from 'node:fs';
import type * as z from 'zod';
import { messageOf, UsageError } from '../base/errors.ts';

export function readGiven(file: string): string {
  try {
    return readFileSync(file, 'utf8').replace(/^\ufeff/, '');
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}.`);
  }
}

/** Parses JSON of a known shape. `where` names it in the error. */
export function parseAs<T>(schema: z.ZodType<T>, text: string, where: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UsageError(`${where}: not valid JSON.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UsageError(`${where}: ${issue?.path.join('.') || 'the value'} is wrong. ${issue?.message}.`);
}

export function parseLines<T>(schema: z.ZodType<T>, text: string, file: string): T[] {
  return text.split('\n').flatMap((line, i) => (line.trim() ? [parseAs(schema, line, `${file}, line ${i + 1}`)] : []));
}
