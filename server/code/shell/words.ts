import { homedir } from 'node:os';
import type { Node } from 'web-tree-sitter';
import { quote } from '../../base/shell.ts';
import { UNKNOWN } from './script.ts';

const MAX_ALTERNATIVES = 64;

/** The values of expansions, by their source text. */
export type Known = ReadonlyMap<string, string>;

export function knownExpansions(source: string): Known {
  if (/\b(?:HOME|PWD)\b/.test(source.replace(/\$\{?(?:HOME|PWD)/g, ''))) return new Map();
  const home = ['~', '$HOME', `\${HOME}`].map((text) => [text, homedir()] as const);
  return new Map([...home, ...['$PWD', `\${PWD}`, '$(pwd)', '`pwd`'].map((text) => [text, '.'] as const)]);
}

function doubleQuoted(node: Node, known: Known): string {
  // Cut from the source, because the tree leaves out line breaks and blanks.
  const literal = (from: number, to: number): string =>
    node.text.slice(from - node.startIndex, to - node.startIndex).replace(/\\\n|\\([$`"\\])/g, '$1');
  let value = '';
  let position = node.startIndex + 1;
  for (const child of node.namedChildren) {
    if (!child || child.type === 'string_content') continue;
    value += literal(position, child.startIndex) + (known.get(child.text) ?? UNKNOWN);
    position = child.endIndex;
  }
  return value + literal(position, node.endIndex - 1);
}

export function textOf(node: Node, known: Known): string {
  switch (node.type) {
    case 'command_name':
    case 'concatenation':
      return node.children.map((child) => (child ? textOf(child, known) : '')).join('');
    case 'word':
      return node.text.replace(
        /^~[\w+-]*|\\(.)/gs,
        (match, escaped?: string) => escaped ?? known.get(match) ?? UNKNOWN,
      );
    case 'string':
      return doubleQuoted(node, known);
    case 'raw_string':
      return node.text.slice(1, -1);
    case 'number':
    case 'brace_expression':
      return node.text;
    default:
      return node.isNamed ? (known.get(node.text) ?? UNKNOWN) : node.text;
  }
}

function expandBraces(word: string): string[] {
  let words = [word];
  for (let round = 0; round < MAX_ALTERNATIVES && words.length <= MAX_ALTERNATIVES; round++) {
    const next = words.flatMap((one) => {
      const group = [...one.matchAll(/\{([^{}]*)\}/g)].find(([, inner]) => inner?.includes(','));
      if (!group) return [one];
      const [start, end] = [one.slice(0, group.index), one.slice(group.index + group[0].length)];
      return (group[1] ?? '').split(',').map((part) => start + part + end);
    });
    if (next.length === words.length) return words;
    words = next;
  }
  return [UNKNOWN];
}

/** The words that the shell makes of one argument. Globs stay as they are. */
export function wordsOf(node: Node, known: Known): string[] {
  const parts = node.type === 'command_name' ? (node.firstChild ?? node).children : node.children;
  const value = textOf(node, known);
  return parts.some((part) => part?.text === '{') ? expandBraces(value) : [value];
}

/** One spelling for `a`, `'a'` and `"a"`. What the shell would expand keeps its own. */
export function spelling(node: Node, known: Known): string {
  const quoted = node.type === 'raw_string' || (node.type === 'string' && !/[$`]/.test(node.text));
  return quoted ? quote(textOf(node, known), false) : node.text;
}
