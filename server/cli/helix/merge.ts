import { UsageError } from '../../base/errors.ts';
import {
  appendItem,
  appendLine,
  appendSection,
  isTable,
  parsed,
  sections,
  setDefault,
  type Table,
  verified,
} from './toml.ts';

const SERVER = 'handrail';
const KEY = 'language-servers';

type Setting = readonly [table: string, key: string, literal: string];

/** For `config.toml`: the trace in the status line and under the code, and a key that opens a message to write. */
export const DISPLAY: readonly Setting[] = [
  ['editor.lsp', 'display-progress-messages', 'true'],
  ['editor.inline-diagnostics', 'cursor-line', '"info"'],
  ['editor.inline-diagnostics', 'other-lines', '"info"'],
  [
    'keys.normal',
    'F2',
    `':lsp-workspace-command ask "%{buffer_name}" %{selection_line_start} %{selection_line_end} ""'`,
  ],
];

/** For `config.toml`: a check then never waits for `:w`. */
export const AUTO_SAVE: readonly Setting[] = [
  ['editor.auto-save.after-delay', 'enable', 'true'],
  ['editor.auto-save.after-delay', 'timeout', '300'],
];

const list = (items: readonly string[]): string => `[${items.map((item) => JSON.stringify(item)).join(', ')}]`;

function languagesOf(table: Table): Table[] {
  return Array.isArray(table.language) ? table.language.filter(isTable) : [];
}

/** The languages that a `languages.toml` names, and whether it lists their servers. */
export function configuredLanguages(text: string): Map<string, boolean> {
  const languages = languagesOf(parsed(text));
  const nameless = languages.findIndex(({ name }) => typeof name !== 'string');
  if (nameless >= 0) throw new UsageError(`[[language]] number ${nameless + 1} in languages.toml has no name.`);
  return new Map(languages.map((language) => [String(language.name), KEY in language]));
}

function cannotAdd(what: string): never {
  throw new UsageError(`${what} is written in a form that cannot be extended safely. Add it by hand; nothing changed.`);
}

/** Adds each setting that the user has not made. */
export function mergeSettings(text: string, settings: readonly Setting[]): string {
  return settings.reduce(
    (merged, [table, key, literal]) =>
      setDefault(merged, table.split('.'), key, literal) ?? cannotAdd(`The table for ${table}.${key} = ${literal}`),
    text,
  );
}

function addToEntry(text: string, name: string, index: number, servers: readonly string[]): string {
  const own = languagesOf(parsed(text))[index]?.[KEY];
  if (own !== undefined && !Array.isArray(own)) throw new UsageError(`The ${KEY} of "${name}" must be a list.`);
  if (own?.some((server) => (isTable(server) ? server.name : server) === SERVER)) return text;
  const section = sections(text).filter(({ path }) => path.join('.') === 'language')[index];
  const merged =
    section &&
    (own
      ? appendItem(text, section, KEY, `"${SERVER}"`)
      : appendLine(text, section, `${KEY} = ${list([...servers, SERVER])}`));
  const change = (table: Table): void => {
    Object.assign(languagesOf(table)[index] ?? {}, { [KEY]: [...(own ?? servers), SERVER] });
  };
  return verified(text, change, merged ? [merged] : []) ?? cannotAdd(`The list that needs "${SERVER}" for "${name}"`);
}

function addLanguage(text: string, name: string, servers: readonly string[]): string {
  const index = languagesOf(parsed(text)).findIndex((language) => language.name === name);
  if (index >= 0) return addToEntry(text, name, index, servers);
  const all = [...servers, SERVER];
  const merged = appendSection(text, `[[language]]\nname = ${JSON.stringify(name)}\n${KEY} = ${list(all)}`);
  const change = (table: Table): void => {
    table.language = [...languagesOf(table), { name, [KEY]: all }];
  };
  return verified(text, change, [merged]) ?? cannotAdd(`The language list, which needs "${name}",`);
}

/** Puts Handrail last among each language's servers. Helix replaces that list, so `languages` gives its defaults. */
export function mergeLanguages(
  text: string,
  [command, ...args]: readonly string[],
  languages: ReadonlyMap<string, readonly string[]>,
): string {
  const known = parsed(text)['language-server'];
  const table = `language-server.${SERVER}`;
  const server: Setting[] = [
    [table, 'command', JSON.stringify(command)],
    [table, 'args', list(args)],
  ];
  const own = isTable(known) ? known[SERVER] : undefined;
  const declared = isTable(own) && 'command' in own ? text : mergeSettings(text, server);
  return [...languages].reduce((merged, [name, servers]) => addLanguage(merged, name, servers), declared);
}
