import { join, posix } from 'node:path';
import { escaped } from '../../base/regex.ts';
import { parseManifest, readSmall, scriptsOf } from '../../code/manifests.ts';
import { traceJavaScript } from '../coverage/javascript.ts';
import type { WriteExample } from '../examples.ts';
import type { Language, Probes, Served } from '../language.ts';
import { type Ecosystem, near } from '../packages.ts';
import { BUN_TEST } from '../runners/bun.ts';
import { DENO_TEST } from '../runners/deno.ts';
import { JEST } from '../runners/jest.ts';
import { MOCHA } from '../runners/mocha.ts';
import { NODE_TEST } from '../runners/node-test.ts';
import { TAPE } from '../runners/tape.ts';
import { VITEST } from '../runners/vitest.ts';
import type { Folder } from '../toolchains/folder.ts';
import { DENO, managerOf, JAVASCRIPT as NODE } from '../toolchains/javascript.ts';
import { localProgram, named, type Tools, withArguments } from '../tools.ts';

function statics(folder: Folder): Tools {
  const scripts = scriptsOf(parseManifest(folder.read('package.json')));
  const local = (name: string, config: RegExp, args: string): string | undefined => {
    const found = folder.files.some((file) => config.test(file)) && localProgram(folder, name);
    return found ? `${found} ${args}` : undefined;
  };
  return {
    types: local('tsc', /^tsconfig\.json$/, '--noEmit'),
    lint: local('eslint', /^(?:eslint\.config\.|\.eslintrc)/, '.') ?? local('biome', /^biome\.jsonc?$/, 'lint'),
    // A script that watches would never end.
    ...named(
      (name) => scripts.has(name) && !/ (?:--watch|-w)\b/.test(scripts.get(name) ?? ''),
      (name) => `${managerOf(folder)} run ${name}`,
    ),
  };
}

function formatter(folder: Folder, name: string): string | undefined {
  const biome = folder.has('biome.json', 'biome.jsonc') && localProgram(folder, 'biome');
  if (biome) return `${biome} format --stdin-file-path ${name}`;
  const { prettier, devDependencies = {} } = parseManifest(folder.read('package.json'));
  const uses =
    !!prettier ||
    'prettier' in Object(devDependencies) ||
    folder.files.some((file) => /^\.prettierrc|^prettier\.config\./.test(file));
  return withArguments(uses && localProgram(folder, 'prettier'), `--stdin-filepath ${name}`);
}

const probes: Probes = {
  fail: (head, tail, live) => `if ([${live ? '' : 0}].length < 1) throw new Error("${head}".concat("${tail}"));`,
  wrong: (results) =>
    ['null', '{}'].map(
      (value) => `if ([].length < 1) return${/\bvoid\b/.test(results.join()) ? '' : ` JSON.parse("${value}")`};`,
    ),
  scripted: true,
};

/** It follows the sibling in its runner, its kind of module and its way to name a file. */
const example: WriteExample = ({ call, expected, wrong, uses, sibling }, name) => {
  if (!sibling) return undefined;
  const home = posix.dirname(sibling.path);
  const isModule = /^import /m.test(sibling.text);
  const ending = /from ['"]\.[^'"]*?(\.[cm]?[jt]sx?)?['"]/.exec(sibling.text)?.[1] ?? '';
  const load = (names: string, from: string): string =>
    isModule ? `import ${names} from '${from}';\n` : `const ${names} = require('${from}');\n`;
  const imports = uses.map(({ name, file }) => {
    const isWhole = new RegExp(
      `(?:export default|module\\.exports =) (?:async )?(?:function |class )?${name.replaceAll('$', '\\$')}\\b`,
    );
    const path = posix.relative(`/${home}`, `/${file.path}`).replace(/\.[jt]sx?$/, ending);
    return load(isWhole.test(file.text) ? name : `{ ${name} }`, path.startsWith('.') ? path : `./${path}`);
  });
  const runner = /['"](node:test|vitest|bun:test|@jest\/globals|tape)['"]/.exec(sibling.text)?.[1];
  const expects = runner !== 'node:test' && /\.to(?:Be|Equal|StrictEqual)\(/.test(sibling.text);
  const value = expected ?? wrong;
  const compared = expects
    ? `expect(${call})${expected ? '' : '.not'}.toEqual(${value})`
    : `${runner === 'tape' ? 't' : 'assert'}.${expected ? 'deepEqual' : 'notDeepEqual'}(${call}, ${value})`;
  const body = `  ${value ? compared : call};\n`;
  const head = [
    value && !expects && runner !== 'tape' ? load('assert', 'node:assert/strict') : '',
    runner ? load(runner === 'tape' ? 'it' : value && expects ? '{ expect, it }' : '{ it }', runner) : '',
    ...imports,
  ];
  const test = runner === 'tape' ? `(t) => {\n${body}  t.end();\n}` : `() => {\n${body}}`;
  const suffix = /(?:[._-](?:test|spec))?\.\w+$/.exec(sibling.path)?.[0];
  return {
    path: posix.join(home, `${name}-reported${suffix}`),
    text: `${head.join('')}\nit('${name}, as reported', ${test});\n`,
  };
};

const served: Served = {
  ids: {
    '.ts': 'typescript',
    '.mts': 'typescript',
    '.cts': 'typescript',
    '.tsx': 'typescriptreact',
    '.js': 'javascript',
    '.mjs': 'javascript',
    '.cjs': 'javascript',
    '.jsx': 'javascriptreact',
  },
  servers: [
    { program: 'tsc', args: ['--lsp', '--stdio'] },
    {
      program: 'typescript-language-server',
      args: ['--stdio'],
      // While the project loads, its second server would answer from the open file alone.
      options: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: 'never' } },
    },
  ],
};

const packages: Ecosystem = {
  manifest: /^package\.json$/,
  dependencies: (text) =>
    ['dependencies', 'devDependencies', 'optionalDependencies'].flatMap((field) =>
      Object.entries(parseManifest(text)[field] ?? {}).map(([name, range]) => ({
        name,
        range: String(range),
        optional: field === 'optionalDependencies',
      })),
    ),
  async installed(name, place) {
    const { root, folder } = place;
    // A workspace may be one package of a repository that installs above it.
    for (let above = join(root, folder), last = ''; above !== last; [last, above] = [above, join(above, '..')]) {
      const { version } = parseManifest(readSmall(above, `node_modules/${name}/package.json`));
      if (typeof version === 'string') return version;
    }
    return near(place, '.pnp.cjs') ? undefined : null;
  },
  use: (name) => `['"]${escaped(name)}['"/]`,
  install(name, version = 'latest', place) {
    const managers = { 'pnpm-lock.yaml': 'pnpm add', 'yarn.lock': 'yarn add', 'bun.lock': 'bun add' };
    return `${Object.entries(managers).find(([lock]) => near(place, lock))?.[1] ?? 'npm install'} ${name}@${version}`;
  },
};

export const JAVASCRIPT: Language = {
  name: 'JavaScript',
  grammars: ['javascript', 'typescript', 'tsx'],
  runtime: { programs: ['node'], files: /\.[cm]?[jt]sx?$|package\.json$/, usual: true },
  programs: {
    test: 'node (?:\\S+ )*--test|tsx --test|(?:deno|deno task|bun|playwright|react-scripts) test|jest|vitest|mocha|ava|tape?|jasmine',
    build: 'tsc|node (?:--check|-c)|(?:vite|next) build',
    types: 'tsc|vue-tsc',
    lint: 'eslint|oxlint|biome|standard|xo',
  },
  caches: {
    home: { variable: 'npm_config_cache', usual: '.npm' },
    variables: ['NPM_CONFIG_CACHE', 'YARN_CACHE_FOLDER', 'DENO_DIR', 'COREPACK_HOME'],
    usual: ['.yarn', '.bun/install/cache', '.local/share/pnpm/store', 'Library/pnpm/store'],
  },
  rehearsal: {
    files: ['package.json'],
    program: 'npm',
    use: `node -e "fs.mkdtempSync(os.tmpdir() + '/x')" && npm --version`,
  },
  libraries: ['node_modules'],
  toolchains: [NODE, DENO],
  runners: [NODE_TEST, TAPE, MOCHA, JEST, VITEST, BUN_TEST, DENO_TEST],
  statics: { files: /\.(?:[cm]?[jt]sx?|vue|svelte|json|s?css|html)$/, manifests: ['package.json'], find: statics },
  formatter: { files: /\.(?:[cm]?[jt]sx?|json|s?css|vue|svelte)$/, command: formatter },
  probes,
  coverage: traceJavaScript,
  example,
  served,
  packages,
};
