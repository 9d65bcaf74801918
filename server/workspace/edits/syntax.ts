import { type ParseError, parse } from 'jsonc-parser';
import type { Node } from 'web-tree-sitter';
import { type Grammar, grammarFor, withTree } from '../grammars.ts';

export interface SyntaxProblem {
  /** From 1. */
  line: number;
  /** What the parser missed there, if it can tell. */
  expected?: string;
  /** The grammar has gaps, and this may be one of them. */
  doubtful?: boolean;
}

/** Ordinary names in C, which is parsed as C++. */
const CPP_KEYWORDS =
  /\b(?:new|delete|class|this|template|typename|namespace|operator|private|protected|public|friend|virtual|try|catch|throw|using|explicit|export|mutable|concept|requires)\b/g;
/** A macro can stand for any syntax. */
const MACRO = /^\s*#|\b(?!NULL\b)[A-Z][A-Z_\d]{2,}(?: ?\(| +\w)|\b_[A-Z_]|\bva_arg\b|for_?each|\]\s*=|\.\.\./;
const JSON_WITH_COMMENTS = /\.jsonc$|(?:^|\/)(?:[tj]sconfig[^/]*|\.[^/]+|\.(?:vscode|devcontainer)\/[^/]+)\.json$/i;

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function firstError(root: Node): Node {
  let node = root;
  for (let next: Node | null | undefined = root; next; next = node.children.find((child) => child?.hasError))
    node = next;
  return node;
}

/** The grammar lets an empty block and a stray indent pass, and Python does not. */
function badIndentation(root: Node, lines: string[]): number | undefined {
  for (const block of [root, ...root.descendantsOfType('block')]) {
    const statements = block?.namedChildren.filter((child) => child && !child.isExtra) ?? [];
    if (block && block !== root && statements.length === 0) return block.startPosition.row + 1;
    const starts = statements
      .flatMap((statement) => statement?.startPosition ?? [])
      .filter(({ row, column }) => lines[row]?.slice(0, column).trim() === '');
    const odd = starts.find(({ column }) => column !== (block === root ? 0 : starts[0]?.column));
    if (odd) return odd.row + 1;
  }
  return undefined;
}

function isBalanced(text: string): boolean {
  return ['{}', '()'].every(([open = '', close = '']) => text.split(open).length === text.split(close).length);
}

function treeError(grammar: Grammar, path: string, text: string): Promise<SyntaxProblem | undefined> {
  const source = /\.c$/i.test(path) ? text.replace(CPP_KEYWORDS, '$&_') : text;
  return withTree(grammar, source, (root) => {
    const lines = text.split('\n');
    if (!root.hasError) {
      const line = grammar === 'python' ? badIndentation(root, lines) : undefined;
      return line ? { line, expected: 'other indentation' } : undefined;
    }
    const node = firstError(root);
    const { row } = node.startPosition;
    const gap = grammar === 'css' || (grammar === 'cpp' && MACRO.test(lines[row] ?? ''));
    return {
      line: row + 1,
      expected: node.isMissing ? `"${node.type}"` : undefined,
      doubtful: gap && isBalanced(text),
    };
  });
}

function jsonError(text: string, lenient: boolean): SyntaxProblem | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: !lenient, allowTrailingComma: lenient });
  return errors[0] && { line: lineAt(text, errors[0].offset) };
}

async function tomlError(text: string): Promise<SyntaxProblem | undefined> {
  const { parse, TomlError } = await import('smol-toml');
  try {
    parse(text, { integersAsBigInt: 'asNeeded' });
    return undefined;
  } catch (error) {
    return { line: error instanceof TomlError ? error.line : 1 };
  }
}

/** The first one. Undefined if the text parses, or its language has no parser here. */
export async function syntaxError(path: string, text: string): Promise<SyntaxProblem | undefined> {
  if (/\.jsonc?$/i.test(path)) return jsonError(text, JSON_WITH_COMMENTS.test(path));
  if (/\.toml$/i.test(path)) return tomlError(text);
  const grammar = grammarFor(path);
  return grammar && treeError(grammar, path, text);
}
