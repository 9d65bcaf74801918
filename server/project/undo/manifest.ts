import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf, Failure } from '../../base/errors.ts';
import { recoveryFolder } from '../../base/folders.ts';
import { hash } from '../../base/hash.ts';
import { writeAtomically } from '../files/atomic.ts';
import { removeFolder } from '../sandbox/temporary.ts';
import type { Version } from './version.ts';

const RECOVERY_VERSION = 3;

const PRIVATE = { mode: 0o600 };
const RUN_ID = /^[\w-]+$/;

/** The name of a stored copy, which is the hash of its bytes; `null` for no file. */
const Copy = z
  .string()
  .regex(/^[0-9a-f]+$/)
  .nullable();

/** A path that stays inside the workspace. */
const Path = z.string().refine((path) => !path.split('/').some((name) => ['', '..', '.git'].includes(name)));

const Edit = z.object({
  before: Copy,
  after: Copy,
  beforeMode: z.int().optional(),
  afterMode: z.int().optional(),
  /** The editor wrote the file, so only the text is known and not the bytes. */
  buffer: z.boolean().optional(),
  /** It may as well be the user's own work, so only a forced undo takes it back. */
  unsure: z.boolean().optional(),
});
export type Edit = z.infer<typeof Edit>;

const Entry = z.object({
  path: Path,
  /** Handrail's own are recorded before they are made, so the last one may never have happened. */
  edits: z.array(Edit).min(1),
  /** What undo did to the file, for redo; also recorded beforehand. The files of one undo share a `time`. */
  undo: Edit.extend({ time: z.number() }).optional(),
  undone: z.boolean().optional(),
});
export type Entry = z.infer<typeof Entry>;

/** A file or a whole folder that a command replaced. The side that is not in the workspace is in the store, as it was. */
const Move = z.object({
  id: z.int().min(0),
  path: z.string().refine((path) => !path.split('/').some((name) => name === '' || name === '..')),
  /** The marks of the two sides; `null` for nothing. */
  before: Copy,
  after: Copy,
  /** `ignored`: git ignores it. `minor`: it replaced nothing of the user's, and is no reason to undo the run. */
  weight: z.enum(['ignored', 'minor']).optional(),
  /** When it was undone. */
  undone: z.number().optional(),
  /** An undo has left it, so only a forced one comes back to it. */
  passed: z.boolean().optional(),
});
export type Move = z.infer<typeof Move>;

/** Version 2 has no `moves`. */
const Current = z.object({
  version: z.literal([2, RECOVERY_VERSION]).transform(() => RECOVERY_VERSION),
  files: z.array(Entry),
  /** In the order that they were made, and recorded beforehand. */
  moves: z.array(Move).default([]),
  /** Those that the run created. */
  folders: z.array(Path),
  /** Those that undo had to make again, for redo to remove. */
  remade: z.array(Path).optional(),
  /** What changed while a command ran and is not taken back. */
  left: z.array(z.string()),
  /** Nothing more is owed to the user: an undo has named what is `left`, or only checks left anything. */
  reported: z.boolean().optional(),
});
export type Manifest = z.infer<typeof Current>;

/** Version 1 has one mode a file, and nothing but the names of what commands changed. */
const First = z
  .object({
    version: z.literal(1),
    files: z.array(Entry.extend({ mode: z.int().optional() })),
    folders: z.array(Path),
    commandChanges: z.array(z.string()),
    undone: z.boolean().optional(),
  })
  .transform(
    ({ files, folders, commandChanges, undone }): Manifest => ({
      version: RECOVERY_VERSION,
      files: files.map(({ mode, edits, ...entry }) => ({
        ...entry,
        edits: edits.map((edit) => ({ ...edit, beforeMode: mode, afterMode: mode })),
      })),
      moves: [],
      folders,
      left: commandChanges,
      reported: undone,
    }),
  );

export function emptyManifest(): Manifest {
  return { version: RECOVERY_VERSION, files: [], moves: [], folders: [], left: [], reported: true };
}

/** One run's recovery folder: a manifest, and a copy of each version of each file that the run changed. */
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
      return (stored?.version === 1 ? First : Current).parse(stored);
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
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeAtomically(this.root, this.manifestFile, `${JSON.stringify(manifest, null, 2)}\n`, PRIVATE);
  }

  remove(): void {
    // The manifest goes first, so that a kill leaves no record without its copies.
    rmSync(this.manifestFile, { force: true });
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** As `remove`, for a store that may hold large or read-only folders. */
  async erase(): Promise<void> {
    rmSync(this.manifestFile, { force: true });
    await removeFolder(this.folder);
  }

  /** Where one side of a move is kept. */
  slot({ id }: Move, side: 'before' | 'after'): string {
    return join(this.folder, 'moved', `${id}.${side}`);
  }

  /** Stores both versions. A command may change thousands of files, so `quickly` does not wait for the disk. */
  keep(before: Version | undefined, after: Version | undefined, quickly = false): Edit {
    const names = { before: this.store(before?.bytes, quickly), after: this.store(after?.bytes, quickly) };
    return { ...names, beforeMode: before?.mode, afterMode: after?.mode };
  }

  before(edit: Edit): Version | undefined {
    return edit.before === null ? undefined : { bytes: this.copy(edit.before), mode: edit.beforeMode };
  }

  after(edit: Edit): Version | undefined {
    return edit.after === null ? undefined : { bytes: this.copy(edit.after), mode: edit.afterMode };
  }

  private store(bytes: Buffer | undefined, quickly: boolean): string | null {
    if (!bytes) return null;
    const name = hash(bytes);
    const file = join(this.folder, name);
    if (existsSync(file)) return name;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (quickly) {
      writeFileSync(`${file}.part`, bytes, PRIVATE);
      renameSync(`${file}.part`, file);
    } else writeAtomically(this.root, file, bytes, PRIVATE);
    return name;
  }

  private copy(name: string): Buffer {
    const file = join(this.folder, name);
    const bytes = existsSync(file) ? readFileSync(file) : undefined;
    if (!bytes || hash(bytes) !== name) throw new Failure(`The recovery copy ${file} is missing or damaged.`);
    return bytes;
  }
}
