// Where a tree-sitter grammar and its language disagree.
import { Script } from 'node:vm';
import type { Node } from 'web-tree-sitter';
import type { Grammar } from './grammars.ts';

export interface SyntaxProblem {
  /** From 1. */
  line: number;
  /** What the parser missed there, if it can tell. */
  expected?: string;
  /** The grammar has gaps, and this may be one of them. */
  doubtful?: boolean;
}

type Rewrite = [RegExp, string];

/** Ordinary names in C, which is parsed as C++. */
const CPP_KEYWORDS =
  /\b(?:new|delete|class|this|template|typename|namespace|operator|private|protected|public|friend|virtual|try|catch|throw|using|explicit|export|mutable|concept|requires)\b/g;
/** The grammar takes no bare `&` in JSX text, and `|` fits wherever `&` does. */
const AMPERSAND: Rewrite = [/&/g, '|'];
const TYPESCRIPT: Rewrite[] = [
  [/\bexport type \*/g, 'export *'],
  [/\bimport\((['"])[^'"\n]{1,300}\1\)/g, 'imported'],
  [/([<,] ?)(?:in out|in|out) (?=[A-Z])/g, '$1'],
  [/\babstract override\b/g, 'abstract'],
];
const REWRITES: Partial<Record<Grammar, Rewrite[]>> = {
  javascript: [AMPERSAND],
  typescript: TYPESCRIPT,
  tsx: [AMPERSAND, ...TYPESCRIPT],
  rust: [[/&raw\b(?! (?:const|mut)\b)/g, '$&_']],
};

const PYTHON_TOKEN = /#.*|("""|'{3})[\s\S]*?(?:\1|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[()[\]{}\n]/g;

/** Inside brackets Python ignores indentation, and the grammar does not. */
function withDeepContinuations(text: string): string {
  let depth = 0;
  return text.replace(PYTHON_TOKEN, (token) => {
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
    return token === '\n' && depth > 0 ? `\n${'\t'.repeat(8)}` : token;
  });
}

/** `text` with what is valid but unknown to the grammar put in other words, line for line. */
export function withoutGaps(grammar: Grammar, path: string, text: string): string {
  if (/\.c$/i.test(path)) return text.replace(CPP_KEYWORDS, '$&_');
  if (grammar === 'python') return withDeepContinuations(text);
  return (REWRITES[grammar] ?? []).reduce((result, [pattern, other]) => result.replace(pattern, other), text);
}

/** The grammar lets an empty block, a stray indent and a lone `try` pass, and Python does not. */
export function pythonSlip(root: Node, lines: string[]): SyntaxProblem | undefined {
  const indentation = (row: number): SyntaxProblem => ({ line: row + 1, expected: 'other indentation' });
  for (const block of [root, ...root.descendantsOfType('block')]) {
    const statements = block?.namedChildren.filter((child) => child && !child.isExtra) ?? [];
    if (block && block !== root && statements.length === 0) return indentation(block.startPosition.row);
    const starts = statements
      .flatMap((statement) => statement?.startPosition ?? [])
      .filter(({ row, column }) => lines[row]?.slice(0, column).trim() === '' && !lines[row - 1]?.endsWith('\\'));
    const odd = starts.find(({ column }) => column !== (block === root ? 0 : starts[0]?.column));
    if (odd) return indentation(odd.row);
  }
  const astray = root
    .descendantsOfType(['elif_clause', 'else_clause', 'except_clause', 'finally_clause'])
    .find((clause) => clause?.startPosition.column !== clause?.parent?.startPosition.column);
  if (astray) return indentation(astray.startPosition.row);
  const lone = root
    .descendantsOfType('try_statement')
    .find((statement) => !statement?.namedChildren.some((child) => /^(?:except|finally)/.test(child?.type ?? '')));
  return lone ? { line: lone.endPosition.row + 1, expected: '"except"' } : undefined;
}

/** V8's complaint about `text` as the body of a function, which is compiled and never run. */
function compileError(text: string): Error | undefined {
  try {
    new Script(`(async function () {${text.replace(/^#!.*/, '')}\n})`, { filename: 'text' });
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

export function compiles(text: string): boolean {
  return compileError(text) === undefined;
}

/** Only these count, since V8 knows neither JSX nor syntax newer than itself. */
const EARLY_ERRORS: [RegExp, string][] = [
  [/already been declared/, 'a name that is not declared yet'],
  [/await is only valid/, 'an async function'],
  [/Missing initializer/, '"="'],
  [/Illegal (?:break|continue)/, 'a loop'],
];
const MODULE_SYNTAX = /^import\b[^'"(]{0,2000}['"].*|^export (?:default )?(?=async|class|const|function|let|var)/gm;

/** What keeps JavaScript from loading although it fits the grammar. */
export function earlyError(text: string): SyntaxProblem | undefined {
  const error = compileError(text.replace(MODULE_SYNTAX, (found) => found.replace(/.+/g, '')));
  const expected = EARLY_ERRORS.find(([pattern]) => pattern.test(error?.message ?? ''))?.[1];
  return expected ? { line: Number(/^text:(\d+)/.exec(error?.stack ?? '')?.[1] ?? 1), expected } : undefined;
}
