import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from 'web-tree-sitter';
import { asset } from '../base/assets.ts';

export const GRAMMARS = {
  bash: ['.sh', '.bash'],
  'c-sharp': ['.cs'],
  cpp: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp'],
  css: ['.css'],
  go: ['.go'],
  java: ['.java'],
  javascript: ['.js', '.jsx', '.mjs', '.cjs'],
  php: ['.php'],
  python: ['.py', '.pyi'],
  ruby: ['.rb'],
  rust: ['.rs'],
  tsx: ['.tsx'],
  typescript: ['.ts', '.mts', '.cts'],
} as const satisfies Record<string, readonly string[]>;

export type Grammar = keyof typeof GRAMMARS;

export function grammarFor(path: string): Grammar | undefined {
  const extension = extname(path).toLowerCase();
  return (Object.keys(GRAMMARS) as Grammar[]).find((name) => GRAMMARS[name].some((known) => known === extension));
}

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function startRuntime(): Promise<typeof import('web-tree-sitter')> {
  // Optimising a grammar costs V8 seconds of CPU and hundreds of megabytes, and we parse little.
  setFlagsFromString('--liftoff-only');
  const library = await import('web-tree-sitter');
  await library.Parser.init({
    locateFile: () => asset('wasm/web-tree-sitter.wasm', 'web-tree-sitter/web-tree-sitter.wasm'),
  });
  return library;
}

async function loadParser(grammar: Grammar): Promise<Parser> {
  runtime ??= startRuntime();
  const { Language, Parser } = await runtime;
  const file = `wasm/tree-sitter-${grammar}.wasm`;
  return new Parser().setLanguage(await Language.load(asset(file, `@vscode/tree-sitter-wasm/${file}`)));
}

/** Parses `text` and lends its tree to `read`. Nodes must not outlive the call. */
export async function withTree<T>(grammar: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

const SOURCE = /\.(?:[cm]?[jt]sx?|py|rs|go|java|kt|scala|swift|rb|php|cs|[ch]|[ch]pp|cc|lua|sh|dart|exs?|vue|svelte)$/;

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}
