import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Language } from '../language.ts';
import { CTEST } from '../runners/ctest.ts';
import { GRADLE_TEST, SUREFIRE } from '../runners/jvm.ts';
import { PHPUNIT } from '../runners/phpunit.ts';
import { RSPEC } from '../runners/rspec.ts';
import { CMAKE, DOTNET, GRADLE, MAVEN } from '../toolchains/compiled.ts';
import * as scripted from '../toolchains/scripted.ts';

export const MAKE: Language = {
  name: 'Make',
  grammars: [],
  programs: { test: 'make (?:tests?|check)', build: 'make (?:all|build)|make$' },
  toolchains: [scripted.MAKE],
  runners: [],
};

export const JAVA: Language = {
  name: 'Java',
  grammars: ['java'],
  runtime: { programs: ['java'], files: /\.(?:java|kt)$|pom\.xml$/, flag: '-version' },
  programs: {
    test: '(?:mvn|gradle) (?:\\S+ )*(?:test|verify|check)',
    build: 'javac|kotlinc|(?:mvn|gradle) (?:\\S+ )*(?:compile|package|install|build)',
  },
  caches: {
    home: { variable: 'GRADLE_USER_HOME', usual: '.gradle' },
    usual: ['.m2', '.ivy2', '.sbt'],
    needed: (root) => (existsSync(join(root, 'pom.xml')) ? [join(homedir(), '.m2')] : []),
    products: () => ['.m2', '.ivy2'].map((name) => join(homedir(), name)),
  },
  rehearsal: { files: ['pom.xml'], program: 'mvn', use: 'mvn --version' },
  toolchains: [MAVEN, GRADLE],
  runners: [SUREFIRE, GRADLE_TEST],
  probes: { fail: (head, tail, live) => `if (${live}) throw new Error("${head}".concat("${tail}"));` },
};

export const C_SHARP: Language = {
  name: 'C#',
  grammars: ['c-sharp'],
  runtime: { programs: ['dotnet'], files: /\.(?:cs|csproj)$/ },
  programs: { test: 'dotnet test', build: 'dotnet build' },
  caches: { usual: ['.nuget'] },
  toolchains: [DOTNET],
  runners: [],
  probes: {
    fail: (head, tail, live) => `if ("".Length < ${Number(live)}) throw new System.Exception("${head}" + "${tail}");`,
  },
};

export const RUBY: Language = {
  name: 'Ruby',
  grammars: ['ruby'],
  runtime: { programs: ['ruby'], files: /\.rb$|Gemfile$/ },
  programs: { test: 'rspec|(?:rails|rake) test', lint: 'rubocop' },
  caches: { usual: ['.bundle'] },
  rehearsal: { files: ['Gemfile'], program: 'bundle', use: 'bundle --version' },
  toolchains: [scripted.RUBY],
  runners: [RSPEC],
  probes: {
    fail: (head, tail, live) => `raise("${head}" + "${tail}") if ${live}`,
    wrong: () => ['return nil if true', 'return Object.new if true'],
    scripted: true,
  },
};

export const PHP: Language = {
  name: 'PHP',
  grammars: ['php'],
  runtime: { programs: ['php'], files: /\.php$/ },
  programs: { test: 'phpunit|pest|composer test' },
  toolchains: [scripted.PHP],
  runners: [PHPUNIT],
  probes: {
    fail: (head, tail, live) => `if (${live}) throw new \\Error("${head}" . "${tail}");`,
    scripted: true,
  },
};

export const C: Language = {
  name: 'C',
  grammars: ['cpp'],
  runtime: { programs: ['gcc', 'clang'], files: /\.(?:c|cc|cpp)$/, flag: '-dumpversion' },
  programs: { test: 'ctest', build: 'g?cc|(?:g|c|clang)\\+\\+|clang|cmake --build' },
  caches: { variables: ['CCACHE_DIR'], usual: ['.ccache'] },
  rehearsal: { files: ['CMakeLists.txt'], program: 'cc', use: `echo 'int main() {}' | cc -x c -o "$TMPDIR/x" -` },
  toolchains: [CMAKE],
  runners: [CTEST],
  // With no header, nothing can be printed.
  probes: { fail: (_head, _tail, live) => `if (${Number(live)}) __builtin_trap();` },
  served: {
    ids: { '.c': 'c', '.h': 'c', '.cc': 'cpp', '.cpp': 'cpp', '.cxx': 'cpp', '.hh': 'cpp', '.hpp': 'cpp' },
    servers: [{ program: 'clangd', args: ['--background-index=false', '--rename-file-limit=0'] }],
  },
};

export const SHELL: Language = {
  name: 'Shell',
  grammars: ['bash'],
  programs: { test: 'bats', lint: 'shellcheck' },
  toolchains: [],
  runners: [],
  probes: {
    fail: (head, tail, live) => `if ${live}; then echo "${head}""${tail}" >&2; exit 97; fi;`,
    scripted: true,
  },
};
