import { type Definition, flatten, outline } from '../code/outline.ts';
import type { TextFile } from '../workspace/text-file.ts';

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\w$]+/g));
}

/** The functions of `file` that `failure` names, then those that they call. All of them, if it names none. */
export async function suspectsIn(file: TextFile, failure: string): Promise<Definition[]> {
  const definitions = flatten((await outline(file.path, file.text))?.definitions ?? []);
  const functions = definitions.filter(({ kind, body }) => kind === 'function' && body);
  const namedIn = (text: string): Definition[] => {
    const words = wordsOf(text);
    return functions.filter(({ name }) => words.has(name.split('.').at(-1) ?? name));
  };
  // The set grows as it is walked.
  const suspects = new Set(namedIn(failure));
  for (const { start, end } of suspects)
    for (const callee of namedIn(file.text.slice(start, end))) suspects.add(callee);
  return suspects.size > 0 ? [...suspects] : functions;
}
