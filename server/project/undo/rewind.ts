import { decode, encode, unencodable } from '../../base/encoding.ts';
import { Refusal } from '../../base/errors.ts';
import { type Clash, merge, unformatted } from '../edits/merge.ts';
import { withEndingsOf } from '../files/line-endings.ts';
import { sameBytes } from '../files/swap.ts';
import type { Edit, Store } from './manifest.ts';
import { sameVersion, textOf, type Version } from './version.ts';

type State = Version | undefined;

/** Taking a change back would destroy someone else's work. The message completes "it is left as it is:". */
export class Conflict extends Refusal {
  constructor(
    message: string,
    readonly clashes: Clash[] = [],
  ) {
    super(message);
  }
}

/** An editor chooses the line endings of what it writes, the last one included. */
function sameText(a: State, b: State): boolean {
  const [first, second] = [a, b].map((version) => textOf(version)?.replace(/\n$/, ''));
  return first !== undefined && first === second;
}

async function merged(path: string, before: State, after: State, now: State): Promise<Buffer | undefined> {
  if (!now) throw new Conflict('it has been deleted since');
  if (!after) throw new Conflict('it has been created again since');
  const [old, edited, text] = [textOf(before), textOf(after), textOf(now)];
  const decoded = decode(now.bytes);
  const changed = now.dirty ? 'it has unsaved changes in the editor' : 'it has been changed since';
  if (!decoded || old === undefined || typeof edited !== 'string' || typeof text !== 'string')
    throw new Conflict(changed);
  if (old === null) {
    if (unformatted(edited) === unformatted(text)) return undefined;
    throw new Conflict(changed);
  }
  const result = merge(path, edited, text, old);
  if (typeof result !== 'string') throw new Conflict(`${changed}, at or beside the same lines`, result);
  if (unencodable(result, decoded.encoding)) throw new Conflict('its encoding has been changed since');
  return encode(await withEndingsOf(decoded.raw, result), decoded.encoding);
}

/** `now` without the change from `before` to `after`. That change may never have been made. */
async function without(path: string, before: State, after: State, now: State, loosely = false): Promise<State> {
  const matches = (version: State): boolean =>
    sameBytes(now?.bytes, version?.bytes) || (loosely && sameText(now, version));
  let bytes = now?.bytes;
  if (matches(after)) bytes = before?.bytes;
  else if (!matches(before) && !sameBytes(before?.bytes, after?.bytes)) bytes = await merged(path, before, after, now);
  const mode = !now || now.mode === after?.mode ? (before?.mode ?? now?.mode) : now.mode;
  return bytes && { bytes, mode, dirty: now?.dirty };
}

/** The file without `edits`, and with what others did between and after them. Throws a `Conflict`. */
export async function rewind(store: Store, path: string, edits: readonly Edit[], current: State): Promise<State> {
  const first = edits[0];
  if (!first) return current;
  // If it is the run that brought the original back, it may have dropped someone's work on the way.
  if (edits.every(({ after }) => after !== first.before) && sameVersion(current, store.before(first))) return current;
  let now = current;
  for (const edit of edits.toReversed()) {
    try {
      now = await without(path, store.before(edit), store.after(edit), now, edit.buffer || current?.dirty);
    } catch (error) {
      // The run made the file, someone wrote in it, and the run deleted it: it is theirs now, so it comes back.
      if (error instanceof Conflict && !current && now && edit.before === null) return now;
      throw error;
    }
  }
  return now;
}
