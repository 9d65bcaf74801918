import { type ParseError, parse } from 'jsonc-parser';
import type { Node } from 'web-tree-sitter';
import { shellComplaint } from '../base/shell.ts';
import { compiles, earlyError, pythonSlip, type SyntaxProblem, withoutGaps } from './grammar-gaps.ts';
import { type Grammar, grammarFor, withTree } from './grammars.ts';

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

function isBalanced(text: string): boolean {
  return ['{}', '()'].every(([open = '', close = '']) => text.split(open).length === text.split(close).length);
}

function treeError(grammar: Grammar, path: string, text: string): Promise<SyntaxProblem | undefined> {
  return withTree(grammar, withoutGaps(grammar, path, text), (root) => {
    const lines = text.split('\n');
    if (!root.hasError) {
      if (grammar === 'python') return pythonSlip(root, lines);
      return grammar === 'javascript' ? earlyError(text) : undefined;
    }
    // The language's own parser has the last word.
    if (grammar === 'bash' ? shellComplaint(text) === '' : grammar === 'javascript' && compiles(text)) return undefined;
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
