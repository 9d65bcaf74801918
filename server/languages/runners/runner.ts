import { escaped } from '../../base/regex.ts';
import type { Places } from './places.ts';
import type { Reading, TestResult } from './result.ts';

/** What a run is held to. Paths are relative to `folder`, where the runner starts. */
export interface Wanted {
  tests: TestResult[];
  /** Files to run whole, or those of `tests`. Empty where a test's file is not known. */
  files: string[];
  folder: string;
}

/** A runner's arguments, with the paths that it was given set apart. */
export interface Arguments {
  options: string[];
  paths: string[];
}

export interface Selector {
  /** Matches the words that start the runner, once made canonical. */
  starts: RegExp;
  /** The files that can hold its tests. */
  files: RegExp;
  /** Options that take no value. After any other, a word is left in place, which at worst runs more tests. */
  flags?: RegExp;
  /** The runner's new arguments, or undefined if it cannot be held to these. */
  select(given: Arguments, wanted: Wanted): string[] | undefined;
}

export interface Runner {
  /** It knows its own output, and gives nothing for another runner's. */
  read(lines: readonly string[], places: Places): Reading | undefined;
  /** Variables that make it say more about each test. They change no test's outcome. */
  environment?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** How it is held to a part of its tests. */
  selector?: Selector;
}

export const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Some runners take a pattern between slashes. */
export const titlePattern = (title: string): string => escaped(title).replaceAll('/', '\\/');
export const oneOf = (patterns: string[]): string => `^(?:${[...new Set(patterns)].join('|')})$`;
export const filesOr = ({ paths }: Arguments, { files }: Wanted): string[] => (files.length > 0 ? files : paths);

/** These runners match a pattern against a test's titles, joined. */
export function titleOption(option: string, { tests }: Wanted): string[] {
  const titles = tests.map(({ name }) => titlePattern(name).replaceAll(' > ', ' (?:> )?'));
  return tests.length > 0 ? [option, oneOf(titles).replace('^', '^ ?')] : [];
}
