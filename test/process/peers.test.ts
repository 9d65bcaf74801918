import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';
import { taskFile } from '../support/tasks.ts';

const canSandbox = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'python3', '-V']).status === 0;

test.runIf(canSandbox)('the comparison runs each agent in its sandbox, grades it, and resumes', async () => {
  const p = project({ 'tasks.jsonl': taskFile(1, ['JavaScript']) });
  const wrong = JSON.stringify({ message: { content: '```js\nexports.double = (n) => n;\n```' } });
  const server = await ollama(({ tools, messages }) => {
    if (!tools) return { raw: (response) => response.end(wrong) };
    return messages.at(-1).role === 'tool'
      ? 'Fixed.'
      : call('edit_file', { path: 'solution.js', old: '* 3', new: '* 2' });
  });
  const args = [
    ...['--import', 'tsx', 'test/live/peers.ts', '--host', server.url, '--model', server.model, '--out', p.path('out')],
    ...['--humanevalfix', p.path('tasks.jsonl'), '--split', 'all', '--tasks', '1', '--agents', 'handrail,one-shot'],
  ];
  const compare = () => promisify(execFile)(process.execPath, args);

  const { stdout } = await compare();
  expect(stdout).toMatch(/handrail +\| all +\| 1\/1 .*\n\| one-shot +\| all +\| 0\/1 /);
  expect(p.read('out/chart.svg')).toContain('none solved');
  const asked = server.requests.length;
  expect((await compare()).stdout).toBe(stdout);
  expect(server.requests).toHaveLength(asked);
});
