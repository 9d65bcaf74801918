import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';

export function requirePrograms() {
  for (const [program, flag] of [
    ['hx', '--version'],
    ['tmux', '-V'],
  ]) {
    if (spawnSync(program, [flag]).status !== 0) throw new Error(`These tests need ${program} on PATH.`);
  }
}

/** Real Helix on `file`, in a tmux server of its own. */
export function helix(project, file) {
  const env = { ...project.env, XDG_CACHE_HOME: join(project.home, 'cache'), LANG: 'C.UTF-8', TMUX: '' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(project.base, 'tmux'), ...args], {
      env,
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', '130', '-y', '45', '-c', project.root, 'hx', file);
  onTestFinished(() => void tmux('kill-server'));

  const screen = () => tmux('capture-pane', '-p');
  const keys = (...names) => tmux('send-keys', ...names);
  const type = (text) => tmux('send-keys', '-l', text);
  const patiently = (attempt) => vi.waitFor(attempt, { timeout: 60_000, interval: 200 });
  const sees = (pattern) => patiently(() => expect(screen()).toMatch(pattern));
  const gone = (pattern) => patiently(() => expect(screen()).not.toMatch(pattern));
  // A key that follows Escape at once would be read as Alt with that key.
  const normalMode = async () => {
    keys('Escape');
    await sleep(500);
  };
  return {
    normalMode,
    screen,
    keys,
    type,
    sees,
    gone,
    command(text) {
      type(`:${text}`);
      keys('Enter');
    },
    /** Opens the code actions, again until the servers have started, and picks the one that matches. */
    async pick(title) {
      await patiently(async () => {
        await normalMode();
        type(' a');
        await vi.waitFor(() => expect(screen()).toMatch(title), { timeout: 3000, interval: 100 });
      });
      const rows = screen()
        .split('\n')
        .filter((row) =>
          /Handrail: (show|approve|always|deny|stop|dismiss|open|undo|redo|allow)|Ask Handrail|Fix with Handrail/.test(
            row,
          ),
        );
      keys(...Array(rows.findIndex((row) => title.test(row))).fill('Down'), 'Enter');
    },
  };
}
