import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** A folder may import itself and the layers before its own. */
const LAYERS = [
  ['shared'],
  ['server/base'],
  ['server/settings', 'server/intent', 'server/history', 'server/models'],
  ['server/workspace'],
  ['server/context'],
  ['server/tools'],
  ['server/dialects'],
  ['server/agent'],
  ['server/lsp', 'server/eval', 'server/docs'],
  ['server/cli'],
  ['server/main.ts', 'server/build.ts'],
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
    return !/^vscode-(languageserver|jsonrpc)/.test(specifier) || /^(server\/lsp|clients)\//.test(file);
  }
  const target = posix.join(posix.dirname(file), specifier);
  if (target.endsWith('package.json') || folderOf(target) === folderOf(file)) return true;
  if (file.startsWith('clients')) return target.startsWith('shared');
  return layerOf(target) >= 0 && layerOf(target) < layerOf(file);
}

test('imports go one way', () => {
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
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([file, to]) => !allowed(file, to))).toEqual([]);
});

test.each([
  ['shared/events.ts', 'node:fs'],
  ['server/tools/explore.ts', '../agent/loop.ts'],
  ['server/models/connect.ts', '../history/log.ts'],
  ['server/agent/loop.ts', 'vscode-languageserver/node'],
  ['clients/vscode/extension.ts', '../../server/agent/service.ts'],
])('%s may not import %s', (file, specifier) => {
  expect(allowed(file, specifier)).toBe(false);
});
