import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { escape as escapeForUrl } from 'node:querystring';
import { decode } from '../encoding.ts';
import { Refusal } from '../errors.ts';
import { escaped } from '../regex.ts';
import { isEnvironmentFile, isSecret } from '../secret-files.ts';
import { findSecretFiles } from './find.ts';
import { namesSecret, type Secret, secretsIn, secretsOfFile, secretsPrinted } from './values.ts';

const MOST_FILE_BYTES = 256 * 1024;
/** Bounds the cost of masking. The environment and the nearest files come first. */
const MOST_SECRETS = 5000;
const MASK = /\[secret(?::[\w.#-]+)?\]/g;
/** What is left of a value that a test runner, or Handrail, has cut short. */
const CUT = /(?<![\w+/=-])[\w+/=-]{8,}(?=\.\.\.|…)|(?<=\.\.\.|…)[\w+/=-]{8,}/g;
/** Fields that programs read, and an image's bytes. */
const KEPT = /^(?:type|role|id|runId|conversationId|root|recoveryDir|path|changedFiles|hash|status|data)$/;

function mapStrings<T>(value: T, map: (text: string) => string, kept?: RegExp): T {
  if (typeof value === 'string') return map(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map, kept)) as T;
  if (!value || typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    // A call's arguments are the model's, whatever they are named.
    kept?.test(key) ? item : mapStrings(item, map, key === 'args' ? undefined : kept),
  ]);
  return Object.fromEntries(entries);
}

/** The longest wins. `NAME=word` must end there, or it would take the start of another value for that word. */
function patternOf(texts: string[]): RegExp {
  const sources = texts
    .sort((a, b) => b.length - a.length)
    .map((text) => escaped(text) + (/^\w+=\w{1,11}$/.test(text) ? '(?![\\w-])' : ''));
  return new RegExp([MASK.source, ...sources].join('|'), 'g');
}

function textOf(file: string): string {
  try {
    const stats = statSync(file);
    return (stats.isFile() && stats.size <= MOST_FILE_BYTES && decode(readFileSync(file))?.raw) || '';
  } catch {
    return '';
  }
}

/**
 * The values that must not reach the model or the log. Each has a mask of its own, which turns back into the value in
 * what the model writes, so that a file with a secret in it can be edited and is never given a mask.
 */
export class Secrets {
  /** Absolute paths. */
  readonly files: Set<string>;
  private readonly masks = new Map<string, string>();
  private readonly values = new Map<string, string>();
  /** Those whose name says that they are secret. */
  private readonly sure = new Map<string, string>();
  private pattern: RegExp | undefined;

  constructor(
    private readonly root: string,
    apiKeyEnv?: string,
  ) {
    for (const [name, value = ''] of Object.entries(process.env))
      this.add(secretsIn(name === apiKeyEnv ? 'API_KEY' : name, value, false));
    this.files = new Set(findSecretFiles(root));
    this.learn('');
  }

  /** Call it with each command's output, since a command can show or store new secrets. */
  learn(output: string): void {
    for (const file of this.files) this.add(secretsOfFile(textOf(file), isEnvironmentFile(basename(file))));
    this.add(secretsPrinted(output));
  }

  /** Takes in those of the files, just written, that may hold credentials. */
  watch(written: readonly string[]): void {
    const found = written.filter((file) => isSecret(basename(file)));
    for (const file of found) this.files.add(file);
    if (found.length > 0) this.learn('');
  }

  /** `value` with every secret in its strings masked. */
  mask<T>(value: T): T {
    if (this.masks.size === 0) return value;
    this.pattern ??= patternOf([...this.masks.keys()]);
    const { pattern } = this;
    const isPiece = (piece: string): boolean =>
      [...this.masks.keys()].some((text) => text.startsWith(piece) || text.endsWith(piece));
    const mask = (text: string): string => {
      const masked = text.replace(pattern, (found) => this.masks.get(found) ?? found);
      return /\.\.\.|…/.test(masked) ? masked.replace(CUT, (piece) => (isPiece(piece) ? '[secret]' : piece)) : masked;
    };
    return mapStrings(value, mask, KEPT);
  }

  unmask<T>(value: T): T {
    return mapStrings(value, (text) => text.replace(MASK, (mask) => this.values.get(mask) ?? mask));
  }

  /** A file as a command may see it unasked. */
  redacted(file: string): string {
    return isEnvironmentFile(basename(file)) ? this.mask(textOf(file)) : 'This file may hold credentials.\n';
  }

  /** Refuses text that brings a mask, or a secret, to a place where it was not. */
  refuseNew(before: string, after: string, mayHoldSecrets = false): void {
    const isNew = (text: string): boolean => after.includes(text) && !before.includes(text);
    const mask = after.match(MASK)?.find((found) => found !== '[secret]' && isNew(found));
    const name = mayHoldSecrets ? undefined : [...this.sure].find(([value]) => isNew(value))?.[1];
    if (mask ?? name)
      throw new Refusal(`${mask ?? name} is a secret. Nothing changed. Read it from the environment, by its name.`);
  }

  private add(secrets: readonly Secret[]): void {
    for (const { name, value } of secrets) {
      if (this.masks.has(value) || this.masks.size >= MOST_SECRETS || this.root.includes(value)) continue;
      const weak = value.startsWith(`${name}=`);
      if (namesSecret(name) && !weak) this.sure.set(value, name);
      for (const spelling of new Set([
        value,
        JSON.stringify(value).slice(1, -1),
        ...(weak ? [] : [escapeForUrl(value)]),
      ])) {
        let mask = `[secret:${name}]`;
        for (let n = 2; this.values.has(mask); n++) mask = `[secret:${name}#${n}]`;
        this.masks.set(spelling, mask);
        this.values.set(mask, spelling);
      }
      this.pattern = undefined;
    }
  }
}

const all = new WeakMap<object, Secrets>();

/** One run's secrets. They are looked for at the first call. */
export function secretsOf(run: { root: string; settings: { apiKeyEnv?: string } }): Secrets {
  const secrets = all.get(run) ?? new Secrets(run.root, run.settings.apiKeyEnv);
  all.set(run, secrets);
  return secrets;
}
