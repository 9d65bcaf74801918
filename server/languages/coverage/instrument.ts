import type { Node } from 'web-tree-sitter';
import { type Grammar, withTree } from '../../code/grammars.ts';
import { isInlineTest } from '../../code/tests/conventions.ts';

/** How one language's statements are made to report that they ran. No text may add a line. */
export interface Dialect {
  functions: string[];
  /** The types of the nodes whose children are statements. */
  lists: string[];
  /** The types of the nodes that run once something was thrown. */
  handlers?: string[];
  /** Where a probe goes for a child of such a node; undefined for one that takes none. */
  before(statement: Node): number | undefined;
  /** The types of the nodes that may have a branch or a body with no braces, and how to find it. */
  unbraced: Record<string, (node: Node) => Node | null | undefined>;
  /** A statement that calls the probe. */
  call(id: number): string;
  /** The texts to put round what `unbraced` found. */
  wrap(id: number, node: Node): [string, string];
  /** The name of the test that a function is. */
  testName(node: Node): string | undefined;
  /** The texts to put just inside the braces of a test's function, so that its failure is logged. */
  watch(node: Node): [string, string] | undefined;
}

/** A statement that reports. Its id is its place in a list of all, from 1. */
export interface Probe {
  path: string;
  /** Its own lines, without those of the statements inside it. */
  lines: number[];
  /** Only for a statement of a test. */
  test?: {
    asserts: boolean;
    /** What it calls, if it is a call. */
    callee?: string;
    /** A failure passed through it. */
    failing: boolean;
    /** Its function has a part in a failure. */
    watched: boolean;
    /** It is the first statement of a failing test. */
    opens: boolean;
    /** It runs once something was thrown. */
    handles: boolean;
  };
}

export interface Subject {
  path: string;
  text: string;
  grammar: Grammar;
  /** All of it is test code. */
  isTest: boolean;
  /** Its lines that failures passed through, those of them at which one started, and the failing tests' names. */
  frames: readonly number[];
  origins: readonly number[];
  names: ReadonlySet<string>;
}

const ASSERTION = /^(?:await )?(?:\w*assert|expect|require\.|\w?t\.(?!Run|Parallel|Helper|test))/i;

const [firstLine, lastLine] = [
  (n: Node): number => n.startPosition.row + 1,
  (n: Node): number => n.endPosition.row + 1,
];
const holds = (node: Node, lines: readonly number[]): boolean =>
  lines.some((line) => firstLine(node) <= line && line <= lastLine(node));

/** The subject's text with a probe before each statement. They are added to `probes`. */
export function instrument(subject: Subject, dialect: Dialect, probes: Probe[]): Promise<string> {
  const { path, text, isTest } = subject;
  return withTree(subject.grammar, text, (root) => {
    const inserts: { at: number; rank: number; text: string }[] = [];
    // At one offset, what closes comes first, inner before outer, and then what opens, outer before inner.
    const surround = (start: number, end: number, [open, close]: [string, string]): void => {
      inserts.push(
        { at: start, rank: inserts.length, text: open },
        { at: end, rank: -inserts.length - 1, text: close },
      );
    };
    const owners: Probe[] = [];
    let [unreadUntil, handlingUntil] = [0, 0];
    const around: { end: number; test: boolean; named: boolean; watched: boolean; opens: boolean }[] = [];

    const disown = (line: number): void => {
      if (owners[line]?.lines[0] === line) owners[line].lines = [];
      delete owners[line];
    };
    const add = (node: Node, scope: (typeof around)[number] | undefined): number => {
      const probe: Probe = { path, lines: [firstLine(node)] };
      for (let line = firstLine(node), last = lastLine(node); line <= last; line++) owners[line] = probe;
      if (!(scope?.test ?? isTest)) return probes.push(probe);
      const head = text.slice(node.startIndex, node.startIndex + 60);
      const [asserts, callee] = [ASSERTION.test(head), /^(?:await )?([\w.$:]+)!?\(/.exec(head)?.[1]];
      probe.test = {
        failing: holds(node, subject.frames),
        asserts,
        callee,
        watched: scope?.watched ?? true,
        opens: scope?.opens ?? false,
        handles: node.startIndex < handlingUntil,
      };
      if (scope) scope.opens = false;
      return -probes.push(probe);
    };

    const { functions, lists, unbraced, handlers = [] } = dialect;
    for (const node of root.descendantsOfType([
      'ERROR',
      ...handlers,
      ...functions,
      ...lists,
      ...Object.keys(unbraced),
    ])) {
      if (!node?.isNamed || node.startIndex < unreadUntil) continue;
      while ((around.at(-1)?.end ?? Infinity) <= node.startIndex) around.pop();
      // The grammar may not know a language's newest forms. A probe in what it misread could break the build.
      if (node.isError || (node.hasError && functions.includes(node.type) && !isTest)) {
        unreadUntil = node.endIndex;
        continue;
      }
      if (handlers.includes(node.type)) handlingUntil = Math.max(handlingUntil, node.endIndex);
      if (functions.includes(node.type)) {
        const test = isTest || (around.at(-1)?.test ?? isInlineTest(node));
        // The line of `const f = () => x` belongs to `f`, and not to the statement that defines it.
        if (firstLine(node) === lastLine(node) && node.parent?.type !== 'arguments') disown(firstLine(node));
        const named = test && subject.names.has(dialect.testName(node) ?? '');
        const watched = named || (test && holds(node, subject.frames));
        const opens = named || (test && holds(node, subject.origins) && !around.some((outer) => outer.named));
        around.push({ end: node.endIndex, test, named, watched, opens });
        const [body, guard] = [node.childForFieldName('body'), watched && dialect.watch(node)];
        if (body && guard) surround(body.startIndex + 1, body.endIndex - 1, guard);
      }
      const scope = around.at(-1);
      if (!scope && !isTest) continue;
      if (lists.includes(node.type))
        for (let line = firstLine(node) + 1; line <= lastLine(node); line++) delete owners[line];
      const bare = unbraced[node.type]?.(node);
      if (bare) surround(bare.startIndex, bare.endIndex, dialect.wrap(add(bare, scope), bare));
      for (const statement of lists.includes(node.type) ? node.namedChildren : []) {
        const at = statement && !statement.type.endsWith('comment') ? dialect.before(statement) : undefined;
        if (statement && at !== undefined)
          inserts.push({ at, rank: inserts.length, text: dialect.call(add(statement, scope)) });
      }
    }
    owners.forEach((probe, line) => {
      if (probe.lines[0] !== line) probe.lines.push(line);
    });
    inserts.sort((a, b) => a.at - b.at || a.rank - b.rank);
    const pieces = inserts.map((insert, i) => text.slice(inserts[i - 1]?.at, insert.at) + insert.text);
    return pieces.join('') + text.slice(inserts.at(-1)?.at);
  });
}
