import type { Node } from 'web-tree-sitter';
import { type Grammar, grammarFor, withTree } from './grammars.ts';
import type { Span } from './outline.ts';
import { isInlineTest } from './tests/conventions.ts';

/** Where a statement can be put so that it runs first: `before` and `after` go round it. */
export interface Entry {
  at: number;
  before: string;
  after: string;
  /** For a body that is one expression, and has to become a block. */
  close?: { at: number; text: string };
}

/** A function that is run, or not, on its own. A nameless callback is a part of the function around it. */
export interface Routine extends Span {
  name: string;
  /** The string beside it in a call, as in `test('adds', …)`. */
  title?: string;
  line: number;
  lastLine: number;
  /** Its own code, without comments, layout or the routines inside it. */
  code: string;
  /** The types that it declares for its results. */
  results: string[];
  /** An attribute marks it as a test, in a language that keeps tests beside the code. */
  markedTest: boolean;
  entry?: Entry;
}

export interface Routines {
  grammar: Grammar;
  routines: Routine[];
  /** The code outside them. */
  rest: string;
  /** The declarations that exist only for the type checker. */
  types: string;
  /** Where a statement runs when the file is loaded. */
  entry: Entry;
}

const FUNCTIONS = `function_definition function_declaration generator_function_declaration function_expression
  generator_function arrow_function method_definition method_declaration constructor_declaration function_item method
  singleton_method local_function_statement func_literal`.split(/\s+/);
const COMMENTS = ['comment', 'line_comment', 'block_comment'];
const TYPES = ['interface_declaration', 'type_alias_declaration', 'ambient_declaration'];
/** What has to stay ahead of a file's first statement. */
const PREAMBLE = /comment$|^(?:hash_bang_line|future_import_statement|php_tag|namespace_definition|declare_statement)$/;

const all = (root: Node, types: string[]): Node[] =>
  root.descendantsOfType(types).filter((node) => node?.isNamed) as Node[];
const children = (node: Node): Node[] => node.namedChildren.filter((child) => child !== null);
const spanOf = ({ startIndex, endIndex }: Node): Span => ({ start: startIndex, end: endIndex });
const isBareString = (node: Node): boolean =>
  node.type === 'expression_statement' && node.firstNamedChild?.type === 'string';

function nameOf(node: Node): string | undefined {
  let inner = node.childForFieldName('declarator');
  while (inner?.childForFieldName('declarator')) inner = inner.childForFieldName('declarator');
  const { parent } = node;
  const held = ['value', 'right'].some((field) => parent?.childForFieldName(field)?.id === node.id);
  const holder =
    held && ['name', 'left', 'key', 'property'].map((field) => parent?.childForFieldName(field)).find(Boolean);
  return (node.childForFieldName('name') ?? inner ?? (holder || undefined))?.text.split('.').at(-1);
}

function titleOf({ parent }: Node): string | undefined {
  const first = parent && /^argument(?:s|_list)$/.test(parent.type) ? parent.firstNamedChild : undefined;
  return first?.type.includes('string') ? first.text.slice(1, -1) : undefined;
}

/** Before `statement`, in a language whose lines end statements. */
function lineEntry(text: string, statement: Node): Entry {
  const at = statement.startIndex;
  const lead = text.slice(text.lastIndexOf('\n', at - 1) + 1, at);
  return { at, before: '', after: lead.trim() ? '; ' : `\n${lead}` };
}

function entryOf(grammar: Grammar, text: string, node: Node, body: Node): Entry | undefined {
  const statements = children(body).filter(({ type }) => !type.endsWith('comment'));
  const [first] = statements;
  if (grammar === 'ruby') return lineEntry(text, body);
  if (grammar === 'python') {
    const code = first && isBareString(first) ? statements[1] : first;
    return code ? lineEntry(text, code) : first && { at: first.endIndex, before: '; ', after: '' };
  }
  if (first?.type === 'explicit_constructor_invocation') return { at: first.endIndex, before: ' ', after: '' };
  if (text[body.startIndex] === '{') return { at: body.startIndex + 1, before: ' ', after: '' };
  if (node.type !== 'arrow_function') return undefined;
  return { at: body.startIndex, before: '{ ', after: ' return (', close: { at: body.endIndex, text: '); }' } };
}

function resultsOf(node: Node): string[] {
  const result =
    node.childForFieldName('result') ?? node.childForFieldName('return_type') ?? node.childForFieldName('type');
  if (result?.type !== 'parameter_list') return result ? [result.text] : [];
  return children(result).flatMap((one) =>
    Array(Math.max(1, one.childrenForFieldName('name').length)).fill(one.childForFieldName('type')?.text ?? ''),
  );
}

/** With its decorators, or the statement that passes it to a call. */
function extentOf(node: Node, titled: boolean): Span {
  const outer = titled ? node.parent?.parent : node.parent?.type === 'decorated_definition' ? node.parent : node;
  return spanOf(outer ?? node);
}

interface Piece extends Span {
  /** What collects its text. */
  into: string[];
}

/** Deals each character to the innermost of `pieces` that holds it. */
function deal(text: string, pieces: Piece[], outside: string[]): void {
  const open: Piece[] = [{ start: 0, end: text.length, into: outside }];
  let at = 0;
  const advance = (to: number): void => {
    for (let top = open.at(-1); top; top = open.at(-1)) {
      const end = Math.max(at, Math.min(top.end, to));
      top.into.push(text.slice(at, end));
      at = end;
      if (top.end > to) return;
      open.pop();
    }
  };
  for (const piece of pieces.sort((a, b) => a.start - b.start || b.end - a.end)) {
    advance(piece.start);
    open.push(piece);
  }
  advance(text.length);
}

function read(grammar: Grammar, text: string, root: Node): Routines {
  const found: { routine: Routine; own: Piece }[] = [];
  let reach = 0;
  for (const node of all(root, FUNCTIONS)) {
    const body = node.childForFieldName('body');
    const [name, title] = [nameOf(node), titleOf(node)];
    if (!body || (name === undefined && title === undefined && node.endIndex <= reach)) continue;
    reach = Math.max(reach, node.endIndex);
    const line = node.startPosition.row + 1;
    const routine = {
      ...extentOf(node, title !== undefined),
      name: title ?? name ?? `the function at line ${line}`,
      title,
      line,
      lastLine: node.endPosition.row + 1,
      code: '',
      results: resultsOf(node),
      markedTest: isInlineTest(node),
      entry: entryOf(grammar, text, node, body),
    };
    found.push({ routine, own: { ...spanOf(node), into: [`${title ?? name ?? ''} `] } });
  }

  const [rest, types]: [string[], string[]] = [[], []];
  const docstrings = grammar === 'python' ? all(root, ['expression_statement']).filter(isBareString) : [];
  const remarks = [...all(root, COMMENTS), ...docstrings].map((node) => ({ ...spanOf(node), into: [] }));
  const declared = /^ts|^typescript/.test(grammar) ? all(root, TYPES) : [];
  const typed = declared.map((node) => ({
    ...spanOf(node.parent?.type === 'export_statement' ? node.parent : node),
    into: types,
  }));
  deal(text, [...found.map(({ own }) => own), ...remarks, ...typed], rest);
  const bare = (parts: string[]): string =>
    parts
      .join('')
      .split('\n')
      .map((line) => (grammar === 'python' ? line.trimEnd() : line.trim()))
      .filter(Boolean)
      .join('\n');
  const first = children(root).find((node) => !PREAMBLE.test(node.type) && !isBareString(node));
  return {
    grammar,
    routines: found.map(({ routine, own }) => ({ ...routine, code: bare(own.into) })),
    rest: bare(rest),
    types: bare(types),
    entry: { at: first?.startIndex ?? text.length, before: first ? '' : '\n', after: '\n' },
  };
}

/** A file, cut into what runs apart. Undefined for a language that has no grammar here. */
export async function routinesOf(path: string, text: string): Promise<Routines | undefined> {
  const grammar = grammarFor(path);
  return grammar && withTree(grammar, text, (root) => read(grammar, text, root));
}

/** In a file of tests: whether it is one of them, or a suite, and no helper. */
export function isTestRoutine({ name, title, markedTest }: Routine): boolean {
  return title !== undefined || markedTest || /^test/i.test(name);
}

/** `text` with each statement at its entry. */
export function withStatements(text: string, insertions: readonly { entry: Entry; statement: string }[]): string {
  const splices = insertions.flatMap(({ entry: { at, before, after, close }, statement }) => [
    { at, text: before + statement + after },
    ...(close ? [close] : []),
  ]);
  splices.sort((a, b) => a.at - b.at);
  const parts = splices.map((splice, index) => text.slice(splices[index - 1]?.at ?? 0, splice.at) + splice.text);
  return parts.join('') + text.slice(splices.at(-1)?.at ?? 0);
}
