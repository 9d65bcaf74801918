import type { Node } from 'web-tree-sitter';
import { grammarFor, withTree } from './grammars.ts';
import type { Span } from './outline.ts';

/** One small change to a function. */
export interface Mutation extends Span {
  text: string;
  line: number;
  /** From 0, a boundary moved by one, up to 4, a statement gone. */
  reach: number;
}

/** Each operator may stand for the others of its group. */
const OPERATORS = [
  ['<', '<='],
  ['>', '>='],
  ['<', '>', '<=', '>=', '==', '!='],
  ['===', '!=='],
  ['&&', '||'],
  ['and', 'or'],
  ['+', '-', '*', '/', '%'],
  ['/', '//'],
  ['+=', '-=', '*=', '='],
  ['++', '--'],
  ['&', '|', '^'],
  ['<<', '>>'],
  ['true', 'false'],
  ['True', 'False'],
  ['break', 'continue'],
];
const BOUNDARIES = 2;
const OPERATION =
  /operator$|^(?:binary|update|augmented_assignment|compound_assignment)|^(?:break|continue)_statement$/;
const NUMBER = /^(?:integer|number|int_literal|integer_literal|decimal_integer_literal|number_literal)$/;
const BLOCK = /^(?:block|statement_block|compound_statement|statement_list|body_statement)$/;
const BINDING =
  /parameters$|parameter_list$|^(?:assignment|variable_declarator|for_statement|let_declaration|short_var_declaration)$/;

const statementsOf = (block: Node): Node[] =>
  block.namedChildren.filter((child): child is Node => child !== null && !child.type.endsWith('comment'));

function isSimple(statement: Node): boolean {
  const isText = statement.firstNamedChild?.type === 'string';
  return /^(?:expression_statement|assignment|call)/.test(statement.type) && !isText && !statement.text.includes('\n');
}

class Mutator {
  readonly found: Mutation[] = [];
  private readonly names = new Set<string>();
  private readonly simple: Node[] = [];

  constructor(
    private readonly source: string,
    private readonly nodes: readonly Node[],
  ) {
    for (const node of nodes) {
      const bound =
        BINDING.test(node.type) && (node.childForFieldName('left') ?? node.childForFieldName('name') ?? node);
      for (const name of bound ? bound.descendantsOfType('identifier') : []) if (name) this.names.add(name.text);
      if (BLOCK.test(node.type)) this.simple.push(...statementsOf(node).filter(isSimple));
    }
  }

  mutate(): void {
    for (const node of this.nodes) {
      if (node.childCount === 0) this.token(node);
      else if (/^(?:not_operator|unary_expression)$/.test(node.type)) this.add(node, node.lastNamedChild?.text, 1);
      else if (/^argument(?:s|_list)$/.test(node.type) && node.namedChildCount === 2)
        this.swap(node.firstNamedChild, node.lastNamedChild, 2);
      else if (BLOCK.test(node.type)) this.block(node);
      else if (node.type === 'if_statement') this.branches(node);
    }
  }

  private add(node: Node, text: string | undefined, reach: number, end = node.endIndex): void {
    if (text !== undefined)
      this.found.push({ start: node.startIndex, end, text, line: node.startPosition.row + 1, reach });
  }

  private swap(first: Node | null | undefined, second: Node | null | undefined, reach: number): void {
    if (!first || !second || first.text === second.text) return;
    this.add(
      first,
      second.text + this.source.slice(first.endIndex, second.startIndex) + first.text,
      reach,
      second.endIndex,
    );
  }

  private token(node: Node): void {
    const { text, type, parent } = node;
    if (NUMBER.test(type) && /^\d{1,9}$/.test(text)) {
      for (const next of [Number(text) + 1, Number(text) - 1]) this.add(node, String(next), 1);
    } else if (type === 'identifier') {
      const isBound = parent && BINDING.test(parent.type) && !parent.lastNamedChild?.equals(node);
      if (isBound || !this.names.has(text) || /^(?:self|cls)$/.test(text) || /parameter/.test(parent?.type ?? ''))
        return;
      for (const other of this.names) if (other !== text && !/^(?:self|cls)$/.test(other)) this.add(node, other, 3);
    } else if (node.isNamed ? /^(?:true|false)$/.test(type) : OPERATION.test(parent?.type ?? '')) {
      const seen = new Set([text]);
      for (const [index, group] of OPERATORS.entries()) {
        for (const other of group.includes(text) ? group : [])
          if (!seen.has(other)) this.add(node, other, index < BOUNDARIES ? 0 : 1);
        if (group.includes(text)) for (const other of group) seen.add(other);
      }
    }
  }

  private block(node: Node): void {
    const statements = statementsOf(node);
    for (const [index, statement] of statements.entries()) {
      const next = statements[index + 1];
      const newLine = `\n${this.source.slice(statement.startIndex - statement.startPosition.column, statement.startIndex)}`;
      if (newLine.trim() || statement.firstNamedChild?.type === 'string') continue;
      if (!/^return/.test(next?.type ?? '')) this.swap(statement, next, 2);
      // What a function lacks in one branch, it often has in another.
      for (const other of this.simple)
        if (!other.parent?.equals(node)) this.add(statement, other.text + newLine, 3, statement.startIndex);
      if (statements.length > 1 && isSimple(statement)) this.add(statement, '', 4, next?.startIndex);
    }
  }

  /** Gives a later branch of a chain its turn before an earlier one. */
  private branches(node: Node): void {
    const chained = node.childForFieldName('alternative')?.firstNamedChild;
    const clauses = [
      node,
      ...node.namedChildren.filter((child) => child?.type === 'elif_clause'),
      chained?.type === 'if_statement' ? chained : null,
    ];
    const spans = clauses.flatMap((clause) => {
      const [condition, body] = [clause?.childForFieldName('condition'), clause?.childForFieldName('consequence')];
      return condition && body ? [{ condition, end: body.endIndex }] : [];
    });
    for (const [index, second] of spans.entries()) {
      const first = spans[index - 1];
      if (!first) continue;
      const textOf = ({ condition, end }: typeof first): string => this.source.slice(condition.startIndex, end);
      const between = this.source.slice(first.end, second.condition.startIndex);
      this.add(first.condition, textOf(second) + between + textOf(first), 2, second.end);
    }
  }
}

/** The usual slips, each undone: a wrong operator, constant or name, two things swapped, a statement too many or too few. */
export async function mutationsOf(path: string, text: string, { start, end }: Span): Promise<Mutation[]> {
  const grammar = grammarFor(path);
  if (!grammar) return [];
  return withTree(grammar, text, (root) => {
    // The list grows as it is walked.
    const nodes = [root.descendantForIndex(start, end) ?? root];
    for (const node of nodes)
      if (!/string|comment/.test(node.type)) nodes.push(...node.children.filter((child) => child !== null));
    const mutator = new Mutator(text, nodes);
    mutator.mutate();
    return mutator.found.filter((mutation) => start <= mutation.start && mutation.end <= end);
  });
}
