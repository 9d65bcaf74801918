import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';

export type Table = Record<string, unknown>;

/** A header, or a key with its value. Offsets leave out the comments and blank lines around it. */
interface Statement {
  start: number;
  end: number;
  lineEnd: number;
  /** Where the value's last item ends, inside its closing bracket. */
  inner: number;
}

export interface Section {
  /** Empty for the keys above the first header. */
  path: string[];
  statements: Statement[];
}

const TOKEN = /"""(?:[^\\]|\\[\s\S])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\r\n]*|\r?\n|$|\S/g;

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parsed(text: string): Table {
  // The clone has ordinary prototypes, so that it can be compared with plain objects.
  return structuredClone(parse(text));
}

function statements(text: string): Statement[] {
  const found: Statement[] = [];
  let open: Statement | undefined;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.trim() === '') {
      if (depth > 0 || !open) continue;
      found.push({ ...open, lineEnd: index });
      open = undefined;
    } else if (!token.startsWith('#')) {
      depth += Number(token === '[' || token === '{') - Number(token === ']' || token === '}');
      open = { start: open?.start ?? index, inner: open?.end ?? index, end: index + token.length, lineEnd: index };
    }
  }
  return found;
}

function keys(value: unknown): string[] {
  const [entry] = isTable(value) ? Object.entries(value) : [];
  return entry ? [entry[0], ...keys(entry[1])] : [];
}

/** Where the tables of valid TOML lie in its text. The parser gives values only, and comments have to survive. */
export function sections(text: string): Section[] {
  const found: Section[] = [{ path: [], statements: [] }];
  for (const statement of statements(text)) {
    const source = text.slice(statement.start, statement.end);
    if (source.startsWith('[')) found.push({ path: keys(parsed(source)), statements: [] });
    found.at(-1)?.statements.push(statement);
  }
  return found;
}

function insert(text: string, at: number, addition: string): string {
  return text.slice(0, at) + (text.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition) + text.slice(at);
}

export function appendSection(text: string, section: string): string {
  const gap = text === '' || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return insert(text, text.length, `${gap}${section}\n`);
}

export function appendLine(text: string, section: Section, line: string): string {
  const last = section.statements.at(-1);
  return last ? insert(text, last.lineEnd, `\n${line}`) : insert(text, 0, `${line}\n`);
}

/** Adds `item` to the list at `key`. The text is given back as it is if the section has no such line. */
export function appendItem(text: string, section: Section, key: string, item: string): string {
  const list = section.statements.find(({ start, end }) => Array.isArray(parsed(text.slice(start, end))[key]));
  if (!list) return text;
  const last = text[list.inner - 1];
  return insert(text, list.inner, last === '[' ? item : last === ',' ? ` ${item},` : `, ${item}`);
}

/** The first of `candidates` that means what `text` means after `change`, and nothing else. */
export function verified(
  text: string,
  change: (table: Table) => void,
  candidates: readonly string[],
): string | undefined {
  const expected = parsed(text);
  change(expected);
  return candidates.find((candidate) => {
    try {
      return isDeepStrictEqual(parsed(candidate), expected);
    } catch {
      return false;
    }
  });
}

/** Gives a key a value unless it has one. Undefined when the file's form leaves no place for it. */
export function setDefault(text: string, table: readonly string[], key: string, literal: string): string | undefined {
  let existing: unknown = parsed(text);
  for (const name of [...table, key]) {
    if (!isTable(existing)) return text;
    existing = existing[name];
    if (existing === undefined) break;
  }
  if (existing !== undefined) return text;

  const within = sections(text)
    .filter(({ path }) => path.every((name, index) => name === table[index]))
    .sort((a, b) => b.path.length - a.path.length)
    .map((section) => ({
      exact: section.path.length === table.length,
      text: appendLine(text, section, `${[...table.slice(section.path.length), key].join('.')} = ${literal}`),
    }));
  const fresh = appendSection(text, `[${table.join('.')}]\n${key} = ${literal}`);
  const candidates = [...(within[0]?.exact ? [] : [fresh]), ...within.map((candidate) => candidate.text)];
  const change = (root: Table): void => {
    let holder = root;
    for (const name of table) {
      holder[name] ??= {};
      holder = holder[name] as Table;
    }
    holder[key] = parsed(`value = ${literal}`).value;
  };
  return verified(text, change, candidates);
}
