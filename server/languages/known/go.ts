import { dirname, join, posix } from 'node:path';
import { configFolder } from '../../base/folders.ts';
import { escaped } from '../../base/regex.ts';
import { findProgram, quote } from '../../base/shell.ts';
import { readSmall } from '../../code/manifests.ts';
import { traceGo } from '../coverage/go.ts';
import { snake, type WriteExample } from '../examples.ts';
import type { Language, Probes } from '../language.ts';
import type { Ecosystem } from '../packages.ts';
import { GO_TEST, moduleName } from '../runners/go.ts';
import type { Folder } from '../toolchains/folder.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import type { Tools } from '../tools.ts';

const toolchain: Toolchain = {
  sources: /\.go$/,
  manifests: /^go\.(?:mod|work)$/,
  programs: /\bgo\)? (?:test|build|vet|run)\b|gotestsum/i,
  find(folder) {
    if (folder.has('go.mod')) return { check: 'go test ./...' };
    // `./...` does not lead from the top of a workspace into its modules.
    const modules = [...(folder.read('go.work') ?? '').matchAll(/^\s*(?:use +)?(\.\/\S+)\s*(?:\/\/.*)?$/gm)];
    const patterns = modules.map(([, path]) => quote(`${path}/...`));
    return patterns.length > 0
      ? { check: `go test ${patterns.join(' ')}`, scope: modules.map(([, path = '']) => folder.at(path)) }
      : undefined;
  },
  links(folder) {
    const name = moduleName(folder.read('go.mod'));
    return { name, uses: folder.read('go.mod')?.split(/\s+/) ?? [] };
  },
};

function statics(folder: Folder): Tools {
  const configured = folder.files.some((name) => name.startsWith('.golangci.')) && findProgram('golangci-lint');
  return { lint: configured ? 'golangci-lint run' : 'go vet ./...' };
}

const VALUES: [RegExp, string][] = [
  [/^bool$/, 'true'],
  [/^string$/, '"?"'],
  [/^(?:u?int\d*|float\d+|byte|rune)$/, '97'],
];

const probes: Probes = {
  fail: (head, tail, live) => `if ${live} { panic("${head}" + "${tail}") };`,
  wrong: (results) =>
    [[], VALUES].map((values) => {
      const each = results.map((type) => values.find(([pattern]) => pattern.test(type))?.[1] ?? `*new(${type})`);
      return `if true { return ${each.join(', ')} };`;
    }),
};

const example: WriteExample = ({ call, expected, wrong, uses: [use] }, name) => {
  const own = use && /^package (\w+)/m.exec(use.file.text)?.[1];
  if (!own) return undefined;
  const results = /\) \(([^)]*)\)\s*$/.exec(use.signature)?.[1]?.split(',') ?? [''];
  const [local, value] = [call.replaceAll(new RegExp(`\\b${own}\\.`, 'g'), ''), expected ?? wrong];
  const names = results.map((_, i) => (i === 0 ? 'got' : '_')).join(', ');
  const complaint = `t.Errorf("got %v, want ${expected ? '' : 'other than '}%v", got, ${value})`;
  const body = value
    ? `${names} := ${local}\n\tif got ${expected ? '!=' : '=='} ${value} {\n\t\t${complaint}\n\t}`
    : local;
  return {
    path: posix.join(posix.dirname(use.file.path), `${snake(name)}_reported_test.go`),
    text: `package ${own}\n\nimport "testing"\n\nfunc TestReported${name.replace(/^./, (first) => first.toUpperCase())}(t *testing.T) {\n\t${body}\n}\n`,
  };
};

const packages: Ecosystem = {
  manifest: /^go\.mod$/,
  dependencies: (text) =>
    [...text.matchAll(/^(?:require |\s+)(\S+\.\S+) v(\d\S*)\s*(?:\/\/.*)?$/gm)].map(([, name = '', range]) => ({
      name,
      range,
    })),
  // Go builds with what go.mod names, or not at all.
  installed: async (name, { root, folder }) =>
    packages.dependencies(readSmall(join(root, folder), 'go.mod') ?? '').find((one) => one.name === name)?.range ??
    null,
  use: (name) => `"${escaped(name)}["/]`,
  install: (name, version) => `go get ${quote(name)}@${version ? `v${version}` : 'latest'}`,
};

/** What `go env -w` has stored. */
function storedSettings(): Record<string, string> {
  const lines = readSmall(dirname(configFolder()), 'go/env')?.matchAll(/^(\w+)=(.*)$/gm) ?? [];
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}

export const GO: Language = {
  name: 'Go',
  grammars: ['go'],
  runtime: { programs: ['go'], files: /\.go$|go\.mod$/, flag: 'version' },
  programs: { test: 'go test', build: 'go (?:build|vet)', lint: 'go vet|golangci-lint|staticcheck' },
  caches: {
    home: { variable: 'GOPATH', usual: 'go', part: 'pkg' },
    variables: ['GOCACHE', 'GOMODCACHE', 'GOTMPDIR'],
    stored: storedSettings,
  },
  rehearsal: { files: ['go.mod'], program: 'go', use: 'go build -o /dev/null errors' },
  libraries: ['pkg/mod'],
  toolchains: [toolchain],
  runners: [GO_TEST],
  statics: { files: /\.go$/, manifests: ['go.mod'], find: statics },
  formatter: {
    files: /\.go$/,
    command: (folder) => (folder.has('go.mod') && findProgram('gofmt') ? 'gofmt' : undefined),
  },
  probes,
  coverage: traceGo,
  example,
  served: { ids: { '.go': 'go' }, servers: [{ program: 'gopls', args: [] }] },
  packages,
};
