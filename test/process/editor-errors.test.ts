import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NO_EDITOR } from '../../server/base/editor.ts';
import { Service } from '../../server/service/service.ts';
import { project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

/** An editor that marks each line with a word that starts with "unknown". */
const editor = {
  ...NO_EDITOR,
  diagnostics: async (files) =>
    files.flatMap((file) =>
      readFileSync(file, 'utf8')
        .split('\n')
        .flatMap((text, at) =>
          (text.match(/unknown\w+/g) ?? []).map((name) => ({ file, line: at + 1, message: `Cannot find ${name}` })),
        ),
    ),
};
const edit = (old, replacement) => call('edit_file', { path: 'a.js', old, new: replacement });
const SLIP = edit('// Top.', '// Top.\nexports.b = () => unknownNew;');

async function play(script, check, wording = (message) => message) {
  const p = project({ 'a.js': '// Top.\nexports.a = () => unknownOld;\n', 'try.js': "require('./a');\n" });
  for (const name of ['XDG_DATA_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, p.env[name]);
  const server = await ollama(script);
  const settings = { host: server.url, model: server.model, edits: 'auto', commands: 'auto', review: 'off', check };
  const diagnostics = async (files) =>
    (await editor.diagnostics(files)).map((error) => ({ ...error, message: wording(error.message) }));
  const service = new Service({ roots: [p.root], settings, editor: { ...editor, diagnostics } });
  onTestFinished(() => service.dispose());
  return { server, result: await service.prompt({ text: 'Add b to a.js' }, { onEvent() {} }) };
}

test('a new error goes to the model, and an old one does not', async () => {
  const { server, result } = await play([SLIP, edit('unknownNew', '1')]);
  expect(server.told(1)).toContain('a.js:2: Cannot find unknownNew');
  expect(server.told(1)).not.toContain('unknownOld');
  expect(result).toMatchObject({ status: 'unverified', summary: expect.stringContaining('no new errors') });
});

test('of two errors with the same words, the one on the new line is blamed', async () => {
  const { server } = await play([edit('// Top.', '// Top.\nexports.b = () => unknownOld;')]);
  expect(server.told(1)).toContain('a.js:2: Cannot find unknownOld');
  expect(server.told(1)).not.toContain('a.js:3');
});

test('an old error stays old when the editor words it anew, and a second one on its line is new', async () => {
  let times = 0;
  const script = [SLIP, edit('unknownNew', '1'), edit('unknownOld', 'unknownOld + unknownMore')];
  const { server } = await play(script, undefined, (message) => `${message} (${times++})`);
  expect(server.told(1)).toContain('a.js:2: Cannot find unknownNew');
  expect(server.told(1)).not.toContain('unknownOld');
  expect(server.told(2)).not.toContain('new errors');
  expect(server.told(3)).toContain('a.js:3: Cannot find unknownMore');
});

test.each([
  [undefined, 'incomplete'],
  ['node try.js', 'unverified'],
])('one that stays, with the check %j, ends %s', async (check, status) => {
  expect((await play([SLIP], check)).result).toMatchObject({ status, summary: expect.stringContaining('unknownNew') });
});
