import type { Node } from 'web-tree-sitter';
import { grammarFor, withTree } from './grammars.ts';

export interface Span {
  start: number;
  end: number;
}

export interface Definition extends Span {
  kind: 'function' | 'class' | 'value';
  name: string;
  /** A function expression's own name. */
  alias?: string;
  /** Where the comments directly above it begin. */
  lead: number;
  /** Where it begins without `export`, decorators or modifiers. */
  core: number;
  /** The function or class itself, where it is assigned to the name. */
  value?: Span;
  body?: Span;
  docstring?: Span;
  /** Its body has nothing but comments, `...` or `pass`. */
  hollow: boolean;
  members: Definition[];
}

/** An import, or a list of exports. */
export interface Listing extends Span {
  text: string;
  names: string[];
}

export interface Outline {
  parses: boolean;
  definitions: Definition[];
  /** Strings of several lines, whose indentation is content. */
  literals: Span[];
  imports: Listing[];
  exports?: Listing;
  /** The end of the shebang, directives, docstring or package clause, which imports must follow. */
  preamble: number;
}

const WRAPPER = /^(?:export_statement|decorated_definition|global_statement|template_declaration)$/;
const CLASS = /^(?:abstract_)?class(?:_declaration|_definition|_specifier)?$|^(?:impl_item|module|namespace_de\w+)$/;
const FUNCTION = /function|method|constructor|^(?:interface|type_alias|enum|struct|trait|type)_/;
const VALUE = /^(?:lexical_declaration|variable_declaration|const_item|static_item|(?:public_)?field_definition)$/;
const IMPORT = /^(?:import_|future_import|use_declaration|using_directive|preproc_include|namespace_use_declaration)/;
const LEADING = /comment$|^attribute_item$|^decorator$/;
const PREAMBLE = /^(?:hash_bang_line|package_clause|package_declaration|php_tag)$/;

function children(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => child !== null) ?? [];
}

function span(node: Node | null | undefined): Span | undefined {
  return node ? { start: node.startIndex, end: node.endIndex } : undefined;
}

function isString(statement: Node | undefined): boolean {
  return statement?.type === 'expression_statement' && statement.firstNamedChild?.type === 'string';
}

function assignment(node: Node): Node | undefined {
  const inner = node.type === 'expression_statement' ? node.firstNamedChild : node;
  return inner && /^assignment(?:_expression)?$/.test(inner.type) ? inner : undefined;
}

function nameOf(node: Node): string | undefined {
  const field = (name: string): Node | null => node.childForFieldName(name);
  if (node.type === 'impl_item') return ['impl', field('trait')?.text, field('type')?.text].join(' ');
  const named = field('name') ?? field('property') ?? field('left') ?? field('key');
  if (named) return named.text.replace(/^(?:module\.)?exports\./, 'exports.');
  const inner = field('declarator') ?? children(node).find((child) => /_declarator$|^type_spec$/.test(child.type));
  return inner ? (inner.type.endsWith('identifier') ? inner.text : nameOf(inner)) : undefined;
}

function leadOf(node: Node): number {
  const above = node.previousNamedSibling;
  if (!above || !LEADING.test(above.type) || above.text.startsWith('#!')) return node.startIndex;
  const trailing = above.previousNamedSibling?.endPosition.row === above.startPosition.row;
  return trailing || node.startPosition.row - above.endPosition.row > 1 ? node.startIndex : leadOf(above);
}

export function define(outer: Node): Definition | undefined {
  const node = WRAPPER.test(outer.type) ? outer.lastNamedChild : outer;
  if (!node) return undefined;
  const declarators = children(node).filter((child) => child.type === 'variable_declarator');
  const isMethod = node.type === 'pair' && FUNCTION.test(node.childForFieldName('value')?.type ?? '');
  const binding = assignment(node) ?? (isMethod || VALUE.test(node.type) ? (declarators[0] ?? node) : undefined);
  const value = binding?.childForFieldName('value') ?? binding?.childForFieldName('right');
  const type = (value ?? node).type;
  const kind = CLASS.test(type) ? 'class' : FUNCTION.test(type) ? 'function' : binding && 'value';
  const name = nameOf(binding ?? node);
  if (!kind || !name || declarators.length > 1 || /^[[{(]/.test(name)) return undefined;

  const body = (value ?? node).childForFieldName('body');
  const statements = children(body).filter((child) => !child.type.endsWith('comment'));
  const modifiers = /^(?:visibility_modifier|modifiers)$/.test(node.firstChild?.type ?? '');
  const holder = kind === 'class' ? body : value?.type === 'object' ? value : undefined;
  return {
    kind,
    name,
    start: outer.startIndex,
    end: outer.endIndex,
    lead: leadOf(outer),
    core: ((modifiers && node.child(1)) || node).startIndex,
    alias: value?.childForFieldName('name')?.text,
    value: span(value),
    body: span(body),
    docstring: body?.type === 'block' && isString(statements[0]) ? span(statements[0]) : undefined,
    hollow: /block$/.test(body?.type ?? '') && statements.every(({ text }) => text === '...' || text === 'pass'),
    members: children(holder).flatMap((child) => define(child) ?? []),
  };
}

function listing(node: Node, named: Node | null = node, text = node.text): Listing {
  const identifiers = named?.descendantsOfType([
    'identifier',
    'shorthand_property_identifier',
    'shorthand_property_identifier_pattern',
  ]);
  const names = identifiers?.flatMap((identifier) => identifier?.text ?? []) ?? [];
  return { start: node.startIndex, end: node.endIndex, text, names };
}

function importsOf(node: Node): Listing[] {
  const declarator = VALUE.test(node.type) ? node.firstNamedChild : undefined;
  if (declarator?.childForFieldName('value')?.text.startsWith('require(')) {
    return [listing(node, declarator.childForFieldName('name'))];
  }
  if (!IMPORT.test(node.type)) return [];
  // Go groups its imports, and names each after the end of its path.
  const specs = node.descendantsOfType('import_spec').flatMap((spec) => spec?.text ?? []);
  if (specs.length > 0) {
    return specs.map((spec) => ({
      ...listing(node, null, `import ${spec}`),
      names: spec.match(/^\w+|\w+(?="$)/) ?? [],
    }));
  }
  const whole = listing(node);
  const source = node.childForFieldName('module_name')?.descendantsOfType('identifier').length ?? 0;
  return [{ ...whole, names: whole.names.slice(node.type === 'import_declaration' ? -1 : source) }];
}

function exportsOf(node: Node): Listing | undefined {
  const assigned = assignment(node);
  const isCommonJs = assigned?.childForFieldName('left')?.text === 'module.exports';
  const list = isCommonJs ? assigned?.childForFieldName('right') : children(node)[0];
  if (!list || !(isCommonJs || list.type === 'export_clause')) return undefined;
  const entries = list.type === 'object' || list.type === 'export_clause' ? children(list) : [list];
  const key = (entry: Node): Node =>
    ['key', 'alias', 'name'].map((field) => entry.childForFieldName(field)).find(Boolean) ?? entry;
  const names = entries.filter((entry) => entry.type !== 'comment').map((entry) => key(entry).text);
  return { ...listing(node, null), names };
}

function literalsOf(root: Node): Span[] {
  const types = ['string', 'template_string', 'raw_string_literal', 'string_literal', 'heredoc_body'];
  return root
    .descendantsOfType(types)
    .filter((node) => node && node.startPosition.row < node.endPosition.row && !isString(node.parent ?? undefined))
    .flatMap((node) => span(node) ?? []);
}

/** The top level of a source file. Undefined for a language that has no grammar here. */
export async function outline(path: string, text: string): Promise<Outline | undefined> {
  const grammar = grammarFor(path);
  if (!grammar) return undefined;
  return withTree(grammar, text, (root) => {
    const found: Outline = {
      parses: !root.hasError,
      definitions: [],
      literals: literalsOf(root),
      imports: [],
      preamble: 0,
    };
    let heading = true;
    for (const node of children(root)) {
      if (heading && (PREAMBLE.test(node.type) || isString(node) || node.text.startsWith('#!'))) {
        found.preamble = node.endIndex;
      } else if (!node.type.endsWith('comment')) heading = false;
      const imports = importsOf(node);
      found.imports.push(...imports);
      found.exports ??= exportsOf(node);
      const definition = imports.length === 0 ? define(node) : undefined;
      if (definition) found.definitions.push(definition);
    }
    return found;
  });
}

export function flatten(definitions: readonly Definition[]): Definition[] {
  return definitions.flatMap((definition) => [definition, ...flatten(definition.members)]);
}

/** The functions, classes and methods that `text` defines. */
export async function definedNames(path: string, text: string): Promise<string[]> {
  const definitions = flatten((await outline(path, text))?.definitions ?? []);
  return [...new Set(definitions.filter(({ kind }) => kind !== 'value').map(({ name }) => name))];
}
