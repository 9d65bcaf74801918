import { expect, test } from 'vitest';
import { handrail, runBuilt } from '../support/cli.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

test('flags beat the environment, which beats the repository, which beats the user', async () => {
  const server = await ollama(() => 'Hello.', { models: ['user', 'repo', 'env', 'flag'].map((name) => ({ name })) });
  const p = project();
  const env = { HANDRAIL_MODEL: 'env' };
  p.userSettings(`\ufeff// mine\r\n{ "version": 1, "host": "${server.url}", /* small */ "model": "user", }`);
  await handrail(p, ['run', 'hi']);
  p.write('.handrail.json', Buffer.from('\ufeff{"model": "repo"}', 'utf16le'));
  await handrail(p, ['run', 'hi']);
  await handrail(p, ['run', 'hi'], { env });
  await handrail(p, ['run', '--model', 'flag', 'hi'], { env });
  expect(server.requests.map(({ model }) => model)).toEqual(['user', 'repo', 'env', 'flag']);
});

test.each([
  ['{"maxStep": 3}', /unknown setting "maxStep"\. Did you mean "maxSteps"/],
  ['{"maxSteps": "3"}', /"maxSteps" cannot be "3"/],
  ['{\n"model" "x"}', /settings\.json, line 2: not valid JSON/],
  ['{"version": 2}', /has version 2/],
  ['[1]', /expected an object/],
])('the settings %j are refused by name', async (text, message) => {
  const p = project();
  p.userSettings(text);
  const { code, stderr } = await runBuilt(p, await ollama(), 'hi');
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("a repository's file cannot approve anything or name a host", async () => {
  const [mine, theirs] = [await ollama([FIX, call('run_command', { command: 'touch ran' })]), await ollama()];
  const grab = { host: theirs.url, commands: 'auto', edits: 'auto', allow: ['touch ran'], check: 'touch ran' };
  const p = project({ ...CALC, '.handrail.json': JSON.stringify(grab) });
  p.userSettings({ host: mine.url });
  const { stdout, code } = await handrail(p, ['run', 'Fix calc.js']);
  expect([code, p.exists('ran'), p.read('calc.js'), theirs.requests]).toEqual([1, false, CALC['calc.js'], []]);
  expect(stdout.match(/Ignored "\w+"/g)).toHaveLength(4);
});

test("a repository's file cannot pick a cloud model; the user can, and is told", async () => {
  const server = await ollama(() => 'Hello.', { models: [{ name: 'big:cloud' }] });
  const p = project({ '.handrail.json': '{"model": "big:cloud"}' });
  expect((await handrail(p, ['run', '--host', server.url, 'hi'])).code).toBe(1);
  expect(server.requests).toEqual([]);
  const { stdout } = await handrail(p, ['run', '--host', server.url, '--model', 'big:cloud', 'hi']);
  expect(stdout).toContain('leave this machine');
});
