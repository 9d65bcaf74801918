import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import { storeFolder } from '../base/folders.ts';

export type Ownership = Pick<fs.Stats, 'mode'> & Partial<Pick<fs.Stats, 'uid' | 'gid'>>;

const TEMPORARY = /^\.handrail-(\d+)-[0-9a-f]+\.tmp$/;

const CAUSES = new Map([
  ['ENOSPC', 'the disk is full (no space left). Free some space and try again'],
  ['EDQUOT', 'the disk quota is used up. Free some space and try again'],
  ['EFBIG', 'it is too large for the file size limit. Raise the limit and try again'],
  ['EROFS', 'the file system is read-only'],
  ['EACCES', 'permission was denied'],
  ['EPERM', 'permission was denied'],
  ['EBUSY', 'another program holds it open'],
]);

/** `doing` completes "Could not …". */
export function diskFailure(doing: string, error: unknown, outcome: string): Failure {
  const cause = CAUSES.get(codeOf(error) ?? '');
  return new Failure(`Could not ${doing}: ${cause ? `${cause} (${codeOf(error)})` : messageOf(error)}. ${outcome}`);
}

/** For a step whose failure must not stop the work, or hide the error that led to it. */
export function attempt(action: () => void): void {
  try {
    action();
  } catch {
    // The caller can do without.
  }
}

function notesFolder(root: string): string {
  return join(storeFolder(root), 'writing');
}

function fill(file: string, bytes: Uint8Array | string, like: Ownership | undefined): void {
  const descriptor = fs.openSync(file, 'wx', like ? 0o600 : 0o666);
  try {
    fs.writeFileSync(descriptor, bytes);
    if (like) {
      attempt(() => fs.fchownSync(descriptor, -1, like.gid ?? -1));
      attempt(() => fs.fchownSync(descriptor, like.uid ?? -1, -1));
      // Some file systems have no modes.
      attempt(() => fs.fchmodSync(descriptor, like.mode & 0o7777));
    }
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Leaves `file` wholly old or wholly new. It is synchronous so that nothing comes between a caller's last look at the
 * file and the write. The temporary file is noted in `root`'s store first, for `sweep` to find after a kill.
 */
export function writeAtomically(root: string, file: string, bytes: Uint8Array | string, like?: Ownership): void {
  const name = `.handrail-${process.pid}-${randomBytes(4).toString('hex')}.tmp`;
  const [temporary, note] = [join(dirname(file), name), join(notesFolder(root), name)];
  // Undo must work even when the store's disk is full.
  attempt(() => {
    fs.mkdirSync(dirname(note), { recursive: true, mode: 0o700 });
    fs.writeFileSync(note, temporary);
  });
  try {
    fs.mkdirSync(dirname(file), { recursive: true });
    fill(temporary, bytes, like);
    fs.renameSync(temporary, file);
  } finally {
    for (const leftover of [temporary, note]) attempt(() => fs.unlinkSync(leftover));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Deletes the temporary files of writers that were killed. */
export function sweep(root: string): void {
  attempt(() => {
    for (const name of fs.readdirSync(notesFolder(root))) {
      const pid = Number(TEMPORARY.exec(name)?.[1]);
      if (!pid || (pid !== process.pid && isRunning(pid))) continue;
      const note = join(notesFolder(root), name);
      const temporary = fs.readFileSync(note, 'utf8');
      if (basename(temporary) === name) fs.rmSync(temporary, { force: true });
      fs.rmSync(note, { force: true });
    }
  });
}
