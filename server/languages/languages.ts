import { extname } from 'node:path';
import { nameOf } from '../base/relative.ts';
import { grammarFor } from '../code/grammars.ts';
import type { Programs } from './builds.ts';
import { GO } from './known/go.ts';
import { JAVASCRIPT } from './known/javascript.ts';
import { C, C_SHARP, JAVA, MAKE, PHP, RUBY, SHELL } from './known/others.ts';
import { PYTHON } from './known/python.ts';
import { RUST } from './known/rust.ts';
import type { Language, Served } from './language.ts';
import type { Ecosystem } from './packages.ts';

/** Where a folder has several checks, the earlier language's comes first. */
export const LANGUAGES: readonly Language[] = [JAVASCRIPT, MAKE, RUST, GO, JAVA, C_SHARP, PYTHON, RUBY, PHP, C, SHELL];

export const TOOLCHAINS = LANGUAGES.flatMap(({ toolchains }) => toolchains);
export const RUNNERS = LANGUAGES.flatMap(({ runners }) => runners);

export const CACHES = LANGUAGES.flatMap(({ caches }) => caches ?? []);

/** Matches a command of that kind, in any language, or one of `others`. */
export function programsThat(kind: keyof Programs, ...others: string[]): RegExp {
  return new RegExp(
    `^(?:${[...LANGUAGES.flatMap(({ programs }) => programs?.[kind] ?? []), ...others].join('|')})(?: |$)`,
  );
}

export function languageOf(path: string): Language | undefined {
  const grammar = grammarFor(path);
  return LANGUAGES.find(({ grammars }) => grammar && grammars.includes(grammar));
}

export function servedAs(path: string): Served | undefined {
  return LANGUAGES.find(({ served }) => served && extname(path).toLowerCase() in served.ids)?.served;
}

export function languageId(path: string): string | undefined {
  return servedAs(path)?.ids[extname(path).toLowerCase()];
}

/** The package manager whose manifest `path` is. */
export function ecosystemOf(path: string): Ecosystem | undefined {
  return LANGUAGES.find(({ packages }) => packages?.manifest.test(nameOf(path)))?.packages;
}
