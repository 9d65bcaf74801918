import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { codeOf, messageOf, Refusal } from '../../base/errors.ts';
import { repositoryTop } from '../../base/git.ts';
import { escaped } from '../../base/regex.ts';
import { foldersAbove, namesWithin } from '../../base/relative.ts';
import { CACHES } from '../../languages/languages.ts';
import { type StandIns, writeStandIns } from './stand-ins.ts';
import { discardFolder, temporaryFolder } from './temporary.ts';

const MOST_BYTES = 4 * 1024 ** 3;
/** Caches that name the original's paths, and that their tools make again. */
const LEFT_OUT = /(?:^|\/)(?:__pycache__|node_modules\/\.(?:cache|vite[^/]*|tmp))$/;
/** An installed package. The links beside it are copied, so that those to the workspace's packages lead into the copy. */
const INSTALLED = /(?:^|\/)node_modules\/(?!\.bin$)(?:@[^/]+\/)?[^@/][^/]*$/;
const PYTHON_PROJECT = /^(?:pyproject\.toml|setup\.py|setup\.cfg)$/;

const stampOf = ({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
const look = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });
const remove = (file: string): void => fs.rmSync(file, { recursive: true, force: true, maxRetries: 2 });

/** `text` with the folder `from` spelled `to`, as a path, as a URL and inside JSON. */
function respell(text: string, from: string, to: string): string {
  const spellings = [
    (path: string) => pathToFileURL(path).href,
    (path: string) => JSON.stringify(path).slice(1, -1),
    (path: string) => path.replaceAll('\\', '/'),
    (path: string) => path,
  ];
  const pairs = new Map(spellings.map((spell) => [spell(from), spell(to)]));
  const any = [...pairs.keys()].map(escaped).join('|');
  return text.replace(new RegExp(`(?<![\\w.])(?:${any})(?![\\w-]|\\.\\w)`, 'g'), (found) => pairs.get(found) ?? found);
}

/** A second workspace in a temporary folder, for a command whose writes are to be forgotten. */
export class Copy {
  readonly folder: string;
  /** Holds `folder`, and links to its neighbours. */
  readonly base = temporaryFolder(tmpdir());
  /** For each copied file, how it and its original were when they were last equal. */
  private readonly stamps = new Map<string, string>();
  private pythonPath: string[] = [];
  private bytes = 0;

  constructor(private readonly root: string) {
    // A part of a repository finds its neighbours and their packages above itself.
    let from = repositoryTop(root) ?? root;
    let to = join(this.base, basename(from));
    for (const next of namesWithin(from, root) ?? []) {
      fs.mkdirSync(to);
      for (const name of fs.readdirSync(from))
        if (name !== next && name !== '.git') this.link(join(from, name), join(to, name));
      [from, to] = [join(from, next), join(to, next)];
    }
    this.folder = to;
  }

  /** Makes it equal to the workspace, times included, so that build tools redo only what `files` change. */
  async reset(files: StandIns, signal: AbortSignal): Promise<void> {
    this.bytes = 0;
    this.pythonPath = [];
    try {
      await this.mirror('', new Set([...files.keys()].flatMap(foldersAbove)), signal);
      writeStandIns(this.root, files, this.folder);
    } catch (error) {
      signal.throwIfAborted();
      throw new Refusal(`Not run: the workspace could not be copied for a trial: ${messageOf(error)}.`);
    }
  }

  inward(text: string): string {
    return respell(text, this.root, this.folder);
  }

  outward(text: string): string {
    return respell(text, this.folder, this.root);
  }

  /** `env` without its ways back to the original. */
  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value && this.inward(value)]));
    // An editable install names the original, and comes after this path.
    const PYTHONPATH = [own.PYTHONPATH || [], this.pythonPath].flat().join(delimiter) || undefined;
    return Object.assign({ ...own, PYTHONPATH }, ...CACHES.map(({ apart }) => apart?.(this.folder, own)));
  }

  dispose(): Promise<void> {
    return discardFolder(this.base);
  }

  /** `written` are the folders that will take a stand-in, which no link may pass on to the original. */
  private async mirror(folder: string, written: ReadonlySet<string>, signal: AbortSignal): Promise<void> {
    await breathe();
    signal.throwIfAborted();
    const [from, to] = [join(this.root, folder), join(this.folder, folder)];
    if (!look(to)?.isDirectory()) remove(to);
    fs.mkdirSync(to, { recursive: true });
    const names = new Set(fs.readdirSync(from));
    for (const name of fs.readdirSync(to)) if (!names.has(name)) remove(join(to, name));
    if ([...names].some((name) => PYTHON_PROJECT.test(name)))
      this.pythonPath.push(names.has('src') && !look(join(from, 'src/__init__.py')) ? join(to, 'src') : to);
    for (const name of names) {
      await this.entry(folder ? `${folder}/${name}` : name, written, signal).catch((error) => {
        // What has just gone, or cannot be read, the check could not read either.
        if (signal.aborted || !/^(?:ENOENT|EACCES|EPERM)$/.test(codeOf(error) ?? '')) throw error;
      });
    }
  }

  private async entry(path: string, written: ReadonlySet<string>, signal: AbortSignal): Promise<void> {
    const [from, to] = [join(this.root, path), join(this.folder, path)];
    const stats = fs.lstatSync(from);
    if (stats.isSymbolicLink()) {
      const given = fs.readlinkSync(from);
      const target = resolve(dirname(from), given);
      if (!namesWithin(this.root, target)) return this.link(target, to, from);
      return this.link(isAbsolute(given) ? join(this.folder, relative(this.root, target)) : given, to, from);
    }
    // A file named .git leads to the real repository.
    if (stats.isFile() && basename(path) !== '.git') return this.file(path, stats);
    if (!stats.isDirectory() || (LEFT_OUT.test(path) && !written.has(path))) return remove(to);
    if (/(?:^|\/)\.git\/(?:.*\/)?objects$/.test(path)) {
      fs.mkdirSync(join(to, 'info'), { recursive: true });
      return fs.writeFileSync(join(to, 'info/alternates'), `${from}\n`);
    }
    const installed = INSTALLED.test(path) || fs.existsSync(join(from, 'pyvenv.cfg'));
    return installed && !written.has(path) ? this.link(from, to) : this.mirror(path, written, signal);
  }

  private async file(path: string, stats: fs.Stats): Promise<void> {
    const [from, to] = [join(this.root, path), join(this.folder, path)];
    this.bytes += stats.size;
    if (this.bytes > MOST_BYTES) throw new Error('it holds more than the limit of 4 GiB');
    const there = look(to);
    if (there && this.stamps.get(path) === `${stampOf(stats)} ${stampOf(there)}`) return;
    if (there) remove(to);
    if (stats.size < 1024 ** 2) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    else await fs.promises.copyFile(from, to, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    this.stamps.set(path, `${stampOf(stats)} ${stampOf(fs.lstatSync(to))}`);
  }

  /** Windows lets anyone link a folder, and few link a file. */
  private link(target: string, to: string, like: string = target): void {
    if (look(to)?.isSymbolicLink() && fs.readlinkSync(to) === target) return;
    remove(to);
    if (process.platform === 'win32' && fs.statSync(like).isFile()) fs.copyFileSync(like, to);
    else fs.symlinkSync(target, to, 'junction');
  }
}
