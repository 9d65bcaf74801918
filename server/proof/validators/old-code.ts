import { conventionsOf } from '../../code/tests/conventions.ts';
import type { Change, ChangedFile } from '../change.ts';
import type { Variant } from '../lab.ts';

/** The file as it was, but with the tests that it holds now, where tests stand beside the code. */
function withNewTests({ path, before, after, now }: ChangedFile): string | null | undefined {
  const { units } = conventionsOf(path);
  if (!units || !now?.routines.some(({ markedTest }) => markedTest) || !before || !after) return before;
  const cut = (text: string): number => (text + units.module).indexOf(units.module);
  return before.slice(0, cut(before)) + after.slice(cut(after));
}

/** Today's tests on the product's old code. Undefined if the product has not changed, or an original is not known. */
export function oldCode({ files }: Change): Variant | undefined {
  const texts = files.filter(({ side }) => side === 'product').map((file) => [file.path, withNewTests(file)] as const);
  const known = texts.flatMap(([path, text]) => (text === undefined ? [] : [[path, text] as const]));
  return known.length > 0 && known.length === texts.length ? new Map(known) : undefined;
}
