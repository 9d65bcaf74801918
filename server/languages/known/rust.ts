import { join, posix, resolve } from 'node:path';
import { escaped } from '../../base/regex.ts';
import { namesWithin, stemOf } from '../../base/relative.ts';
import { foldersUpToTop } from '../../base/root.ts';
import { findProgram } from '../../base/shell.ts';
import { readSmall } from '../../code/manifests.ts';
import type { Caching } from '../builds.ts';
import { traceRust } from '../coverage/rust.ts';
import { snake, type WriteExample } from '../examples.ts';
import type { Language, Probes } from '../language.ts';
import { type Ecosystem, near } from '../packages.ts';
import { CARGO_TEST, NEXTEST } from '../runners/cargo.ts';
import type { Folder } from '../toolchains/folder.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import { type Tools, withArguments } from '../tools.ts';

const toolchain: Toolchain = {
  sources: /\.rs$/,
  manifests: /^Cargo\.toml$/,
  programs: /\bcargo\b/i,
  find(folder) {
    const top = folder.upward.find((one) => /^\[workspace[\].]/m.test(one.read('Cargo.toml') ?? ''));
    const excluded =
      /^exclude *= *\[([^\]]*)/m.exec(
        top
          ?.read('Cargo.toml')
          ?.split(/^\[workspace\]/m)[1]
          ?.split(/^\[/m)[0] ?? '',
      )?.[1] ?? '';
    const isExcluded = [...excluded.matchAll(/["']([^"']+)["']/g)].some(([, path = '']) =>
      top?.at(path).holds(folder.path),
    );
    // The whole workspace, so that the crates that use this one are tested too.
    return top && !isExcluded ? { folder: top, check: 'cargo test --workspace' } : { check: 'cargo test' };
  },
  links: (folder) => ({
    uses: [...(folder.read('Cargo.toml') ?? '').matchAll(/\bpath *= *"([^"]+)"/g)].map((match) => match[1] ?? ''),
  }),
};

function statics(folder: Folder): Tools {
  const workflows = folder.at('.github/workflows');
  const mentions = [folder.read('Cargo.toml'), ...workflows.files.map((name) => workflows.read(name))];
  const uses = folder.has('clippy.toml', '.clippy.toml') || mentions.some((text) => text?.includes('clippy'));
  return {
    lint: uses && findProgram('cargo-clippy') && 'cargo clippy --all-targets --message-format short -- -D warnings',
  };
}

function formatter(folder: Folder): string | undefined {
  const [, edition = '2021'] = /^edition *= *"(\d+)"/m.exec(folder.read('Cargo.toml') ?? '') ?? [];
  return withArguments(folder.has('Cargo.toml') && findProgram('rustfmt') && 'rustfmt', `--edition ${edition}`);
}

const VALUES: [RegExp, string[]][] = [
  [/^bool$/, ['false', 'true']],
  [/^(?:[iu](?:\d+|size)|f\d+)$/, ['0 as _', '97 as _']],
  [/^(?:String|&(?:'\w+ )?str)$/, ['"".into()', '"?".into()']],
  [/^$/, ['']],
];

const probes: Probes = {
  fail: (head, tail, live) => `if ${live} { panic!(concat!("${head}", "${tail}")); }`,
  wrong: ([type = '']) =>
    (VALUES.find(([pattern]) => pattern.test(type))?.[1] ?? []).map((value) => `if true { return ${value}; }`),
};

const example: WriteExample = ({ call, expected, wrong, uses, folder }, name) => {
  const crate = folder
    .at(folder.to(posix.dirname(uses[0]?.file.path ?? '.')))
    .upward.find((one) => one.has('Cargo.toml'));
  const library = /^name *= *"([^"]+)"/m.exec(crate?.read('Cargo.toml') ?? '')?.[1]?.replaceAll('-', '_');
  if (!crate || !library) return undefined;
  const imports = uses.map(({ name, file }) => {
    const module = stemOf(file.path.replace(/\/mod\.rs$/, ''));
    return `use ${library}::${crate.read('src/lib.rs')?.includes(`pub mod ${module};`) ? `${module}::` : ''}${name};\n`;
  });
  const statement = expected
    ? `assert_eq!(${call}, ${expected})`
    : wrong
      ? `assert_ne!(${call}, ${wrong})`
      : `let _ = ${call}`;
  return {
    path: posix.join(crate.path, `tests/${snake(name)}_reported.rs`),
    text: `${imports.join('')}\n#[test]\nfn ${snake(name)}_as_reported() {\n    ${statement};\n}\n`,
  };
};

const packages: Ecosystem = {
  manifest: /^Cargo\.toml$/,
  dependencies: (text) =>
    text
      .split(/^(?=\[)/m)
      .filter((table) => /^\[.*dependencies\]/.test(table))
      .flatMap((table) => [...table.matchAll(/^([\w-]+) *= *(?:\{.*\bversion *= *)?"([^"]+)"/gm)])
      .map(([, name = '', range = '']) => ({ name, range: range.replace(/^\d/, '^$&').replaceAll(',', ' ') })),
  async installed(name, place) {
    const lock = near(place, 'Cargo.lock');
    const entry = new RegExp(`^name = "${escaped(name)}"\\r?\\nversion = "([^"]+)"`, 'gm');
    const versions = [...((lock && readSmall(place.root, lock)) ?? '').matchAll(entry)];
    // Other packages may bring other versions of it.
    return versions.length === 1 ? versions[0]?.[1] : undefined;
  },
  use: (name) => `\\b${escaped(name.replaceAll('-', '_'))}::`,
  install: (name, version) => `cargo add ${name}${version ? `@${version}` : ''}`,
};

const TARGETS = ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR'];

/** A member of a workspace builds beside the manifest above it. */
const targetsAbove = (root: string): string[] =>
  foldersUpToTop(root)
    .slice(1)
    .filter((above) => readSmall(above, 'Cargo.toml')?.includes('[workspace'))
    .map((above) => join(above, 'target'));

const caches: Caching = {
  home: { variable: 'CARGO_HOME', usual: '.cargo' },
  variables: [...TARGETS, 'SCCACHE_DIR'],
  needed: targetsAbove,
  products: (root, env) => [...TARGETS.map((name) => env[name]), ...targetsAbove(root)],
  apart: (copy, { CARGO_TARGET_DIR: target }) =>
    target && !namesWithin(copy, resolve(copy, target)) ? { CARGO_TARGET_DIR: join(copy, 'target') } : {},
};

export const RUST: Language = {
  name: 'Rust',
  grammars: ['rust'],
  runtime: { programs: ['cargo'], files: /\.rs$|Cargo\.toml$/ },
  programs: { test: 'cargo (?:test|nextest)', build: 'rustc|cargo (?:build|check|clippy)', lint: 'cargo clippy' },
  caches,
  rehearsal: {
    files: ['Cargo.toml'],
    program: 'cargo',
    use: `cargo --version && echo 'fn main() {}' | rustc -o "$TMPDIR/x" -`,
  },
  libraries: ['rustc', '\\.cargo', '\\.rustup'],
  toolchains: [toolchain],
  runners: [CARGO_TEST, NEXTEST],
  statics: { files: /\.rs$/, manifests: ['Cargo.toml'], find: statics },
  formatter: { files: /\.rs$/, command: formatter },
  probes,
  coverage: traceRust,
  example,
  served: {
    ids: { '.rs': 'rust' },
    servers: [{ program: 'rust-analyzer', args: [], options: { checkOnSave: false }, announcesReadiness: true }],
  },
  packages,
};
