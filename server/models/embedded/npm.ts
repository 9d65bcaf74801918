import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { download } from './download.ts';

/** npm's package holds all that it needs, so unpacking it is installing it. */
const NPM = {
  path: 'npm/-/npm-10.9.4.tgz',
  bytes: 2_714_849,
  sha256: '4bfba8a0c823024d1926ec9d97a37a00eb60fd2adf44b3d34a686fc32e8f51e4',
};

/** Runs npm in `cwd`. An editor brings Node but no npm, so where there is none, a copy is fetched for this one use. */
export async function npm(args: string[], cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<void> {
  const run = (program: string, given: string[], more: object = {}): Promise<unknown> =>
    promisify(execFile)(program, given, { cwd, env, signal, windowsHide: true, ...more });
  // On Windows npm is a batch file.
  const shell = process.platform === 'win32';
  const works = await run('npm', ['--version'], { shell }).catch(() => signal.throwIfAborted());
  if (works) return void (await run('npm', args, { shell }));

  const registry = (env.npm_config_registry || env.NPM_CONFIG_REGISTRY || 'https://registry.npmjs.org').replace(
    /\/$/,
    '',
  );
  await download({ ...NPM, url: `${registry}/${NPM.path}` }, join(cwd, 'npm.tgz'), signal, () => {});
  await run('tar', ['-xzf', 'npm.tgz']);
  await run(process.execPath, [join('package', 'bin', 'npm-cli.js'), ...args], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
  });
  for (const name of ['npm.tgz', 'package']) await rm(join(cwd, name), { recursive: true });
}
