import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { storeFolder } from '../../base/folders.ts';
import { sharedGitFolder } from '../../base/git.ts';
import { namesWithin } from '../../base/relative.ts';
import { findProgram, quote, quoteAll } from '../../base/shell.ts';
import { Job } from '../commands/job.ts';
import { Caches } from './caches.ts';
import { hindranceIn } from './hindrance.ts';
import { Layer } from './layer.ts';
import { EMPTIED, largePacks, same, show, stillNeeded, systemPaths } from './mounts.ts';
import { holdNetwork, listensOn, type Network, socketFiles } from './network.ts';
import { probe } from './probe.ts';
import {
  confinedEnvironment,
  guardNames,
  isFolder,
  type Rules,
  realPath,
  rulesFor,
  withoutLogins,
  writableFolders,
} from './rules.ts';
import type { Access, Loopback, NoSandbox, Reach, Sandbox, SandboxOptions } from './sandbox.ts';
import { writeStandIns } from './stand-ins.ts';
import { discardFolder, removeFolder, temporaryFolder } from './temporary.ts';

/** The superuser would otherwise keep the right to undo the mounts. */
const APART = ['--unshare-all', '--cap-drop', 'ALL'];
const DEVICES = ['--dev', '/dev', '--proc', '/proc'];
const ISOLATION = [...APART, '--ro-bind', '/', '/', ...DEVICES];
/** With the network come the sockets of local databases, and no others. */
const DATABASE = /postgres|PGSQL|mysql|maria|redis|valkey|mongo|memcached/i;

/** What this machine allows. It depends on bubblewrap's version, on the kernel and on each folder's file system. */
interface Abilities {
  /** A private folder, on a file system that can hold a layer if any can. */
  folder: string;
  caches: Caches;
  overlays: boolean;
  overlaysCaches: boolean;
}

class Bubblewrap implements Sandbox {
  readonly description: string;
  readonly overlays: boolean;
  readonly ownTemporary = true;
  private readonly temporary: string;
  private network: Network | undefined;

  constructor(
    private readonly bwrap: string,
    private readonly root: string,
    private readonly abilities: Abilities,
  ) {
    this.overlays = abilities.overlays;
    const limit = '. It cannot overlay this workspace (that needs bubblewrap 0.11), so undo works from a snapshot';
    this.description = `bubblewrap (${bwrap})${this.overlays ? '' : limit}`;
    this.temporary = join(abilities.folder, 'tmp');
    mkdirSync(this.temporary);
  }

  layer(): Layer | undefined {
    return this.overlays ? new Layer(this.sheet(), writableFolders(this.root), [this.bwrap, ...ISOLATION]) : undefined;
  }

  /** A later mount covers an earlier one. */
  start(command: string, options: SandboxOptions): Job {
    const { root } = this;
    const { access, network, cwd, scratch } = options;
    const sheet = this.sheet();
    const rules = rulesFor(root, access.kind === 'direct');
    const outside = access.kind === 'look' ? this.system(options) : this.machine(command, options, rules, sheet);
    const bwrap = [
      ...[this.bwrap, ...outside.before],
      ...this.workspace(access, rules, sheet),
      ...same('--bind', scratch ? [realPath(scratch)] : []),
      ...outside.after,
    ];
    const joined = network === 'run' ? this.network?.wrapper : undefined;
    const wrapper = [...(joined ?? []), ...bwrap, ...(joined || network === 'all' ? ['--share-net'] : [])];
    const gone = access.kind === 'variant' ? [...access.standIns].filter(([, bytes]) => !bytes) : [];
    const first = gone.length > 0 ? `rm -f -- ${quoteAll(gone.map(([path]) => join(root, path)))}; ` : '';
    const putBack = access.kind === 'direct' ? guardNames(root, rules.locked) : undefined;
    return new Job(first + command, cwd, confinedEnvironment(options.env, '/tmp', this.abilities.caches.env), {
      ...options,
      wrapper: [...wrapper, '--chdir', cwd, '--'],
      afterwards: () => {
        outside.keep?.();
        void removeFolder(sheet);
        return putBack?.();
      },
    });
  }

  async shareNetwork(): Promise<Loopback | undefined> {
    this.network ??= await holdNetwork(this.bwrap);
    return this.network;
  }

  hindrance(command: string, output: string, network: Reach): string | undefined {
    const { root } = this;
    const { hidden, locked } = rulesFor(root, true);
    const shown = stillNeeded(root, [], process.env, command);
    const missed = output.split('\n').filter((line) => /no such file|not found|\bENOENT\b/i.test(line));
    const named = new Set(missed.join('\n').match(/(?<![\w.-])\/(?:tmp|run|var\/run)\/[\w./@+-]*\w/g));
    const emptied = [...named].filter(
      (path) =>
        existsSync(path) &&
        !shown.some((folder) => namesWithin(folder, path)) &&
        !existsSync(join(this.abilities.folder, path)),
    );
    const sockets = socketFiles().filter((path) => !namesWithin(root, path) && !isShared(path, network));
    return hindranceIn(command, output, {
      unseen: [...hidden.filter((path) => !withoutLogins(path)), ...emptied, ...sockets],
      locked: locked.map((path) => relative(root, path)),
      offline: network !== 'all',
      outside: listensOn,
    });
  }

  async dispose(): Promise<void> {
    this.network?.holder.stdin?.destroy();
    await discardFolder(this.abilities.folder);
  }

  /** A folder for what one command needs. */
  private sheet(): string {
    return mkdtempSync(join(this.abilities.folder, 'sheet-'));
  }

  /** Programs, and nothing of the user's. */
  private system({ env }: SandboxOptions): Outside {
    const before = [...APART, ...DEVICES, '--bind', this.temporary, '/tmp'];
    return { before: [...before, ...same('--ro-bind', systemPaths(env))], after: ['--remount-ro', '/'] };
  }

  /** All of it, read-only, but for the caches, the credentials and other programs' sockets. */
  private machine(command: string, { env, network, access }: SandboxOptions, rules: Rules, sheet: string): Outside {
    const { root, temporary } = this;
    const { caches, overlaysCaches } = this.abilities;
    const isTrial = access.kind === 'variant' || access.kind === 'copy';
    const layered = overlaysCaches ? caches.overlays(sheet, isTrial) : undefined;
    const resolver = network === 'all' ? [realPath('/etc/resolv.conf')] : [];
    const shown = stillNeeded(root, [...writableFolders(root), ...resolver], env, command);
    const isShown = (path: string): boolean =>
      !EMPTIED.some((folder) => namesWithin(folder, path)) ||
      [...shown, ...caches.folders].some((folder) => namesWithin(folder, path));
    const sockets = socketFiles()
      .map(realPath)
      .filter((path) => !rules.hidden.some((folder) => namesWithin(folder, path)));
    const unseen = [...rules.hidden, ...sockets.filter((path) => !isShared(path, network))].filter(isShown);
    const own = isTrial ? join(sheet, 'tmp') : temporary;
    mkdirSync(own, { recursive: true });
    return {
      before: [
        ...[...ISOLATION, '--bind', own, '/tmp'],
        ...(existsSync('/run') ? ['--tmpfs', '/run'] : []),
        ...show(shown, own),
        ...(layered?.mounts ?? same('--bind-try', caches.folders)),
        ...same('--ro-bind', caches.fixed),
        ...same('--bind-try', [caches.own]),
      ],
      after: [
        ...hide(unseen, sheet),
        ...same(
          '--ro-bind-try',
          sockets.filter((path) => isShared(path, network)),
        ),
      ],
      keep: layered?.keep,
    };
  }

  private workspace(access: Access, rules: Rules, sheet: string): string[] {
    const { root } = this;
    const folders = writableFolders(root);
    const git = sharedGitFolder(root);
    const packs = (): string[] => same('--ro-bind-try', git ? largePacks(git) : []);
    switch (access.kind) {
      case 'read':
        return same('--ro-bind', folders);
      case 'look': {
        const covers = [...access.covers].filter(([file]) => namesWithin(root, file) && isPlain(file));
        return [
          ...same('--ro-bind', [access.top, ...folders]),
          ...covers.flatMap(([file, text], index) => cover(file, text, join(sheet, `cover-${index}`))),
          ...hide(
            rules.hidden.filter((path) => namesWithin(access.top, path)),
            sheet,
          ),
        ];
      }
      case 'layer':
        return [...access.layer.mounts, ...packs()];
      case 'variant': {
        const standing = join(sheet, 'stand-ins');
        mkdirSync(standing);
        writeStandIns(root, access.standIns, standing);
        return ['--overlay-src', root, '--overlay-src', standing, '--tmp-overlay', root, ...packs()];
      }
      case 'copy':
        return same('--bind', [access.folder]);
      case 'direct': {
        const pinned = rules.pinned.filter((path) => !access.spared.some((folder) => namesWithin(folder, path)));
        return [
          ...same('--bind', [...folders, ...pinned]),
          ...same('--ro-bind', [...access.spared, ...rules.locked].filter(isPlain)),
        ];
      }
    }
  }
}

/** The mounts that come before and after the workspace's, and what to do when the command has ended. */
interface Outside {
  before: string[];
  after: string[];
  keep?(): void;
}

const isShared = (socket: string, network: Reach): boolean => network === 'all' && DATABASE.test(socket);
const isPlain = (path: string): boolean => existsSync(path) && realPath(path) === path;

function cover(file: string, text: string, stored: string): string[] {
  writeFileSync(stored, text);
  return ['--ro-bind', stored, file];
}

function hide(paths: readonly string[], sheet: string): string[] {
  return paths.flatMap((path, index) =>
    isFolder(path)
      ? ['--tmpfs', path, '--remount-ro', path]
      : cover(path, withoutLogins(path), join(sheet, `hidden-${index}`)),
  );
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The data folder comes first: a layer there is on the same disk as the copies for undo, and most often the workspace. */
function privateFolder(root: string): string {
  const store = join(storeFolder(root), 'sandbox');
  try {
    if (!namesWithin(root, store)) return temporaryFolder(store);
  } catch {
    // Whatever needs the data folder says what is wrong with it.
  }
  return temporaryFolder(tmpdir());
}

export async function openBubblewrap(root: string, mayOverlay = true): Promise<Sandbox | NoSandbox> {
  const bwrap = findProgram('bwrap');
  if (!bwrap) return { missing: 'bubblewrap is not installed. Install the package "bubblewrap".' };
  const start = [bwrap, ...ISOLATION];
  const usable = isWritable(root) ? `test -w ${quote(root)} || { echo it may not write here >&2; false; }` : ':';
  const complaint = await probe([...start, ...same('--bind', [root])], usable);
  if (complaint) {
    const remedy =
      'It needs user namespaces, which a container or an AppArmor rule may forbid, and a workspace of your own.';
    return { missing: `bubblewrap cannot start (${complaint}). ${remedy}` };
  }
  const folder = privateFolder(root);
  const caches = new Caches(root, [folder]);
  const { uid, gid } = statSync(root);
  const sheet = (): string => mkdtempSync(join(folder, 'probe-'));
  const works = async (mounts: () => string[]): Promise<boolean> => {
    try {
      return mayOverlay && !(await probe([...start, ...mounts()]));
    } catch {
      return false;
    }
  };
  const [overlays, overlaysCaches] = await Promise.all([
    uid === process.getuid?.() &&
      gid === process.getgid?.() &&
      works(() => new Layer(sheet(), writableFolders(root), start).mounts),
    works(() => caches.overlays(sheet(), true).mounts),
  ]);
  return new Bubblewrap(bwrap, root, { folder, caches, overlays, overlaysCaches });
}
