import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf, Failure } from '../../base/errors.ts';
import { recoveryFolder } from '../../base/folders.ts';
import { hash } from '../../base/hash.ts';
import { writeAtomically } from '../atomic.ts';

export const RECOVERY_VERSION = 1;

const PRIVATE = { mode: 0o600 };
const RUN_ID = /^[\w-]+$/;

/** The name of a stored copy, which is the hash of its bytes; `null` for no file. */
const Copy = z
  .string()
  .regex(/^[0-9a-f]+$/)
  .nullable();

const Edit = z.object({
  before: Copy,
  after: Copy,
  /** The editor wrote the file, so only the text is known and not the bytes. */
  buffer: z.boolean().optional(),
});
export type Edit = z.infer<typeof Edit>;

const Entry = z.object({
  path: z.string(),
  mode: z.int().optional(),
  /** Each is recorded before it is made, so the last one may never have happened. */
  edits: z.array(Edit).min(1),
  undone: z.boolean().optional(),
});
export type Entry = z.infer<typeof Entry>;

const Manifest = z.object({
  version: z.literal(RECOVERY_VERSION),
  files: z.array(Entry),
  /** Those that the run created. */
  folders: z.array(z.string()),
  commandChanges: z.array(z.string()),
  undone: z.boolean().optional(),
});
export type Manifest = z.infer<typeof Manifest>;

/** One run's recovery folder: a manifest, and a copy of each version of each file that the run edited. */
export class Store {
  readonly folder: string;
  private readonly manifestFile: string;

  constructor(
    private readonly root: string,
    readonly runId: string,
  ) {
    this.folder = recoveryFolder(root, runId);
    this.manifestFile = join(this.folder, 'manifest.json');
  }

  /** Newest first. */
  static all(root: string): Store[] {
    const ids = existsSync(recoveryFolder(root)) ? readdirSync(recoveryFolder(root)) : [];
    return ids
      .filter((id) => RUN_ID.test(id))
      .sort()
      .reverse()
      .map((id) => new Store(root, id));
  }

  /** Undefined if the run changed nothing. */
  load(): Manifest | undefined {
    if (!RUN_ID.test(this.runId)) return undefined;
    let stored: { version?: unknown } | null = null;
    try {
      stored = JSON.parse(readFileSync(this.manifestFile, 'utf8'));
      return Manifest.parse(stored);
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
      const version = stored?.version;
      throw new Failure(
        typeof version === 'number' && version > RECOVERY_VERSION
          ? `${this.manifestFile} has version ${version}; this Handrail reads ${RECOVERY_VERSION}. Update Handrail.`
          : `${this.manifestFile} is damaged or unreadable. The run's originals are the files beside it.`,
      );
    }
  }

  save(manifest: Manifest): void {
    writeAtomically(this.root, this.manifestFile, `${JSON.stringify(manifest, null, 2)}\n`, PRIVATE);
  }

  keep(bytes: Buffer | undefined): string | null {
    if (!bytes) return null;
    const name = hash(bytes);
    if (!existsSync(join(this.folder, name))) writeAtomically(this.root, join(this.folder, name), bytes, PRIVATE);
    return name;
  }

  copy(name: string | null): Buffer | undefined {
    if (name === null) return undefined;
    const file = join(this.folder, name);
    const bytes = existsSync(file) ? readFileSync(file) : undefined;
    if (!bytes || hash(bytes) !== name) throw new Failure(`The recovery copy ${file} is missing or damaged.`);
    return bytes;
  }
}
