import type { Node } from 'web-tree-sitter';
import { type Grammar, withTree } from '../grammars.ts';

/** One statement of a test file, without layout, comments or punctuation. */
export interface Statement {
  tokens: string[];
  /** The conditions and `try` blocks around it, outermost first. */
  guards: string[];
  /** A `return` can come before it. */
  cutOff: boolean;
}

export interface TestSource {
  /** All but comments. Strings all get one kind of quote. */
  tokens: string[];
  statements: Statement[];
}

/** The nodes, in all the grammars, whose children are statements. */
const BLOCK =
  /^(?:(?:statement_|do_)?block|(?:class|block|switch|constructor)_body|compound_statement|(?:field_)?declaration_list|body_statement|do_group|then|else)$/;
/** These hold statements too, and open no scope. */
const SEQUENCE =
  /^(?:program|module|source_file|translation_unit|compilation_unit|statement_list|decorated_definition|modifiers)$/;
const STRING = /^(?:template_|raw_|encapsed_)?string$|(?:string|char|character|rune)_literal$/;
const GUARD = /^(?:if|elif|else|unless|try|while|with|catch|except|setTimeout)$/;
const LEAVES = /^(?:return|continue|break)$/;
const IGNORED = /^(?:await|async|const|let|var|function|[()[\]{},;:])$/;
/** Deeper than this, a node is taken as one token. */
const MAX_DEPTH = 400;

export function isAssertion(token: string): boolean {
  return /^(?:assert|expect$|expect[A-Z]|should|EXPECT_|ASSERT_|Assert|Fatalf?$|Errorf$|raises$|throw$|raise$|fail$)/.test(
    token,
  );
}

/** Splits a tree into statements at blocks, arrows and the rows of a table. */
class Reader implements TestSource {
  readonly tokens: string[] = [];
  readonly statements: Statement[] = [];
  private readonly blocks: { guard?: string; cutOff: boolean }[] = [{ cutOff: false }];
  private current: string[] = [];
  private asserts = false;

  visit(node: Node, depth: number): void {
    const { type } = node;
    if (/comment$|^line_continuation$/.test(type)) return;
    if (node.isNamed && STRING.test(type)) this.add(`"${node.text.replace(/\\?['"`]/g, '')}"`);
    else if (node.childCount === 0 || depth > MAX_DEPTH) this.add(node.text.trim());
    else this.visitChildren(node, depth);
  }

  private visitChildren(node: Node, depth: number): void {
    const { type, children } = node;
    const isBlock = BLOCK.test(type);
    const isTable = /^[[{]$/.test(children[0]?.type ?? '');
    if (isBlock) this.blocks.push({ guard: this.finish(), cutOff: false });
    for (const child of children) {
      if (!child) continue;
      const isRow = isTable && !this.asserts && child.childCount > 0 && /[)\]}]/.test(child.text.at(-1) ?? '');
      if (isRow) this.finish();
      this.visit(child, depth + 1);
      if (isRow || isBlock || SEQUENCE.test(type)) this.finish();
    }
    if (isBlock) this.blocks.pop();
  }

  private add(token: string): void {
    if (token === '') return;
    this.tokens.push(token);
    if (token === '=>' && !this.asserts) {
      // An `if` without braces also governs the function's body.
      const guard = this.finish();
      if (guard) this.current.push(guard);
    } else if (!IGNORED.test(token)) {
      this.current.push(token);
      this.asserts ||= isAssertion(token);
    }
  }

  /** Ends the statement, and gives the condition that it opens, if any. */
  finish(): string | undefined {
    const { blocks, current: tokens } = this;
    [this.current, this.asserts] = [[], false];
    if (tokens.length === 0) return undefined;
    const guards = blocks.flatMap(({ guard }) => guard ?? []);
    this.statements.push({ tokens, guards, cutOff: blocks.some(({ cutOff }) => cutOff) });
    // A `return` leaves the nearest block that is no condition.
    const left = tokens.some((word) => LEAVES.test(word)) && blocks.findLast(({ guard }) => !guard);
    if (left) left.cutOff = true;
    return tokens.find((word) => GUARD.test(word));
  }
}

export function readTestSource(grammar: Grammar, source: string): Promise<TestSource> {
  return withTree(grammar, source, (root) => {
    const reader = new Reader();
    reader.visit(root, 0);
    reader.finish();
    return reader;
  });
}

const WORD_OR_STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|[\p{L}_$][\p{L}\d_$]*|\d[\w.]*/u.source;

/** The words, numbers and strings of a fragment or a data file, which no grammar would parse. */
export function tokenize(text: string, hashComments: boolean): string[] {
  const comment = hashComments ? '#.*' : String.raw`//.*|/\*[\s\S]*?(?:\*/|$)`;
  return [...text.matchAll(new RegExp(`${comment}|(${WORD_OR_STRING})`, 'gu'))].flatMap(([, token]) =>
    token && /^['"`]/.test(token) ? `"${token.replace(/\\?['"`]/g, '')}"` : (token ?? []),
  );
}
