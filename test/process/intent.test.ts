import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

test.each([
  ['danke, es funktioniert jetzt', 'chat', []],
  ['thanks! what does calc.js do?', 'question', []],
  ['calc.js works, but only sometimes', 'task', ['calc.js']],
])('%j takes the %s route, whatever the model calls', async (text, intent, changedFiles) => {
  const { result } = await run(project(CALC), await ollama([{ ...FIX, text: 'Right.' }]), text);
  expect(result).toMatchObject({ intent, changedFiles });
});

test.each([
  ['What would you change in calc.js?', 'answered'],
  ['How would you add division?', 'answered'],
  ['What could be better here?', 'answered'],
  ['Would you add division?', 'incomplete'],
  ['How about adding division?', 'incomplete'],
  ['What is missing, and can you add it?', 'incomplete'],
])('words alone leave %j %s', async (text, status) => {
  const { result } = await run(project(CALC), await ollama(() => 'A function for division is missing.'), text);
  expect(result.status).toBe(status);
});
