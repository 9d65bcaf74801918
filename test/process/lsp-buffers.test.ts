import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { plainEditor, until } from '../support/plain-editor.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

const TASK = 'Make add in calc.js add';
const FIXED = CALC['calc.js'].replace('a - b', 'a + b');
const TYPED = '// typed 😀\n';
const settings = { edits: 'auto', commands: 'auto' };
const saving = (editor) => until(() => editor.events.some(({ phase }) => phase === 'saving'));

test('unsaved typing is read and survives, and the check waits for the save', async () => {
  const p = project(CALC);
  const server = await ollama([FIX]);
  const editor = await plainEditor(p, server, { name: 'other', settings });
  await editor.open('calc.js');
  await editor.type('calc.js', 0, TYPED);
  const result = editor.prompt(TASK);
  await saving(editor);
  expect(server.prompt(0)).toContain(TYPED);
  expect(editor.text('calc.js')).toBe(TYPED + FIXED);
  expect(p.read('calc.js')).toBe(CALC['calc.js']);
  expect(editor.events.map(({ verdict }) => verdict)).not.toContain('passed');

  // No didSave: the disk alone shows it.
  p.write('calc.js', editor.text('calc.js'));
  expect((await result).status).toBe('done');
});

test.each([
  ['helix', true],
  ['Neovim', false],
])('%s does not reload, so a clean buffer is edited, and the wait can be stopped', async (name, echo) => {
  const p = project(CALC);
  const editor = await plainEditor(p, await ollama([FIX]), { name, echo, settings });
  await editor.open('calc.js');
  const result = editor.prompt(TASK);
  await saving(editor);
  await editor.command('cancel');
  expect((await result).status).toBe('cancelled');
  expect([editor.text('calc.js'), p.read('calc.js')]).toEqual([FIXED, CALC['calc.js']]);
});

test('in an editor that reloads, a clean file is written to disk', async () => {
  const p = project(CALC);
  const editor = await plainEditor(p, await ollama([FIX]), { name: 'other', settings });
  await editor.open('calc.js');
  expect((await editor.prompt(TASK)).status).toBe('done');
  expect([editor.text('calc.js'), p.read('calc.js')]).toEqual([CALC['calc.js'], FIXED]);
});

test('a rich client saves when asked, also a file opened through a link, and gets no trace diagnostic', async () => {
  const p = project(CALC);
  symlinkSync(p.root, p.path('../link'));
  const file = '../link/calc.js';
  const editor = await plainEditor(p, await ollama([FIX]), {
    settings,
    capabilities: {
      workspace: { workspaceEdit: { documentChanges: true } },
      experimental: { handrail: { trace: true, save: true, reloads: true } },
    },
    before: (connection) =>
      connection.onRequest('handrail/save', ({ uri }) => {
        p.write(file, editor.text(file));
        return { saved: uri === editor.uri(file) };
      }),
  });
  await editor.open(file);
  await editor.type(file, 0, TYPED);
  expect((await editor.prompt(TASK)).status).toBe('done');
  expect(p.read('calc.js')).toBe(TYPED + FIXED);
  expect(editor.events.map(({ phase }) => phase)).not.toContain('saving');
  expect(editor.diagnostics(file)).toEqual([]);
  expect(editor.initialized.capabilities.executeCommandProvider.commands).toEqual(['handrail.fix']);
});

test('typing while an edit waits for approval is never overwritten', async () => {
  const p = project(CALC);
  const approve = async ({ kind }) => {
    if (kind === 'edit') await editor.type('calc.js', 0, TYPED);
    return kind === 'edit';
  };
  const editor = await plainEditor(p, await ollama([FIX]), { approve });
  await editor.open('calc.js');
  void editor.prompt(TASK).catch(() => {});
  await until(() => editor.events.some(({ action, state }) => action === 'edit_file' && state !== 'running'));
  expect(editor.text('calc.js').startsWith(TYPED)).toBe(true);
  expect(p.read('calc.js')).toBe(CALC['calc.js']);
});

test('an editor without versioned edits gets plain ones, and one that never answers can be stopped', async () => {
  const p = project(CALC);
  const sent = [];
  const editor = await plainEditor(p, await ollama([FIX]), {
    settings,
    capabilities: { workspace: { applyEdit: true } },
    before: (connection) =>
      connection.onRequest('workspace/applyEdit', ({ edit }) => new Promise(() => sent.push(edit))),
  });
  await editor.open('calc.js');
  const result = editor.prompt(TASK);
  expect(await until(() => sent[0])).toEqual({
    changes: { [editor.uri('calc.js')]: [expect.objectContaining({ newText: '+' })] },
  });
  await editor.command('cancel');
  expect(await result).toMatchObject({ status: 'cancelled', changedFiles: [] });
});
