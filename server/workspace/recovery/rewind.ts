import { Refusal } from '../../base/errors.ts';
import { takeBack } from '../edits/diff.ts';
import { decode, encode } from '../encoding.ts';
import { toLf, withEndingsOf } from '../line-endings.ts';
import type { Snapshot } from '../snapshot.ts';
import type { Entry, Store } from './manifest.ts';

/** A file's bytes; undefined for no file. */
type Version = Buffer | undefined;

export function textOf(version: Version): string | null {
  return version ? toLf(decode(version)?.raw ?? '') : null;
}

/** `loosely` is for what an editor wrote or holds: it chooses the line endings, the last one included. */
export function sameVersion(a: Version, b: Version, loosely = false): boolean {
  if (!a || !b) return a === b;
  return a.equals(b) || (loosely && textOf(a)?.replace(/\n$/, '') === textOf(b)?.replace(/\n$/, ''));
}

async function without(before: Version, after: Version, version: Version): Promise<Buffer> {
  const decoded = version && decode(version);
  const [old, edited] = [textOf(before), textOf(after)];
  if (decoded && old !== null && edited !== null) {
    const text = await takeBack(old, edited, toLf(decoded.raw));
    if (text !== undefined) return encode(await withEndingsOf(decoded.raw, text), decoded.encoding);
  }
  throw new Refusal("someone else changed the same lines between two of the run's edits");
}

/** The file without the run's edits, and with what others did between them. A conflict is a `Refusal`. */
export async function rewind(store: Store, entry: Entry, current: Snapshot | undefined): Promise<Version> {
  let version: Version = current?.bytes;
  if (sameVersion(version, store.copy(entry.edits[0]?.before ?? null))) return version;
  for (const edit of entry.edits.toReversed()) {
    const [before, after] = [store.copy(edit.before), store.copy(edit.after)];
    const loosely = edit.buffer || current?.dirty;
    if (sameVersion(version, after, loosely)) version = before;
    else if (sameVersion(version, before, loosely)) continue;
    else if (edit !== entry.edits.at(-1)) version = await without(before, after, version);
    else if (current?.dirty) throw new Refusal('it has unsaved changes in the editor');
    else
      throw new Refusal(`it was ${current ? (after ? 'changed' : 'created again') : 'deleted'} after the run's edit`);
  }
  return version;
}
