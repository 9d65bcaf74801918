import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { dataFolder, storeFolder } from '../../base/folders.ts';
import { hash } from '../../base/hash.ts';
import { namesWithin } from '../../base/relative.ts';
import { CACHES } from '../../languages/languages.ts';
import { attempt } from '../files/atomic.ts';
import { isFolder, realPath } from './rules.ts';
import { discardFolder } from './temporary.ts';

const UNUSED_MS = 14 * 86_400_000;

/** Under the home folder: the caches that no language of ours owns. */
const COMMON = ['.pub-cache', 'Library/Caches'];
/** Inside a cache, these are installed programs and settings. */
const NO_CACHE = ['bin', 'config.toml', 'env', 'init.d', 'pypoetry/virtualenvs'];

/** What the workspace's sandboxed commands have added to the build caches. */
export function cacheFolder(root: string): string {
  return join(dataFolder(), 'caches', basename(storeFolder(root)));
}

/** Moves all that is in `from` into `to`, which keeps what it has besides. */
function pour(from: string, to: string): void {
  fs.chmodSync(from, 0o700);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    attempt(() => {
      const there = fs.lstatSync(target, { throwIfNoEntry: false });
      if (entry.isDirectory() && there?.isDirectory()) return pour(source, target);
      if (there) fs.rmSync(target, { recursive: true });
      // Moving a folder takes the right to write in it.
      if (entry.isDirectory()) fs.chmodSync(source, 0o755);
      fs.renameSync(source, target);
    });
  }
}

/** The folders outside the workspace that build tools insist on writing to. */
export class Caches {
  readonly folders: string[];
  /** In those, but not to be written. */
  readonly fixed: string[];
  /** Variables that point a tool at a folder in `own`. */
  readonly env: Record<string, string> = {};
  readonly own: string;
  /** These hold builds of the project itself, which a trial must not leave for a real one to find. */
  private readonly products: string[];

  /** No cache may hold `busy`, which are the sandbox's own folders. */
  constructor(root: string, busy: readonly string[]) {
    const settings: NodeJS.ProcessEnv = Object.assign({}, ...CACHES.map(({ stored }) => stored?.()), process.env);
    const inHome = (name: string): string => join(homedir(), name);
    const kept = cacheFolder(root);
    this.own = join(kept, 'own');
    const variables = ['XDG_CACHE_HOME', ...CACHES.flatMap(({ variables = [] }) => variables)];
    const wanted = [
      inHome('.cache'),
      ...variables.flatMap((name) => settings[name] ?? []),
      ...CACHES.flatMap(({ needed }) => needed?.(root) ?? []),
    ];
    // A tool that has no folder yet gets one of ours.
    for (const { variable, usual, part = '' } of CACHES.flatMap(({ home }) => home ?? [])) {
      const given = (settings[variable] ?? settings[variable.toUpperCase()])?.split(delimiter)[0];
      if (given || isFolder(inHome(usual))) wanted.push(join(given || inHome(usual), part));
      else this.env[variable] = join(this.own, variable);
    }
    const outside = wanted.filter((path) => isAbsolute(path) && !namesWithin(root, path));
    for (const path of [this.own, ...outside]) attempt(() => fs.mkdirSync(path, { recursive: true }));

    const usual = [...COMMON, ...CACHES.flatMap(({ usual = [] }) => usual)];
    const all = [...new Set([...outside, ...usual.map(inHome)].map(realPath))].filter(
      (path) =>
        isFolder(path) &&
        !namesWithin(root, path) &&
        ![root, realPath(homedir()), realPath(kept), ...busy].some((held) => namesWithin(path, held)),
    );
    this.folders = all.filter((path) => !all.some((other) => namesWithin(other, path)?.length));
    this.fixed = this.folders.flatMap((path) => NO_CACHE.map((name) => join(path, name))).filter(isReal);
    const built = CACHES.flatMap(({ products }) => products?.(root, settings) ?? []);
    this.products = this.folders.filter((path) => built.some((one) => one && namesWithin(path, realPath(one))));
    forgetUnused(kept);
  }

  /**
   * Mounts that let a command read the user's caches and write to ours. Its writes wait in `sheet`, since two overlays
   * cannot share a layer, and `keep` adds them to what later commands see.
   */
  overlays(sheet: string, isTrial: boolean): { mounts: string[]; keep(): void } {
    const layers = this.folders.map((path) => {
      const kept = join(dirname(this.own), hash(path));
      const [upper, work] = [join(sheet, hash(path)), join(sheet, `${hash(path)}.work`)];
      for (const folder of [kept, upper, work]) fs.mkdirSync(folder, { recursive: true });
      return { path, kept, upper, work };
    });
    return {
      mounts: layers.flatMap(({ path, kept, upper, work }) => [
        ...['--overlay-src', path, '--overlay-src', kept],
        ...['--overlay', upper, work, path],
      ]),
      keep: () => {
        for (const { path, kept, upper } of layers)
          if (!(isTrial && this.products.includes(path))) attempt(() => pour(upper, kept));
      },
    };
  }
}

function isReal(path: string): boolean {
  return fs.existsSync(path) && realPath(path) === path;
}

/** Marks `used`, and removes the caches of workspaces that have not run a command for two weeks. */
function forgetUnused(used: string): void {
  attempt(() => {
    fs.utimesSync(used, new Date(), new Date());
    for (const name of fs.readdirSync(dirname(used))) {
      const folder = join(dirname(used), name);
      if (Date.now() - fs.statSync(folder).mtimeMs > UNUSED_MS) void discardFolder(folder);
    }
  });
}
