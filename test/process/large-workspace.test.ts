import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { run } from '../support/cli.ts';
import { lsp } from '../support/lsp.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

const READ = call('explore', { read: ['calc.js', '.'], search: ['add'], find: ['*.js'] });

function watchCount(pid) {
  const describe = (fd) => {
    try {
      return readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync(`/proc/${pid}/fdinfo`).flatMap((fd) => describe(fd).match(/^inotify /gm) ?? []).length;
}

test('a change by someone else is noticed while the model thinks', async () => {
  const p = project(CALC);
  const meanwhile = async () => {
    p.write('calc.js', `// mine\n${CALC['calc.js']}`);
    const stale = expect.objectContaining({ type: 'stale', path: 'calc.js' });
    await vi.waitFor(() => expect(editor.events).toContainEqual(stale), { timeout: 20_000 });
    return FIX;
  };
  const server = await ollama([READ, meanwhile, FIX]);
  const editor = await lsp(p, server);
  const { status } = await editor.prompt('Make add in calc.js add');
  expect(server.told(2)).toContain('calc.js has changed since you read it');
  expect([status, p.read('calc.js')]).toEqual(['done', `// mine\n${CALC['calc.js'].replace('a - b', 'a + b')}`]);
});

test.runIf(process.platform === 'linux')('50,000 folders in node_modules are neither watched nor walked', async () => {
  // On a disk, making and removing them takes far longer than the run.
  const p = project({ ...CALC, '.gitignore': 'node_modules\n' }, '/dev/shm');
  for (let i = 0; i < 50_000; i++) mkdirSync(p.path(`node_modules/${i % 250}/${i}`), { recursive: true });
  // Listing a folder renews an access time that is this old, except on a `noatime` mount.
  const folders = ['node_modules', 'node_modules/7'].map(p.path);
  for (const folder of folders) utimesSync(folder, 0, 0);
  let watches = 0;
  const count = async () => {
    watches = await vi.waitUntil(() => watchCount(editor.child.pid), { timeout: 20_000 });
    return FIX;
  };
  const editor = await lsp(p, await ollama([READ, count]));
  expect((await editor.prompt('Make add in calc.js add')).status).toBe('done');
  expect(watches).toBeLessThan(10);
  expect(folders.map((folder) => statSync(folder).atimeMs)).toEqual([0, 0]);
});

test.skipIf(process.platform === 'win32')(
  'HANDRAIL_RIPGREP is used, or the packaged one if it is no program',
  async () => {
    const p = project({ ...CALC, '../rg': "#!/bin/sh\nprintf './named-by-rg.js\\0'\n" });
    const server = await ollama(() => 'It adds.');
    const ask = () => run(p, server, 'What does this project do?', [], { env: { HANDRAIL_RIPGREP: p.path('../rg') } });
    await ask();
    expect(server.prompt(-1)).toContain('calc.test.js');
    chmodSync(p.path('../rg'), 0o755);
    await ask();
    expect(server.prompt(-1)).toContain('named-by-rg.js');
  },
);
