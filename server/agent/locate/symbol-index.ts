import { Refusal } from '../../base/errors.ts';
import type { Run } from '../../base/run.ts';
import { grammarFor, isSource } from '../../code/grammars.ts';
import { type CodeSymbol, functionAt, symbolsOf } from '../../code/symbols.ts';
import { isTestFile } from '../../code/tests/test-files.ts';
import type { ReadFile, TextFile } from '../../project/files/text-file.ts';
import { ripgrep } from '../../project/search/ripgrep.ts';
import { type Match, searchText } from '../../project/search/search.ts';

const MOST_NAMES = 12;
const MOST_MATCHES = 60;
const MOST_FILES = 12;
const MOST_PLACES = 3;
const MOST_HITS = 200_000;
const SEARCH_MS = 3000;
/** A larger source file is generated. */
const LARGEST_FILE = 500_000;
const CACHED_FILES = 200;

export interface Indexed {
  file: TextFile;
  symbols: CodeSymbol[];
}

export interface Found {
  file: TextFile;
  symbol: CodeSymbol;
}

const parsed = new Map<string, Promise<CodeSymbol[]>>();

/** Lines that may define one of `names`. It only picks the files to parse. Ripgrep is slow to compile a counted repeat. */
function mayDefine(names: readonly string[]): string {
  const name = `(?:${names.join('|')})`;
  return [
    `\\b(?:function\\*?|def|class|module|fn|func(?: \\([^)]+\\))?|struct|enum|interface|trait|type) (?:self\\.)?${name}\\b`,
    `\\b${name} ?(?::[^=]+)?[=:] ?(?:async )?(?:function|class|\\(|\\w+ ?=>)`,
    `^[\\w\\s<>,*&:\\[\\]]*\\b${name}(?:<.*>)?\\((?:[^;]*\\)[^;=]*\\{)?\\s*(?:$|return)`,
    `^\\w[\\w\\s<>,*&:]*\\b${name}\\([^;]*$`,
  ].join('|');
}

/** The workspace's functions and classes. It builds nothing ahead: ripgrep picks a few files, and those are parsed. */
export class SymbolIndex {
  constructor(
    private readonly run: Run,
    private readonly read: ReadFile,
  ) {}

  /** Undefined for a file that is missing, or that the model may not see. */
  file(path: string): Promise<TextFile | undefined> {
    this.run.signal.throwIfAborted();
    return this.read(path).catch((error) => {
      if (error instanceof Refusal) return undefined;
      throw error;
    });
  }

  async in(path: string): Promise<Indexed | undefined> {
    const file = await this.file(path);
    if (!file) return undefined;
    const key = `${file.hash} ${file.path}`;
    const symbols = parsed.get(key) ?? (file.text.length > LARGEST_FILE ? undefined : symbolsOf(file.path, file.text));
    if (parsed.size >= CACHED_FILES) parsed.clear();
    if (symbols) parsed.set(key, symbols);
    return { file, symbols: (await symbols) ?? [] };
  }

  /** What is defined under one of `names`, such as `get` or `Cache.get`. Those in tests come last. */
  async definitions(names: readonly string[]): Promise<Found[]> {
    const wanted = names.filter((name) => /^[\w.]+$/.test(name)).slice(0, MOST_NAMES);
    const shorts = wanted.flatMap((name) => name.split('.').at(-1) || []);
    if (shorts.length === 0) return [];
    const isWanted = ({ qualified }: CodeSymbol): boolean =>
      wanted.some((name) => `.${qualified}`.endsWith(`.${name}`));
    const indexed = await this.filesOf(await this.search(mayDefine(shorts)));
    return indexed.flatMap(({ file, symbols }) => symbols.filter(isWanted).map((symbol) => ({ file, symbol })));
  }

  /** The functions that call `name`, each with the first line that does. */
  async callers(name: string): Promise<(Found & { line: number })[]> {
    const short = /\w+$/.exec(name)?.[0];
    const matches = short ? await this.search(`\\b${short}\\s*\\(`) : [];
    return (await this.filesOf(matches)).flatMap(({ file, symbols }) => {
      const lines = matches.filter(({ path }) => path === file.path).map(({ line }) => line);
      const calls = lines.flatMap((line) => {
        const symbol = functionAt(symbols, line);
        return symbol && symbol.short !== short ? [{ file, symbol, line }] : [];
      });
      return calls.filter(({ symbol }, i) => calls[i - 1]?.symbol !== symbol);
    });
  }

  /** The lines of source, outside tests, that hold `text`. None if there are so many that it points at no place. */
  async holding(text: string): Promise<Match[]> {
    const matches = (await this.search(text, true)).filter(({ path }) => isSource(path) && !isTestFile(path));
    return matches.length <= MOST_PLACES ? matches : [];
  }

  /** How often each source file that is no test holds each of `stems`, in any case and inside any word. */
  async occurrences(stems: readonly string[]): Promise<Map<string, Map<string, number>>> {
    const found = new Map<string, Map<string, number>>();
    if (stems.length === 0) return found;
    let hits = 0;
    const onRecord = (record: string): boolean => {
      const [path = '', text = ''] = record.split('\0');
      if (!found.has(path) && (!isSource(path) || isTestFile(path))) return true;
      const counts = found.get(path) ?? new Map<string, number>();
      found.set(path, counts.set(text.toLowerCase(), (counts.get(text.toLowerCase()) ?? 0) + 1));
      return ++hits < MOST_HITS;
    };
    const patterns = stems.toSorted((a, b) => b.length - a.length).map((stem) => `--regexp=${stem}`);
    const flags = ['--only-matching', '--ignore-case', '--fixed-strings', '--with-filename', '--no-line-number'];
    const args = [...flags, `--max-filesize=${LARGEST_FILE}`, ...patterns];
    await this.briefly((signal) => ripgrep(this.run.root, args, { separator: '\n', onRecord, signal }));
    return found;
  }

  private async filesOf(matches: readonly Match[]): Promise<Indexed[]> {
    const paths = [...new Set(matches.map(({ path }) => path))].filter(grammarFor);
    paths.sort((a, b) => Number(isTestFile(a)) - Number(isTestFile(b)));
    const indexed = await Promise.all(paths.slice(0, MOST_FILES).map((path) => this.in(path)));
    return indexed.flatMap((one) => one ?? []);
  }

  private async search(query: string, literal = false): Promise<Match[]> {
    const { root, editor } = this.run;
    const found = await this.briefly((signal) =>
      searchText(root, query, { literal, max: MOST_MATCHES, editor, signal }),
    );
    return found?.matches ?? [];
  }

  /** A hint must not hold up the run, so a slow search finds nothing more. */
  private async briefly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    const deadline = AbortSignal.timeout(SEARCH_MS);
    return work(AbortSignal.any([this.run.signal, deadline])).catch((error) => {
      if (deadline.aborted && !this.run.signal.aborted) return undefined;
      throw error;
    });
  }
}
