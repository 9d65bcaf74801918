import { spawnSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';

/** A zombie has ended: in a container, nothing may be there to reap it. */
export function alive(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (state.error) throw state.error;
  return /^\s*[^Z\s]/.test(state.stdout);
}

/** Writes the ids of itself, a child and a child in a session of its own to `pids`, and never ends. */
export const FAMILY = `
const { spawn } = require('node:child_process');
const children = [false, true].map((detached) => spawn('sleep', ['300'], { detached }).pid);
process.on('SIGTERM', () => {});
require('node:fs').writeFileSync('../pids', JSON.stringify([process.pid, ...children]));
console.log('family is up');
setTimeout(() => process.exit(), 300_000);
`;

/** Waits for `FAMILY` to start. Whatever a failing test leaves of it is ended. */
export async function familyPids(project) {
  const pids = await vi.waitFor(() => JSON.parse(project.read('../pids')), { timeout: 60_000 });
  onTestFinished(() => {
    for (const pid of pids.filter(alive)) process.kill(pid, 'SIGKILL');
  });
  return pids;
}
