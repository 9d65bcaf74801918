import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { lsp } from '../support/lsp.ts';
import { SMALL_MODEL } from '../support/ollama-server.ts';
import { CALC, project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

const QUESTION = 'What does this project do?';
const rows = (n) => Array.from({ length: n }, (_, i) => `step(${i + 1});\n`).join('');

test('discovery honours nested .gitignore files and keeps secrets, dependencies and links out', async () => {
  const hidden = ['app/debug.log', '.env', 'app/tls.key', 'node_modules/a/x.js', 'dist/bundle.js', '../outside/x.js'];
  const p = project({
    ...Object.fromEntries(hidden.map((path) => [path, 'needle HIDDEN\n'])),
    '.gitignore': '!.env\n!node_modules\n',
    'app/.gitignore': '*.log\n!keep.log\n',
    'app/keep.log': 'needle\n',
  });
  symlinkSync(p.path('../outside'), p.path('shortcut'));
  linkSync(p.path('.env'), p.path('notes.txt'));
  const server = await ollama([call('explore', { read: ['.', 'app'], search: ['needle'], find: ['*'] }), 'It logs.']);
  await run(p, server, QUESTION);
  expect(server.told(1)).toContain('app/keep.log:1: needle');
  expect(server.prompt(1)).not.toMatch(/HIDDEN|debug\.log|\.env|tls\.key|node_modules|bundle\.js|shortcut/);
});

test('a call for several files gets more of the room than the searches beside it', async () => {
  const files = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.js`, `${rows(240)}end_${name}();\n`]));
  const calls = [{ read: Object.keys(files) }, ...['x', 'y', 'z'].map((query) => ({ search: [query] }))];
  const server = await ollama([{ calls: calls.map((args) => ({ name: 'explore', args })) }, 'It steps.']);
  await run(project(files), server, QUESTION);
  expect(server.prompt(1).match(/end_\w/g)).toEqual(['end_a', 'end_b', 'end_c']);
});

test('look-ups share the budget, and each gets its own kind of answer', async () => {
  const p = project({ ...CALC, 'a.js': rows(9000), 'b.js': rows(9000), 'logo.png': '\x89PNG\0\0' });
  mkdirSync(p.path('uploads'));
  const args = { read: ['a.js', 'b.js', 'clac.js', 'logo.png'], search: ['calc.test.js'], find: ['upload'] };
  const server = await ollama([call('explore', args), 'It adds.']);
  const { steps } = await run(p, server, QUESTION);
  const told = server.told(1);
  expect(told).toMatch(/For the rest read a\.js:\d+-9000.*For the rest read b\.js:\d+-9000/s);
  expect(told).toContain('clac.js does not exist. Did you mean calc.js?');
  expect(told).toContain('logo.png is a binary file');
  expect(told).toContain('Matching paths:\ncalc.test.js');
  expect(told).toContain('find "upload":\nuploads/');
  expect(steps.map((step) => step.state)).toEqual(['ok']);
});

test("the root's AGENTS.md comes first, and a subfolder's on the first look inside", async () => {
  const rules = Object.fromEntries(['.', 'a', 'b', 'c'].map((folder) => [`${folder}/AGENTS.md`, `RULE ${folder}`]));
  const p = project({ ...rules, 'a/x.js': 'x', 'a/y.js': 'y', 'c/z.js': 'needle' });
  const looks = [{ read: ['a/x.js'] }, { read: ['a/y.js', 'b'] }, { search: ['needle'] }];
  const server = await ollama([...looks.map((args) => call('explore', args)), 'Nothing much.']);
  await run(p, server, QUESTION);
  const known = server.requests.map((_, index) =>
    server
      .prompt(index)
      .match(/(?<=RULE )./g)
      .join(''),
  );
  expect(known).toEqual(['.', '.a', '.ab', '.abc']);
});

test('the first prompt has the map, named files and the place of a trace, unless switched off', async () => {
  const p = project({ ...CALC, 'my docs/plan v2.md': 'THE PLAN', 'big.py': rows(5000), '.env': 'KEY=HIDDEN' });
  const request = `Why does plan v2.md with .env give this?\n  File "${p.path('big.py')}", line 4000, in main`;
  const server = await ollama(() => 'I see.');
  const flags = ['--mode', 'ask'];
  await run(p, server, request, flags);
  expect(server.prompt(0)).toMatch(/calc\.test\.js.*THE PLAN.*step\(4000\)/s);
  expect(server.prompt(0)).not.toMatch(/HIDDEN|step\(1\)|a - b/);

  p.userSettings({ version: 1, disable: ['opening-files', 'project-map'] });
  await run(p, server, request, flags);
  expect(server.prompt(-1)).not.toMatch(/calc\.test\.js|THE PLAN|step\(/);
});

test('a tiny model also gets what the named test imports', async () => {
  const server = await ollama(['It subtracts.'], { models: [SMALL_MODEL] });
  await run(project(CALC), server, 'What does calc.test.js cover?');
  expect(server.prompt(0)).toMatch(/strictEqual.*a - b/s);
});

test('the selection and searches use unsaved text', async () => {
  const server = await ollama([call('explore', { search: ['return a'] }), 'It divides.']);
  const editor = await lsp(project(CALC), server);
  const uri = editor.uri('calc.js');
  const text = CALC['calc.js'].replace('a - b', 'a / b');
  await editor.connection.sendNotification('textDocument/didOpen', {
    textDocument: { uri, languageId: 'javascript', version: 1, text },
  });
  await editor.prompt('What does this do?', {
    attachments: [{ kind: 'selection', path: uri, startLine: 2, endLine: 2 }],
  });
  expect(server.prompt(0)).toContain('The user selected calc.js:2\n```\n  return a / b;');
  expect(server.told(1)).toContain('calc.js:2: return a / b;');
  expect(server.prompt(1)).not.toContain('a - b');
});

test('no write goes through under a clipped AGENTS.md until the model has its rest', async () => {
  const rules = `${'- Keep every function short and plain.\n'.repeat(180)}- LAST RULE\n`;
  const p = project({ 'sub/AGENTS.md': rules, 'sub/a.txt': 'a\n' });
  const write = call('write_file', { path: 'sub/b.txt', content: 'b\n' });
  const server = await ollama([call('explore', { read: ['sub/a.txt'] }), write, write]);
  const { steps } = await run(p, server, 'Add a file', ['--yes', '--review', 'off', '--context-tokens', '8192']);
  expect(server.prompt(1)).toContain('For the rest read sub/AGENTS.md');
  expect(server.prompt(1)).not.toContain('LAST RULE');
  expect(server.told(2)).toContain('LAST RULE');
  expect(steps.filter(({ action }) => action === 'write_file').map(({ state }) => state === 'ok')).toEqual([
    false,
    true,
  ]);
});
