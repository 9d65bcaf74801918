/** One statement of a test file, without layout, comments or punctuation. */
export interface Statement {
  tokens: string[];
  /** The conditions and `try` blocks around it, outermost first. */
  guards: string[];
  /** A `return` can come before it. */
  cutOff: boolean;
}

const STRING = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\.|[^`\\])*`?/
  .source;
const REST = /[\p{L}_$][\p{L}\d_$]*|\d[\w.]*|=>|->|[=!<>]=+|&&|\|\||\n[ \t]*|\S/u.source;
const HASH_COMMENTS = new RegExp(`#.*|${STRING}|${REST}`, 'gu');
const SLASH_COMMENTS = new RegExp(`//.*|/\\*[\\s\\S]*?(?:\\*/|$)|${STRING}|${REST}`, 'gu');

const MAX_DEPTH = 100;
const GUARD = /^(?:if|elif|else|unless|try|while|with|catch|except|setTimeout)$/;
const LEAVES = /^(?:return|continue|break)$/;
const IGNORED = /^(?:await|async|const|let|var|function|[(),;:])$/;
/** A line that ends in one of these goes on; so does one followed by a line that starts with one. */
const JOINS = /^(?:[.=+?\\]|&&|\|\||[=!]==?)$/;

/** Strings all get one kind of quote. Each line break is a token that holds the next line's indentation. */
export function tokenize(source: string, hashComments: boolean): string[] {
  const tokens = `\n${source}`.match(hashComments ? HASH_COMMENTS : SLASH_COMMENTS) ?? [];
  return tokens
    .filter((token) => !(hashComments ? token.startsWith('#') : /^\/[/*]/.test(token)))
    .filter((token, index, all) => !(token.startsWith('\n') && all[index + 1]?.startsWith('\n')))
    .map((token) => (/^['"`]/.test(token) ? `"${token.replace(/\\?['"`]/g, '')}"` : token));
}

/** Python's indentation, written as braces. */
export function withBraces(tokens: string[]): string[] {
  const indents = [1];
  let depth = 0;
  return tokens.flatMap((token) => {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
    if (token === '{' || token === '}') return [token === '{' ? '[' : ']'];
    if (!token.startsWith('\n') || depth > 0) return [token];
    if (token.length > (indents.at(-1) ?? 1)) {
      indents.push(token.length);
      return ['{'];
    }
    const closed = indents.splice(indents.findLastIndex((indent) => indent <= token.length) + 1);
    return [...closed.map(() => '}'), token];
  });
}

interface Block {
  guard?: string;
  cutOff: boolean;
  /** The brackets that are open inside it. */
  open: string[];
}

/** Whether a brace after `previous` opens a value, which belongs to its statement, and not a block. */
function opensValue(previous: string, open: string[]): boolean {
  if (/^(?:[([,=]|import|const|let|var)$/.test(previous)) return true;
  return open.length > 0 && (open.at(-1) !== '(' || previous.startsWith('\n'));
}

/** Splits C-like tokens at blocks, arrows, semicolons, line ends and the rows of a table. */
export function statementsOf(tokens: string[]): Statement[] {
  const statements: Statement[] = [];
  const blocks: Block[] = [{ cutOff: false, open: [] }];
  let current: string[] = [];
  let asserts = false;

  const finish = (): string | undefined => {
    const words = current;
    [current, asserts] = [[], false];
    if (words.length === 0) return undefined;
    const guards = blocks.flatMap(({ guard }) => guard ?? []);
    statements.push({ tokens: words, guards, cutOff: blocks.some(({ cutOff }) => cutOff) });
    // A `return` leaves the nearest block that is no condition.
    const left = words.some((word) => LEAVES.test(word)) && blocks.findLast(({ guard }) => !guard);
    if (left) left.cutOff = true;
    return words.find((word) => GUARD.test(word));
  };

  for (const [index, token] of tokens.entries()) {
    const { open } = blocks.at(-1) as Block;
    const [previous = '', next = ''] = [tokens[index - 1], tokens[index + 1]];
    const endsRow = token === ',' && /^[)\]}]$/.test(previous) && open.at(-1) !== '(';
    if (token === '(' || token === '[' || (token === '{' && opensValue(previous, open))) open.push(token);
    else if (token === ')' || token === ']' || (token === '}' && open.at(-1) === '{')) open.pop();
    else if (token === '{') {
      const guard = finish();
      if (blocks.length < MAX_DEPTH) blocks.push({ guard, cutOff: false, open: [] });
    } else if (token === '}') {
      finish();
      if (blocks.length > 1) blocks.pop();
    } else if (token.startsWith('\n')) {
      if (open.length === 0 && !JOINS.test(previous) && !JOINS.test(next)) finish();
    } else if (token === ';' || (endsRow && !asserts)) finish();
    else if (token === '=>' && !asserts) {
      // An `if` without braces also governs the function's body.
      const guard = finish();
      if (guard) current.push(guard);
    } else if (!IGNORED.test(token)) {
      current.push(token);
      asserts ||= isAssertion(token);
    }
  }
  finish();
  return statements;
}

export function isAssertion(token: string): boolean {
  return /^(?:assert|expect$|expect[A-Z]|should|EXPECT_|ASSERT_|Assert|Fatalf?$|Errorf$|raises$|throw$|raise$|fail$)/.test(
    token,
  );
}
