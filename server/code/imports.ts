import type { Node } from 'web-tree-sitter';
import { type Grammar, grammarFor, withTree } from './grammars.ts';

export interface Import {
  /** As written: a path or a package, with dots in Python and Java. */
  specifier: string;
  /** The names that the file takes from it, at the import or later as `module.name`. */
  names: string[];
  /** `from a import b` may name the module `a.b` as well as a definition. This is that reading. */
  perhaps?: true;
}

const all = (root: Node, types: string[]): Node[] => root.descendantsOfType(types).filter((node) => node !== null);
const field = (node: Node | null | undefined, name: string): string | undefined => node?.childForFieldName(name)?.text;
const unquoted = (text: string | undefined): string[] => /^["'](.+)["']$/.exec(text ?? '')?.slice(1) ?? [];

/** A way to find what the file reads as `object.member`. */
function membersIn(root: Node, types: string[]): (object: string | undefined) => string[] {
  let uses: Node[] | undefined;
  return (object) => {
    uses ??= all(root, types);
    return uses.flatMap((node) => (object && node.firstNamedChild?.text === object && node.lastNamedChild?.text) || []);
  };
}

function script(root: Node): Import[] {
  const members = membersIn(root, ['member_expression', 'nested_type_identifier']);
  /** What a pattern, a clause or a plain name takes from a module. */
  const taken = (target: Node | null | undefined): string[] => {
    if (!target) return [];
    if (target.type === 'identifier') return ['default', ...members(target.text)];
    if (target.type === 'namespace_import') return members(target.lastNamedChild?.text);
    if (/_specifier$|^pair_pattern$|_assignment_pattern$|^shorthand_/.test(target.type))
      return [(target.firstNamedChild ?? target).text];
    return target.namedChildren.flatMap(taken);
  };
  return all(root, ['import_statement', 'export_statement', 'import_require_clause', 'call_expression']).flatMap(
    (node) => {
      if (node.type !== 'call_expression')
        return unquoted(field(node, 'source')).map((specifier) => ({ specifier, names: taken(node) }));
      if (!/^(?:require|import)$/.test(field(node, 'function') ?? '')) return [];
      let user = node.parent;
      while (user && /^(?:await|parenthesized)_expression$/.test(user.type)) user = user.parent;
      const property = user?.type === 'member_expression' ? field(user, 'property') : undefined;
      const names = property ? [property] : taken(user?.type === 'variable_declarator' ? user.firstNamedChild : null);
      return unquoted(node.childForFieldName('arguments')?.firstNamedChild?.text).map((specifier) => ({
        specifier,
        names,
      }));
    },
  );
}

function python(root: Node): Import[] {
  const members = membersIn(root, ['attribute']);
  return all(root, ['import_statement', 'import_from_statement']).flatMap((node): Import[] => {
    const entries = node.childrenForFieldName('name').map((entry) => {
      const name = field(entry, 'name') ?? entry?.text ?? '';
      return { name, names: members(field(entry, 'alias') ?? name) };
    });
    const from = field(node, 'module_name');
    if (from === undefined) return entries.map(({ name, names }) => ({ specifier: name, names }));
    const everything = node.namedChildren.some((child) => child?.type === 'wildcard_import');
    const prefix = from.endsWith('.') ? from : `${from}.`;
    return [
      {
        specifier: from,
        names: everything ? all(root, ['identifier']).map(({ text }) => text) : entries.map(({ name }) => name),
      },
      ...entries.map(({ name, names }): Import => ({ specifier: prefix + name, names, perhaps: true })),
    ];
  });
}

/** For languages where only the module matters. */
function modules(type: string, read: (node: Node) => string[]): (root: Node) => Import[] {
  return (root) => all(root, [type]).flatMap((node) => read(node).map((specifier) => ({ specifier, names: [] })));
}

const READERS: Partial<Record<Grammar, (root: Node) => Import[]>> = {
  javascript: script,
  typescript: script,
  tsx: script,
  python,
  cpp: modules('preproc_include', (node) => unquoted(field(node, 'path'))),
  java: modules('import_declaration', (node) => [node.firstNamedChild?.text ?? '']),
  ruby: modules('call', (node) =>
    /^require(?:_relative)?$/.test(field(node, 'method') ?? '')
      ? unquoted(node.childForFieldName('arguments')?.firstNamedChild?.text)
      : [],
  ),
};

/** What a file imports, in its order. Nothing for a language that has no reader here. */
export async function importsOf(path: string, text: string): Promise<Import[]> {
  if (/\.(?:vue|svelte)$/.test(path)) {
    const scripts = text
      .split(/<script\b[^>]*>/)
      .slice(1)
      .map((part) => part.split('</script>')[0]);
    return withTree('typescript', scripts.join('\n'), script);
  }
  const grammar = grammarFor(path);
  const read = grammar && READERS[grammar];
  return read ? withTree(grammar, text, read) : [];
}
