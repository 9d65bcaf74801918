import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { oneLine } from '../../../shared/text.ts';
import { findProgram } from '../../base/shell.ts';
import type { Rehearsal } from '../../languages/builds.ts';
import { LANGUAGES } from '../../languages/languages.ts';
import { Job, settles } from '../commands/job.ts';
import { Caches } from './caches.ts';
import { hindranceIn } from './hindrance.ts';
import { systemPaths } from './mounts.ts';
import { confinedEnvironment, type Rules, realPath, rulesFor, withoutLogins, writableFolders } from './rules.ts';
import type { NoSandbox, Reach, Sandbox, SandboxOptions } from './sandbox.ts';
import { discardFolder, temporaryFolder } from './temporary.ts';

const PROGRAM = '/usr/bin/sandbox-exec';
/** Where a Mac keeps its users' files. */
const PERSONAL = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders'];
const REHEARSALS: Rehearsal[] = [
  { files: ['.git'], program: 'git', use: 'git status --porcelain -uno' },
  ...LANGUAGES.flatMap(({ rehearsal }) => rehearsal ?? []),
  { files: ['Package.swift'], program: 'swift', use: 'swift package describe' },
];

export interface Profile extends Rules {
  writable: readonly string[];
  /** With these, they are all that can be read of the users' files. */
  readable?: readonly string[];
  network: Reach;
}

/** The arguments of `sandbox-exec`. Paths go as parameters, so that no name can be read as a rule. The last rule that fits wins. */
export function seatbeltArguments({ writable, readable, locked, pinned, hidden, network }: Profile): string[] {
  const paths: string[] = [];
  const rule = (head: string, filter: string, list: readonly string[]): string[] =>
    list.map((path) => `(${head} (${filter} (param "P${paths.push(path)}")))`);
  const networks = {
    all: [
      '(allow network* (local ip) (remote ip))',
      '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
    ],
    run: [
      '(allow network-bind network-inbound (local ip "localhost:*"))',
      '(allow network-outbound (remote ip "localhost:*"))',
    ],
    none: [],
  };
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    '(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))',
    ...rule('allow file-write*', 'subpath', writable),
    ...rule('deny file-write*', 'subpath', locked),
    ...rule('deny file-write-unlink', 'literal', pinned),
    ...rule('deny file-read-data', 'subpath', readable ? PERSONAL : []),
    ...rule('allow file-read-data', 'subpath', readable ?? []),
    ...rule('deny file-read* file-write*', 'subpath', hidden),
    '(deny network*)',
    ...networks[network],
    ...rule('allow network*', 'subpath', writable),
    // Each of these would have another program do the work outside the sandbox.
    '(deny appleevent-send lsopen job-creation)',
    '(deny mach-lookup (global-name "com.apple.SecurityServer"))',
  ];
  return [...paths.flatMap((path, index) => ['-D', `P${index + 1}=${path}`]), '-p', profile.join('\n')];
}

class Seatbelt implements Sandbox {
  readonly description = "Seatbelt. It shares this machine's loopback, and undo works from a snapshot";
  readonly overlays = false;
  readonly ownTemporary = false;
  private readonly temporary = temporaryFolder(tmpdir());
  private readonly caches: Caches;

  constructor(private readonly root: string) {
    this.caches = new Caches(root, []);
  }

  layer(): undefined {}

  start(command: string, options: SandboxOptions): Job {
    const { root, temporary, caches } = this;
    const { access, network, cwd, env, scratch } = options;
    const rules = rulesFor(root, true);
    const own = access.kind === 'copy' ? [access.folder] : access.kind === 'direct' ? writableFolders(root) : [];
    const others = access.kind === 'look' ? [] : [...caches.folders, caches.own, ...(scratch ? [scratch] : [])];
    const profile: Profile = {
      writable: [temporary, ...own, ...others].map(realPath),
      readable:
        access.kind === 'look' ? [access.top, ...writableFolders(root), temporary, ...systemPaths(env)] : undefined,
      locked: [...rules.locked, ...caches.fixed, ...(access.kind === 'direct' ? access.spared : [])],
      pinned: rules.pinned,
      // A tool would fail on settings that it may not open, so those stay readable.
      hidden: [
        ...rules.hidden.filter((path) => !withoutLogins(path)),
        ...(access.kind === 'look' ? access.covers.keys() : []),
      ],
      network,
    };
    const wrapper = [PROGRAM, ...seatbeltArguments(profile)];
    return new Job(command, cwd, confinedEnvironment(env, temporary, caches.env), { ...options, wrapper });
  }

  hindrance(command: string, output: string, network: Reach): string | undefined {
    const denied = output.split('\n').find((line) => /operation not permitted|\bEPERM\b/i.test(line));
    if (denied) return `the sandbox did not permit something (${oneLine(denied, 160)})`;
    return hindranceIn(command, output, { unseen: [], locked: [], offline: network !== 'all' });
  }

  dispose(): Promise<void> {
    return discardFolder(this.temporary);
  }
}

/** The commands that must work in a sandbox before it is trusted with this project. */
export function toolProbes(root: string): string[] {
  const used = REHEARSALS.filter(
    ({ files, program }) => files.some((file) => existsSync(join(root, file))) && findProgram(program),
  );
  return ['touch "$TMPDIR/x" && test -w .', ...used.map(({ use }) => use)];
}

/** The first of `commands` that fails in `sandbox`, with what it said. */
export async function firstFailure(sandbox: Sandbox, root: string, commands: string[]): Promise<string | undefined> {
  const failures = commands.map(async (command) => {
    const access = { kind: 'direct' as const, spared: [] };
    const job = sandbox.start(command, { cwd: root, env: process.env, access, network: 'none' });
    const exited = await settles(job.exited, 20_000);
    await job.end();
    return exited && job.exitCode === 0 ? undefined : `${command}: ${oneLine(job.output.text(), 160)}`;
  });
  return (await Promise.all(failures)).find(Boolean);
}

const passed = new Set<string>();

export async function openSeatbelt(root: string): Promise<Sandbox | NoSandbox> {
  if (!existsSync(PROGRAM)) return { missing: 'this macOS has no sandbox-exec.' };
  const sandbox = new Seatbelt(root);
  const failure = passed.has(root) ? undefined : await firstFailure(sandbox, root, toolProbes(root));
  if (!failure) {
    passed.add(root);
    return sandbox;
  }
  await sandbox.dispose();
  return {
    missing: `this project's tools do not work in Seatbelt (${failure}). Run Handrail in a Linux machine or container.`,
  };
}
