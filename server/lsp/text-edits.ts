import type { TextEdit } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';

const DIFF_TIMEOUT_MS = 200;

interface Splice {
  start: number;
  removed: string;
  added: string;
}

/** A position inside a surrogate pair or a CRLF means something else in each editor. */
function splitsPair(text: string, offset: number): boolean {
  return offset > 0 && /^(?:\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(text.slice(offset - 1, offset + 1));
}

function narrowed({ start, removed, added }: Splice): Splice {
  const shorter = Math.min(removed.length, added.length);
  let head = 0;
  while (head < shorter && removed[head] === added[head]) head++;
  if (splitsPair(removed, head) || splitsPair(added, head)) head--;
  let tail = 0;
  while (tail < shorter - head && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  if (splitsPair(removed, removed.length - tail) || splitsPair(added, added.length - tail)) tail--;
  const middle = (text: string): string => text.slice(head, text.length - tail);
  return { start: start + head, removed: middle(removed), added: middle(added) };
}

async function changedLines(before: string, after: string): Promise<Splice[]> {
  const { diffLines } = await import('diff');
  const parts = diffLines(before, after, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return [{ start: 0, removed: before, added: after }];
  const splices: Splice[] = [];
  let current: Splice = { start: 0, removed: '', added: '' };
  for (const { added, removed, value } of parts) {
    if (added) current.added += value;
    else if (removed) current.removed += value;
    else {
      splices.push(current);
      current = { start: current.start + current.removed.length + value.length, removed: '', added: '' };
    }
  }
  return [...splices, current];
}

/** Edits that touch only what differs, so that cursors, marks and folds elsewhere stay where they are. */
export async function textEdits(before: string, after: string): Promise<TextEdit[]> {
  const document = TextDocument.create('', '', 0, before);
  return (await changedLines(before, after))
    .filter(({ removed, added }) => removed !== added)
    .map(narrowed)
    .map(({ start, removed, added }) => ({
      range: { start: document.positionAt(start), end: document.positionAt(start + removed.length) },
      newText: added,
    }));
}
