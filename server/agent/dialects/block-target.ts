import { extname } from 'node:path';
import { GRAMMARS, type Grammar, grammarFor } from '../../code/grammars.ts';
import type { Block } from './blocks.ts';
import { fullPath } from './focus.ts';

const PATH = String.raw`(?:[\p{L}\p{N}_@./-]{0,200}\.[a-zA-Z][a-zA-Z0-9]{0,11}|[\w./-]{0,200}(?:Makefile|Dockerfile|LICENSE))`;
const ALONE = new RegExp(`^(?:(?:new |updated |fixed )?(?:file|filename|path|write|edit):? )?(${PATH})$`, 'iu');
const ANYWHERE = new RegExp(String.raw`(?<![\p{L}\p{N}_@./-])${PATH}(?![\w(])`, 'gu');
const COMMENT = /^\s*(?:\/\/|#|--|\/\*|<!--)\s*(.{1,200}?)\s*(?:\*\/|-->)?$/;
const SHELL = /^(bash|sh|shell|zsh|console|powershell|cmd)\b/i;
const NOT_CODE = /^(text|plaintext|output|json|markdown|md|html|xml|ya?ml|toml|diff)$/;

export function isShell(block: Block): boolean {
  return SHELL.test(block.info);
}

/** Whether the block's language, if it states one, could be that of `path`. */
export function suits(block: Block, path: string): boolean {
  const language = /^[\w+#-]*/.exec(block.info)?.[0].toLowerCase() ?? '';
  if (isShell(block)) return ['.sh', '.bash', '.ps1', '.cmd', ''].includes(extname(path));
  const extension = Object.hasOwn(GRAMMARS, language) ? GRAMMARS[language as Grammar][0] : `.${language}`;
  const family = (name: string): string | undefined => grammarFor(name)?.replace(/typescript|tsx/, 'javascript');
  if (NOT_CODE.test(language) && family(path) && family(path) !== 'php') return false;
  return !family(`a${extension}`) || family(`a${extension}`) === family(path);
}

export function pathAlone(line: string, known: readonly string[]): string | undefined {
  const bare = line.slice(0, 300).replace(/^[\s#>*`'"-]+|^\d+\. |\*\*|`/g, '');
  const trimmed = bare.trimEnd().replace(/[:*'"]{1,4}$/, '');
  return known.find((path) => path === trimmed) ?? ALONE.exec(trimmed)?.[1];
}

export interface Target {
  path: string;
  /** The path stood alone as the block's title, rather than in a sentence before it. */
  titled: boolean;
  body: string;
}

/** The file that a block says it is: in its fence, in the line above, or in a comment on its first line. */
export function namedTarget(block: Block, above: string, known: readonly string[]): Target | undefined {
  const full = (name: string): string => fullPath(name, known);
  const [first = ''] = block.body.split('\n', 1);
  const inside = pathAlone(COMMENT.exec(first.slice(0, 300))?.[1] ?? '', known) ?? known.find((path) => path === first);
  const inFence = pathAlone(block.info.replace(/^\w+[:\s]+(title=|file=)?/, ''), known);
  const title = inFence ?? pathAlone(above, known);
  if (title) return { path: full(title), titled: true, body: block.body };
  // A document's heading may be the name of the file that it is about.
  if (inside && suits(block, inside))
    return { path: full(inside), titled: true, body: block.body.slice(first.length).replace(/^\n+/, '') };

  const mentioned = (above.slice(-400).match(ANYWHERE) ?? []).map(full).filter((path) => suits(block, path));
  const path = mentioned.findLast((name) => known.includes(name)) ?? mentioned.findLast((name) => grammarFor(name));
  return path ? { path, titled: false, body: block.body } : undefined;
}
