import { Job } from './job.ts';

export interface LaunchOptions {
  /** Absolute. */
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Starts a shell command that has been approved. */
export interface Launcher {
  start(command: string, options: LaunchOptions): Job;
}

/** With the user's own permissions. */
export const PLAIN_LAUNCHER: Launcher = {
  start: (command, { cwd, env }) => new Job(command, cwd, env),
};
