import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

const json = (name, args) => JSON.stringify({ name, arguments: args });
const prose = (events) =>
  events.map((event) => (event.type === 'text' ? event.delta : event.type === 'reply' ? event.text : '')).join('');

test('a call written as text runs once in each shape, and stays out of the chat', async () => {
  const shapes = [
    (path) => `\`\`\`json\n${json('read_file', { path })}\n\`\`\``,
    (path) => `<think>secretly</think><tool_call>${json('read_file', { path })}</tool_call>`,
    (path) => `<function=explore>\n<parameter=read>\n["${path}"]\n</function>`,
    (path) => `[TOOL_CALLS]read_file{"path":"${path}"}`,
    (path) => `<|tool_call_start|>[explore(read=["${path}"])]<|tool_call_end|>`,
    (path) => `read_file<arg_key>path</arg_key><arg_value>${path}</arg_value>`,
  ];
  const names = shapes.map((_, index) => `part${index}.txt`);
  const quoted = json('delete_file', { path: 'part0.txt' });
  const workspace = project(Object.fromEntries(names.map((name) => [name, `${name}\n${quoted}\n`])));
  const replies = shapes.map((shape, index) => ({ chunks: [...`Next.\n${shape(names[index])}`] }));
  const answer = '```json\n{"name":"my-app","version":"1.0.0"}\n```';
  const server = await ollama([...replies, answer]);

  const { steps, events, result } = await run(workspace, server, 'What is in this project?');

  expect(steps.map(({ target, state }) => [target, state])).toEqual(names.map((name) => [name, 'ok']));
  expect(prose(events)).toContain('Next.');
  expect(prose(events)).not.toMatch(/part\d|tool_call|secretly|[<[]/i);
  expect([result.status, result.summary]).toEqual(['answered', answer]);
});

test('a damaged call writes nothing, and the next try does', async () => {
  const workspace = project();
  const damaged = '{"name":"write_file","arguments":{"path":"bad.txt","content":"say "hi""}}';
  const server = await ollama([damaged, json('write_file', { path: 'good.txt', content: 'say "hi"\n' })]);

  const { result } = await run(workspace, server, 'Create a file with a greeting');

  expect(result.changedFiles).toEqual(['good.txt']);
  expect([workspace.exists('bad.txt'), workspace.read('good.txt')]).toEqual([false, 'say "hi"\n']);
});
