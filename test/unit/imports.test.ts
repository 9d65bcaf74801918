import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** A folder may import itself and the layers before its own. */
const LAYERS = [
  ['shared'],
  ['server/base'],
  ['server/models'],
  ['server/code'],
  ['server/languages'],
  ['server/project'],
  ['server/proof'],
  ['server/agent'],
  ['server/intent'],
  ['server/workflows'],
  ['server/service'],
  ['server/lsp', 'server/acp', 'server/eval'],
  ['eval/datasets'],
  ['server/cli'],
  ['server/main.ts'],
];

const folderOf = (file) =>
  file
    .split('/')
    .slice(0, file.startsWith('shared') ? 1 : 2)
    .join('/');
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

function allowed(file, specifier) {
  if (!specifier.startsWith('.')) {
    if (file.startsWith('shared')) return specifier === 'zod';
    return (
      !/^vscode-(languageserver|jsonrpc)/.test(specifier) ||
      /^(server\/lsp|server\/project\/language-server|clients)\//.test(file)
    );
  }
  const target = posix.join(posix.dirname(file), specifier);
  if (target.endsWith('package.json') || folderOf(target) === folderOf(file)) return true;
  if (file.startsWith('clients')) return target.startsWith('shared');
  return layerOf(target) >= 0 && layerOf(target) < layerOf(file);
}

const files = ['shared', 'server', 'clients'].flatMap((top) =>
  readdirSync(top, { recursive: true })
    .map((name) => `${top}/${name.replaceAll('\\', '/')}`)
    .filter((file) => file.endsWith('.ts') && !/node_modules|dist/.test(file)),
);
const imports = files.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:^(?:import|export|\}).* from |import\()'([^']+)'/gm)].map(([, to]) => [
    file,
    to,
  ]),
);

test('imports go one way', () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([file, to]) => !allowed(file, to))).toEqual([]);
});

test('no import circle, among types either', () => {
  const left = new Map(files.map((file) => [file, []]));
  for (const [file, to] of imports) left.get(file).push(posix.join(posix.dirname(file), to));
  // Files that import nothing still left are peeled off. What stays is in a circle, or leads to one.
  for (let before = -1; before !== left.size; ) {
    before = left.size;
    for (const [file, targets] of left) if (!targets.some((target) => left.has(target))) left.delete(file);
  }
  const inner = [...left.keys()].filter((file) => [...left.values()].some((targets) => targets.includes(file)));
  expect(inner).toEqual([]);
});

const holding = (pattern) =>
  files.filter((file) => file.startsWith('server/') && pattern.test(readFileSync(file, 'utf8')));

test('one module reads the switches and the size of a model', () => {
  expect(holding(/disable\.includes|TINY_BELOW/)).toEqual(['server/base/policy.ts']);
});

test('only the text dialect asks whether a model is cued', () => {
  expect(holding(/\bcued\b/).filter((file) => !file.startsWith('server/base/'))).toEqual([
    'server/agent/dialects/text-prompts.ts',
  ]);
});

test("Rust's files and folders are known only to its records", () => {
  expect(holding(/'rust'|\brust:|\.rs\b|CARGO_/).sort()).toEqual([
    // Helix's own list, which set-up has to restate.
    'server/cli/helix/servers.ts',
    'server/code/grammar-gaps.ts',
    'server/code/grammars.ts',
    'server/code/tests/conventions.ts',
    'server/languages/coverage/rust.ts',
    'server/languages/known/rust.ts',
    'server/languages/runners/cargo.ts',
  ]);
});

test("no pattern is tried on the request's wording outside intent/", () => {
  const readers = holding(/\.test\([^)]*\brequest\b|\brequest(?:\.trim\(\))?\.(?:match|matchAll|includes|split)\(/);
  expect(readers.filter((file) => !file.startsWith('server/intent/'))).toEqual([]);
});

test('project/ and proof/ read no wording', () => {
  const readers = holding(/\.brief\b|\bbrief\.|\brun\.request\b|base\/brief\.ts/);
  expect(readers.length).toBeGreaterThan(5);
  expect(readers.filter((file) => /^server\/(?:project|proof|languages|code)\//.test(file))).toEqual([]);
});

test('only the verdict says done', () => {
  const givers = holding(/(?:return|\?|:) 'done'/).filter((file) =>
    /^server\/(?:proof|agent|workflows|service)\//.test(file),
  );
  expect(givers).toEqual(['server/proof/verdict.ts']);
});

test('an edit tool is known by name only to its own file, and to one hint for the model', () => {
  expect(
    holding(/'(?:edit|write|delete|move)_file'/).filter((file) => !file.startsWith('server/agent/tools/')),
  ).toEqual(['server/project/edits/moves.ts']);
});

test('only service/ puts a workbench together', () => {
  expect(holding(/new (?:Files|Checker)\(|new Commands\(run/)).toEqual(['server/service/bench.ts']);
});

test.each([
  ['shared/events.ts', 'node:fs'],
  ['server/project/files/files.ts', '../../agent/loop.ts'],
  ['server/models/connect.ts', '../code/syntax.ts'],
  ['server/agent/loop.ts', 'vscode-languageserver/node'],
  ['clients/vscode/extension.ts', '../../server/service/service.ts'],
])('%s may not import %s', (file, specifier) => {
  expect(allowed(file, specifier)).toBe(false);
});
