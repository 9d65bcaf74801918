import type { Node } from 'web-tree-sitter';
import { grammarFor, withTree } from './grammars.ts';
import { type Definition, define } from './outline.ts';
import { isInlineTest } from './tests/conventions.ts';

/** A function, method or class, at any depth of a file. */
export interface CodeSymbol extends Definition {
  /** The name that callers use: `has` for `Tree.prototype.has`. */
  short: string;
  /** With the symbols around it, as in `Cache.get`. */
  qualified: string;
  /** Its first and last line, from 1. */
  from: number;
  to: number;
  parent?: CodeSymbol;
  /** It is a test, or a test's helper, that stands among the code. */
  test: boolean;
}

const DEFINING = `function_definition function_declaration generator_function_declaration function_expression
  generator_function arrow_function method_definition method_declaration constructor_declaration function_item method
  singleton_method local_function_statement class_definition class_declaration abstract_class_declaration class_specifier
  class module impl_item struct_item enum_item trait_item type_declaration interface_declaration type_alias_declaration
  enum_declaration`.split(/\s+/);
/** What stands around a definition and belongs to it, such as `export const f =`. */
const HOLDING =
  /^(?:variable_declarator|(?:lexical|variable|template)_declaration|assignment_expression|expression_statement|export_statement|decorated_definition|pair|(?:public_)?field_definition)$/;

/** `const handler = wrap((request) => {...})`, at the top of a file, is known by the name that it is given. */
function wrappedAt(node: Node): Definition | undefined {
  const call = node.parent?.type === 'arguments' ? node.parent.parent : undefined;
  let holder = call?.parent?.type === 'variable_declarator' ? call.parent.parent : undefined;
  if (holder?.parent?.type === 'export_statement') holder = holder.parent;
  const [definition, body] = [
    holder?.parent?.type === 'program' ? define(holder) : undefined,
    node.childForFieldName('body'),
  ];
  return definition && body
    ? { ...definition, kind: 'function', body: { start: body.startIndex, end: body.endIndex } }
    : undefined;
}

function definitionAt(node: Node): Definition | undefined {
  const holders = [node];
  for (let outer = node.parent; outer && HOLDING.test(outer.type); outer = outer.parent) holders.unshift(outer);
  const body = node.childForFieldName('body')?.startIndex;
  for (const holder of holders) {
    const definition = define(holder);
    if (definition && definition.kind !== 'value' && definition.body?.start === body) return definition;
  }
  return wrappedAt(node);
}

export function shortName({ name, alias }: Definition): string {
  return name === 'module.exports' && alias ? alias : (/[\p{L}\p{N}_$#]+(?=[?!=]?(?:<.*>)?$)/u.exec(name)?.[0] ?? name);
}

/** Gives the line, from 1, of any offset in `text`. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** In the order of the file, so that a symbol comes before those inside it. None for a language with no grammar. */
export async function symbolsOf(path: string, text: string): Promise<CodeSymbol[]> {
  const grammar = grammarFor(path);
  if (!grammar) return [];
  const definitions = await withTree(grammar, text, (root) =>
    root.descendantsOfType(DEFINING).flatMap((node) => {
      const definition = node?.isNamed && node.parent ? definitionAt(node) : undefined;
      return definition ? { ...definition, test: isInlineTest(node) } : [];
    }),
  );
  const lineOf = lineFinder(text);
  const symbols: CodeSymbol[] = [];
  for (const definition of definitions) {
    let parent = symbols.at(-1);
    while (parent && parent.end < definition.end) parent = parent.parent;
    const short = shortName(definition);
    const qualified = parent ? `${parent.qualified}.${short}` : short;
    symbols.push({
      ...definition,
      short,
      qualified,
      parent,
      from: lineOf(definition.start),
      to: lineOf(definition.end - 1),
    });
  }
  return symbols;
}

/** The innermost function that holds `line`. */
export function functionAt(symbols: readonly CodeSymbol[], line: number): CodeSymbol | undefined {
  return symbols.findLast(({ kind, body, from, to }) => kind === 'function' && body && from <= line && line <= to);
}

/** `functionAt` for every line at once, indexed by line. */
export function functionsByLine(symbols: readonly CodeSymbol[]): (CodeSymbol | undefined)[] {
  const owners = new Array<CodeSymbol | undefined>(symbols.reduce((last, { to }) => Math.max(last, to), 0) + 1);
  for (const symbol of symbols)
    if (symbol.kind === 'function' && symbol.body) owners.fill(symbol, symbol.from, symbol.to + 1);
  return owners;
}
