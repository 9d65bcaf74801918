import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { PRUNING_GLOBS } from './excluded.ts';

/** Only the workspace's own .gitignore files count, with or without a repository, so every machine sees the same. */
const COMMON = [
  ...['--no-config', '--no-messages', '--hidden', '--null', '--path-separator=/', '--no-require-git'],
  ...['--no-ignore-parent', '--no-ignore-global', '--no-ignore-dot', '--no-ignore-exclude'],
  ...PRUNING_GLOBS.map((glob) => `--glob=${glob}`),
];

interface Options {
  /** What ends a record of the output. */
  separator: '\0' | '\n';
  /** Gets each record, which begins with a workspace path. `false` stops ripgrep. */
  onRecord(record: string): boolean;
  signal?: AbortSignal;
}

/** The VS Code extension ships no binary and names the editor's own in `HANDRAIL_RIPGREP`. */
async function findBinary(): Promise<string | undefined> {
  const named = process.env.HANDRAIL_RIPGREP;
  if (named && isAbsolute(named) && existsSync(named)) return named;
  return import('@vscode/ripgrep').then(({ rgPath }) => rgPath).catch(() => undefined);
}

/** Runs ripgrep over the workspace. `missing`: this platform has no binary that starts. */
export async function ripgrep(root: string, args: string[], o: Options): Promise<'ran' | 'bad-pattern' | 'missing'> {
  const binary = await findBinary();
  o.signal?.throwIfAborted();
  if (!binary) return 'missing';

  return new Promise((resolve, reject) => {
    const child = spawn(binary, [...COMMON, ...args, '--', './'], {
      cwd: root,
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: o.signal,
      windowsHide: true,
    });
    let unfinished = '';
    let complaint = '';
    child.on('error', () => (o.signal?.aborted ? reject(o.signal.reason) : resolve('missing')));
    child.on('close', (code) => resolve(code === 2 && /regex|pattern/i.test(complaint) ? 'bad-pattern' : 'ran'));
    child.stderr.on('data', (chunk) => {
      complaint ||= String(chunk);
    });
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      const records = chunk.split(o.separator);
      records[0] = unfinished + records[0];
      unfinished = records.pop() ?? '';
      if (records.every((record) => !record.startsWith('./') || o.onRecord(record.slice(2)))) return;
      child.stdout.destroy();
      child.kill();
    });
  });
}
