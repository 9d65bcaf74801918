import { filledLines } from './indentation.ts';
import { type Definition, flatten, type Outline, outline } from './outline.ts';

const COMMENT =
  /(?:^|\s)(?:\/\/+|#+|\{?\/\*+|<!--|--|;+)(.*)|^((?:"{3}|'{3}|[*[(<%])?\s*(?:\.\.\.|…)\s.*|[[(<][a-z .…]+[\])>])$/i;
const ELLIPSIS = /^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$/;
const PARTS =
  'code|file|class|module|functions?|methods?|helpers?|imports?|implementations?|logic|lines|contents?|tests|cases|' +
  'routes|handlers|definitions|fields|properties|rules|styles|sections?|config\\w*|settings|entries|document|body|page|script|program|component';
const STAND_IN = new RegExp(
  [
    `^\\W*(?:(?:keep|leave|insert|the|all|your) ){0,3}(?:rest|remainder|remaining|existing|other|previous|original|unchanged)\\b(?: \\w+){0,3} (?:${PARTS})(?:\\W*$| (?:here|go|remain|stay|unchanged|omitted|follow|continue|as |are |is ))`,
    `\\b(?:${PARTS}|rest|everything else)\\b(?: [\\w-]+){0,2} \\(?(?:unchanged|the same|as before|as above|as is|omitted|truncated)\\W*$`,
    '^\\W*(?:(?:the )?same as (?:before|above)|as before|unchanged|no changes?(?: here| below| needed)?|and so on|etc|snip)\\W*$',
    '^\\W*(?:the )?(?:rest|remainder|remaining|existing|other|previous|original)\\b.* \\(?(?:unchanged|the same|as before|as is|omitted|here)\\W*$',
    `\\b(?:keep|leave) (?:the |all |your )?(?:existing|rest|remaining|other)(?: \\w+){0,2} (?:${PARTS})\\W*$`,
    '\\bfor brevity\\b',
  ].join('|'),
  'i',
);
const HINT = /\b(?:rest|remain\w*|existing|others?|previous|original|unchanged|same|before|omitted)\b|^\W*more\b/i;

/** `sure` needs no other evidence; `likely` counts when lines were lost as well. */
function standIn(path: string, line: string): 'sure' | 'likely' | undefined {
  const text = line.trim();
  if (text.length > 200) return undefined;
  if (text === '...' || text === '…') {
    const isSyntax = /\.ya?ml$/i.test(path) || (/\.pyi?$/i.test(path) && line !== text);
    return isSyntax ? undefined : 'likely';
  }
  const match = COMMENT.exec(text);
  const comment = match?.[1] ?? match?.[2];
  if (comment === undefined) return undefined;
  if (!ELLIPSIS.test(comment)) return STAND_IN.test(comment) ? 'likely' : undefined;
  if (STAND_IN.test(comment)) return 'sure';
  return HINT.test(comment) || /^\W*(?:\.\.\.|…)/.test(comment) ? 'likely' : undefined;
}

/** A new line that stands in for text which the model did not write out. */
export function elision(path: string, before: string, after: string): string | undefined {
  const [old, now] = [filledLines(before), filledLines(after)];
  const [known, kept] = [new Set(old.map((line) => line.trim())), new Set(now.map((line) => line.trim()))];
  const lost = old.filter((line) => !kept.has(line.trim())).length;
  const shrank = lost >= 2 && now.length < old.length;
  // A code sample in a document may well leave things out.
  if (lost === 0 && /\.(?:mdx?|rst|adoc)$/i.test(path)) return undefined;
  return now.find((line) => {
    const kind = known.has(line.trim()) ? undefined : standIn(path, line);
    return kind === 'sure' || (kind === 'likely' && shrank);
  });
}

/** The functions that had a body and are left with only `...` for one. */
export async function hollowed(path: string, before: string, after: string): Promise<string[]> {
  if (after.split('...').length <= before.split('...').length) return [];
  const [old, now] = [await outline(path, before), await outline(path, after)];
  const functions = (found: Outline | undefined): Definition[] =>
    flatten(found?.definitions ?? []).filter(({ kind }) => kind === 'function');
  const solid = (found: Outline | undefined, name: string): boolean =>
    functions(found).some((one) => one.name === name && !one.hollow);
  return functions(now)
    .filter(({ body, hollow }) => hollow && after.slice(body?.start, body?.end).includes('...'))
    .map(({ name }) => name)
    .filter((name) => solid(old, name) && !solid(now, name));
}
