import { createContext, Script } from 'node:vm';
import { codeOf } from '../../base/errors.ts';
import { escaped } from '../../base/regex.ts';

const LONGEST_QUERY = 2000;
const REGEX_MS = 500;
const SCAN = new Script('((regex) => lines.map((line) => line.search(regex)))(regex)');
let sandbox: object | undefined;

/** A search. It matches a line that holds its text and, if the text is a sensible regex, a line that fits that too. */
export class Query {
  readonly ignoreCase: boolean;
  private readonly asText: RegExp;
  private asRegex: RegExp | undefined;
  private readonly source: string;

  constructor(given: string, literal = false) {
    // Matching goes line by line, so the longest line stands for a query of several.
    const lines = given.split(/[\r\n\0]/);
    const text = lines.length > 1 ? lines.reduce((a, b) => (b.trim().length > a.length ? b.trim() : a), '') : given;
    const flagged = !literal && text.startsWith('(?i)');
    this.source = text.slice(flagged ? 4 : 0, LONGEST_QUERY);
    this.ignoreCase = flagged || (!literal && !/\p{Lu}/u.test(text.replace(/\\./g, '')));
    this.asText = new RegExp(escaped(this.source), this.ignoreCase ? 'i' : '');
    if (!literal && lines.length === 1 && escaped(this.source) !== this.source) this.asRegex = this.compile();
  }

  get patterns(): string[] {
    return this.asRegex ? [escaped(this.source), this.source] : [escaped(this.source)];
  }

  /** False for a line that fits only as a regex. */
  isExact(line: string): boolean {
    return !this.asRegex || this.asText.test(line);
  }

  dropRegex(): void {
    this.asRegex = undefined;
  }

  private compile(): RegExp | undefined {
    try {
      const regex = new RegExp(this.source, this.asText.flags);
      // Code such as `a || b` is a valid regex that fits every line.
      const fitsAnything = this.source !== '.*' && searchInTime(regex, ['', '\0'])?.every((column) => column >= 0);
      return fitsAnything ? undefined : regex;
    } catch {
      return undefined;
    }
  }
}

/** Where `regex` matches each line. A script's timeout is the only thing that stops a regex that backtracks for ever. */
export function searchInTime(regex: RegExp, lines: readonly string[]): number[] | undefined {
  sandbox ??= createContext();
  try {
    return SCAN.runInContext(Object.assign(sandbox, { regex, lines }), {
      timeout: REGEX_MS + Math.ceil(lines.length / 100),
    });
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
