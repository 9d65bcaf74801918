import { execFile } from 'node:child_process';
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EventOf } from '../../shared/events.ts';
import { hash } from '../base/hash.ts';
import type { Run } from '../base/run.ts';
import { childEnvironment, findProgram } from '../base/shell.ts';
import { readSmall } from '../code/manifests.ts';
import { listFiles } from '../workspace/discovery/list.ts';

const MAX_FILES = 50_000;
const MAX_REPORTED = 500;
/** Untracked, these are a tool's own output even where no ignore file says so. */
const LITTER = /(?:^|\/)(?:node_modules|__pycache__|\.venv|venv|target|\.pytest_cache|\.mypy_cache|\.gradle)\//;

export type Change = Pick<EventOf<'change'>, 'path' | 'kind'>;

function inRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && inRepository(dirname(folder)));
}

/** Unlike `git status`, this reads no file's content, so it runs none of the repository's filters. */
function gitFiles(run: Run): Promise<string[] | undefined> {
  const git = inRepository(run.root) && findProgram('git');
  if (!git) return Promise.resolve(undefined);
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard'];
  const options = { cwd: run.root, env: childEnvironment(run), timeout: 10_000, maxBuffer: 32 * 1024 * 1024 };
  return new Promise((resolve) => {
    execFile(git, [...args, '--exclude=node_modules'], options, (error, stdout) => {
      const entries = stdout
        .split('\0')
        .filter((entry) => entry && !(entry.startsWith('?') && LITTER.test(entry.slice(2))));
      // An empty list is a workspace that the repository around it ignores.
      resolve(error || entries.length === 0 ? undefined : entries.map((entry) => entry.slice(2)));
    });
  });
}

function stampOf(run: Run, path: string, byContent: boolean): string | undefined {
  try {
    const stats = lstatSync(join(run.root, path));
    if (stats.isDirectory()) return undefined;
    const text = byContent && stats.isFile() ? readSmall(run.root, path) : undefined;
    return text === undefined ? `${stats.size} ${stats.mtimeMs} ${stats.ino}` : `${stats.size} ${hash(text)}`;
  } catch {
    return undefined;
  }
}

function changedSince(file: string, time: number): boolean {
  try {
    // Some file systems keep times to two seconds.
    return lstatSync(file).ctimeMs > time - 2000;
  } catch {
    return false;
  }
}

/** Notes the state of the workspace. The function it returns emits and lists what has changed since. */
export async function watchChanges(run: Run, by: 'command' | 'check'): Promise<() => Promise<Change[]>> {
  const { files, changed, instructions } = run.workingSet;
  // These go by content: a formatter that rewrites a file as it was has changed nothing.
  const known = new Set([...files.keys(), ...changed.keys(), ...instructions.keys()]);
  const list = async (): Promise<string[]> =>
    (await gitFiles(run)) ?? listFiles(run.root, run.signal.aborted ? undefined : run.signal);

  const listed = await list();
  const watched = new Set([...known, ...listed.slice(0, MAX_FILES)]);
  const before = new Map([...watched].map((path) => [path, stampOf(run, path, known.has(path))]));
  const started = Date.now();

  return async () => {
    const existed = new Set(listed);
    // A file can also appear in the list because an ignore rule changed.
    const added = (await list()).filter((path) => !existed.has(path) && changedSince(join(run.root, path), started));
    const changes: Change[] = [];
    for (const path of new Set([...watched, ...added])) {
      const [old, now] = [before.get(path), stampOf(run, path, known.has(path))];
      if (old !== now)
        changes.push({ path, kind: old === undefined ? 'created' : now === undefined ? 'deleted' : 'modified' });
    }
    // Harm to what was there matters more than a flood of new files.
    changes.sort((a, b) => Number(a.kind === 'created') - Number(b.kind === 'created')).splice(MAX_REPORTED);
    for (const change of changes) run.emit({ type: 'change', ...change, by });
    return changes;
  };
}
