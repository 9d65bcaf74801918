import { execFileSync, spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../../../server/base/errors.ts';
import { GRADING_SECONDS } from '../../../server/eval/case.ts';

/** Every trial's folder appears here, so that a prompt which names it can still be cached. */
export const INSIDE = { home: '/trial/home', project: '/trial/project', tools: '/tools', socket: '/model.sock' };

const SYSTEM = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib64',
  '/etc/alternatives',
  '/etc/hosts',
  '/etc/passwd',
  '/etc/ssl',
  '/etc/ld.so.cache',
];
/** Some of the broken programs allocate without end. */
const MEMORY_KIB = 4 * 1024 * 1024;

/** A bubblewrap sandbox with no network but its own loopback, and nothing of the user's. */
export class Sandbox {
  /** `readOnly` maps paths inside to paths outside. */
  constructor(bwrap, readOnly) {
    // A virtual environment comes first, since it has the test runner.
    const asked = ['-c', 'import sys; print(sys.prefix); print(sys.base_prefix)'];
    const pythons = execFileSync('python3', asked, { encoding: 'utf8' }).trim().split('\n');
    const runtimes = [...new Set([...pythons, dirname(dirname(realpathSync(process.execPath)))])];
    const path = [...runtimes.map((prefix) => join(prefix, 'bin')), '/usr/bin', '/bin'].join(':');
    const mounts = [...[...SYSTEM, ...runtimes].map((folder) => [folder, folder]), ...Object.entries(readOnly)];
    this.base = [
      ...[bwrap, '--unshare-all', '--die-with-parent', '--new-session', '--clearenv'],
      ...['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp'],
      ...mounts.flatMap(([inside, outside]) => ['--ro-bind-try', outside, inside]),
      ...variables({ PATH: path, HOME: INSIDE.home, LANG: 'C.UTF-8', npm_config_update_notifier: 'false' }),
    ];
    const trial = spawnSync(bwrap, [...this.base.slice(1), 'node', '--version'], { encoding: 'utf8' });
    if (trial.status !== 0) throw new Failure(`The sandbox cannot start: ${trial.error?.message ?? trial.stderr}`);
  }

  /** The command line that runs `argv` in `project`. `writable` maps further paths inside to paths outside. */
  command(argv, project, { writable = {}, env = {} } = {}) {
    const mounts = Object.entries({ [INSIDE.project]: project, ...writable });
    return [
      ...this.base,
      ...mounts.flatMap(([inside, outside]) => ['--bind', outside, inside]),
      ...variables(env),
      ...['--chdir', INSIDE.project, 'sh', '-c', `ulimit -d ${MEMORY_KIB} && exec "$@"`, 'sh', ...argv],
    ];
  }

  /** For graders, which run code that a model wrote. */
  shell = async (command, folder) => {
    const [program, ...args] = this.command(['sh', '-c', command], folder);
    const ended = spawnSync(program, args, {
      encoding: 'utf8',
      timeout: GRADING_SECONDS * 1000,
      killSignal: 'SIGKILL',
    });
    return ended.status === 0 ? ended.stdout : undefined;
  };
}

function variables(env) {
  return Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]);
}
