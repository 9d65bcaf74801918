import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { oneLine } from '../../../shared/text.ts';
import { Failure, messageOf } from '../../base/errors.ts';
import { dataFolder } from '../../base/folders.ts';
import { WINDOWS } from '../../base/shell.ts';
import { PYTHON } from '../case.ts';

export interface Release {
  registry: 'pypi' | 'npm';
  package: string;
  version: string;
}

export const TAPE = "tape 'test/*.js'";

export async function program(name: string, args: string[], cwd: string): Promise<void> {
  // On Windows npm is a batch file.
  await promisify(execFile)(name, args, { cwd, shell: WINDOWS && name === 'npm', maxBuffer: 1 << 26 }).catch(
    (error) => {
      throw new Failure(`${name} ${args.join(' ')} failed: ${oneLine(error.stderr || messageOf(error), 300)}`);
    },
  );
}

/** A published package has its author's linters and hooks too. Only what the tests load is installed. */
async function installForTests(folder: string): Promise<void> {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const names = readdirSync(join(folder, 'test')).filter((name) => name.endsWith('.js'));
  const tests = names.map((name) => readFileSync(join(folder, 'test', name), 'utf8')).join('\n');
  const loaded = Object.entries(manifest.devDependencies ?? {}).filter(([name]) => tests.includes(`require('${name}`));
  const slim = { ...manifest, scripts: { test: TAPE }, devDependencies: Object.fromEntries(loaded) };
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(slim, null, 2)}\n`);
  writeFileSync(join(folder, '.gitignore'), 'node_modules\n');
  rmSync(join(folder, 'dist'), { recursive: true, force: true });
  await program('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--no-package-lock'], folder);
}

/** The folder of a release's source, downloaded once with pip or npm. `runnable` adds what its tests need. */
export async function releaseFolder({ registry, package: name, version }: Release, runnable: boolean): Promise<string> {
  const cache = join(dataFolder(), 'releases');
  const installs = runnable && registry === 'npm';
  const folder = join(cache, `${registry}-${name.replace('/', '+')}-${version}${installs ? '-runnable' : ''}`);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  try {
    if (registry === 'npm') await program('npm', ['pack', '--ignore-scripts', `${name}@${version}`], work);
    else
      await program(PYTHON, ['-m', 'pip', 'download', '--no-deps', '--no-binary', name, `${name}==${version}`], work);
    const [archive = ''] = readdirSync(work);
    const source = join(work, 'source');
    mkdirSync(source);
    await program('tar', ['-xf', join('..', archive), '--strip-components=1'], source);
    if (installs) await installForTests(source);
    renameSync(source, folder);
    return folder;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
