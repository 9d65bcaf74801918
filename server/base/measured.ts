import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { codeOf, messageOf, UsageError } from './errors.ts';
import { dataFolder } from './folders.ts';

export type DialectName = 'native' | 'text';

const Measured = z.object({ version: z.literal(1), dialects: z.record(z.string(), z.enum(['native', 'text'])) });
type Measured = z.infer<typeof Measured>;

/** Families that were measured with both, whatever size they report. docs/performance.md has the figures. */
const KNOWN: readonly (readonly [RegExp, DialectName])[] = [[/smollm[23]/i, 'text']];

const file = (): string => join(dataFolder(), 'dialects.json');

function load(): Measured {
  try {
    return Measured.parse(JSON.parse(readFileSync(file(), 'utf8')));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return { version: 1, dialects: {} };
    throw new UsageError(
      `${file()} cannot be read (${messageOf(error).slice(0, 80)}). Delete it to go back to the defaults.`,
    );
  }
}

const keyOf = (model: string): string => (model.endsWith('.gguf') ? basename(model) : model.replace(/:latest$/, ''));

/** The dialect that did better for `model`: on this machine, or else in Handrail's own measurements. */
export function measuredDialect(model: string): DialectName | undefined {
  const own = new Map(Object.entries(load().dialects));
  return own.get(keyOf(model)) ?? KNOWN.find(([family]) => family.test(model))?.[1];
}

export function rememberDialect(model: string, dialect: DialectName): void {
  const { version, dialects } = load();
  mkdirSync(dataFolder(), { recursive: true });
  writeFileSync(`${file()}.tmp`, JSON.stringify({ version, dialects: { ...dialects, [keyOf(model)]: dialect } }));
  renameSync(`${file()}.tmp`, file());
}
