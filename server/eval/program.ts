import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { Failure } from '../base/errors.ts';

/** How long a program may take to clean up after it is asked to stop. */
const GRACE_MS = 5000;
const WATCH_MS = 500;

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds: number;
  /** Files that receive its output. */
  stdout: string;
  stderr: string;
  signal?: AbortSignal;
  /** Asked now and then. True stops it, as its time limit would. */
  isOver?(): boolean;
}

export interface Ending {
  code: number | null;
  timedOut: boolean;
  ms: number;
}

/** Runs an agent to its end or its time limit. Rejects once it has stopped, if `signal` stopped it. */
export async function runProgram({
  argv: [program = '', ...args],
  cwd,
  env,
  seconds,
  signal,
  isOver,
  ...files
}: Launch): Promise<Ending> {
  signal?.throwIfAborted();
  const outputs = [openSync(files.stdout, 'w'), openSync(files.stderr, 'w')];
  const began = performance.now();
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', ...outputs] });
  for (const output of outputs) closeSync(output);

  let timedOut = false;
  const timers = [
    setTimeout(() => {
      timedOut = true;
      stop();
    }, seconds * 1000),
  ];
  const stop = (): void => {
    child.kill('SIGINT');
    timers.push(setTimeout(() => child.kill('SIGKILL'), GRACE_MS));
  };
  const watch = setInterval(() => {
    if (!isOver?.()) return;
    clearInterval(watch);
    stop();
  }, WATCH_MS);
  timers.push(watch);
  signal?.addEventListener('abort', stop);
  try {
    const code = await new Promise<number | null>((resolve, reject) => {
      child
        .once('exit', resolve)
        .once('error', (error) => reject(new Failure(`${program} could not start: ${error.message}`)));
    });
    signal?.throwIfAborted();
    return { code, timedOut, ms: Math.round(Math.min(performance.now() - began, seconds * 1000)) };
  } finally {
    for (const timer of timers) clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}
