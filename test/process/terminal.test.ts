import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { BIN } from '../support/cli.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

/** `handrail run` on a real terminal, which util-linux's `script` provides. */
function terminal(p, server, env = {}) {
  const command = `exec "${process.execPath}" "${BIN}" run --host ${server.url} "Fix calc.js"`;
  const child = spawn('script', ['-qec', command, '/dev/null'], {
    cwd: p.root,
    env: { ...p.env, TERM: 'xterm', NO_COLOR: '', ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let screen = '';
  let asked = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  return {
    screen: () => screen,
    code: new Promise((resolve) => child.on('close', resolve)),
    async answer(keys) {
      asked++;
      await vi.waitUntil(() => screen.split('[y]es').length > asked, { timeout: 60_000 });
      child.stdin.write(keys);
    },
  };
}

describe.runIf(process.platform === 'linux')('on a terminal', () => {
  test('approvals show the diff or the command, and a reason for no reaches the model', async () => {
    const server = await ollama([FIX, FIX]);
    const session = terminal(project(CALC), server);
    for (const keys of ['n, think again\r', 'what\r', 'y\r', 'yes\r']) await session.answer(keys);
    expect(await session.code).toBe(0);
    expect(server.told(1)).toContain('think again');
    expect(session.screen()).toContain('\x1b[32m+  return a + b;');
    expect(session.screen()).toContain('$ npm test');
  });

  test('Ctrl-C at a question stops the run, and NO_COLOR is respected', async () => {
    const p = project(CALC);
    const session = terminal(p, await ollama([FIX]), { NO_COLOR: '1' });
    await session.answer('\x03');
    expect(await session.code).toBe(130);
    expect(p.read('calc.js')).toBe(CALC['calc.js']);
    expect(session.screen()).toContain('cancelled');
    expect(session.screen()).not.toMatch(/\[\d+m/);
  });
});
