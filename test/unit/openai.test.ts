import { expect, test } from 'vitest';
import { connected, stubEnv, TOOLS } from '../support/models.ts';
import { openAi } from '../support/scripted-openai.ts';

const listing = (model) => ({ data: [{ id: 'm', ...model }] });

test.each([
  [
    'llama-server',
    {
      '/v1/models': listing({ meta: { n_params: 5e8, n_ctx_train: 32768 } }),
      '/props': { default_generation_settings: { n_ctx: 4096 }, chat_template_caps: { supports_tools: false } },
    },
    { contextTokens: 4096, parameters: 5e8, tools: false, thinking: true },
  ],
  [
    'vLLM',
    { '/v1/models': listing({ id: 'Qwen/Qwen3-8B', owned_by: 'vllm', max_model_len: 16384, meta: null }) },
    { contextTokens: 16384, parameters: 8e9, tools: true, thinking: true },
  ],
  [
    'LM Studio',
    {
      '/v1/models': { data: [{ id: 'text-embedding-7b' }, { id: 'm' }] },
      '/api/v0/models': listing({ loaded_context_length: 8192, max_context_length: 131072, capabilities: [] }),
    },
    { name: 'm', contextTokens: 8192, tools: false, thinking: false },
  ],
])('the window and traits are read from %s', async (_, pages, info) => {
  expect((await connected({ host: (await openAi([], pages)).url })).info).toMatchObject(info);
});

const fragment = (rest, name, args) => ({ tool_calls: [{ ...rest, function: { name, arguments: args } }] });

test.each([
  [
    'interleaved',
    [fragment({ index: 0 }, 'a', '{"n"'), fragment({ index: 1 }, 'b', ''), fragment({ index: 0 }, null, ':1}')],
  ],
  ['with no index', [fragment({}, 'a', '{"n"'), fragment({}, undefined, ':1}'), fragment({}, 'b', '{}')]],
  ['all at index 0', [fragment({ index: 0, id: 'x' }, 'a', { n: 1 }), fragment({ index: 0, id: 'y' }, 'b', '{}')]],
  [
    'with the name each time',
    [fragment({ index: 0 }, 'a', '{"n"'), fragment({ index: 0 }, 'a', ':1}'), fragment({ index: 1 }, 'b')],
  ],
])('fragments are assembled: %s', async (_, deltas) => {
  const { ask } = await connected({ host: (await openAi([{ deltas: [{ reasoning: 'Hm.' }, ...deltas] }])).url });
  expect(await ask()).toMatchObject({
    thinking: 'Hm.',
    calls: [
      { name: 'a', args: { n: 1 } },
      { name: 'b', args: {} },
    ],
  });
});

test.each([
  [{ deltas: [fragment({ index: 0 }, 'write_file', '{"path":"a')] }, { end: 'malformed', tool: 'write_file' }],
  [{ deltas: [fragment({ index: 0 }, 'write_file', '{}')], doneReason: 'length' }, { end: 'length' }],
  [{ status: 400, error: "This model's maximum context length is 4096 tokens." }, { end: 'overflow' }],
  [{ error: 'Failed to parse tool call arguments as JSON' }, { end: 'malformed' }],
])('%j gives no call', async (reply, expected) => {
  const { ask } = await connected({ host: (await openAi([reply])).url });
  expect(await ask({ tools: TOOLS })).toMatchObject({ ...expected, calls: [] });
});

test('each result is paired with its call by id', async () => {
  const server = await openAi();
  const calls = [
    { name: 'a', args: { n: 1 } },
    { id: 'given', name: 'b', args: {} },
  ];
  const results = calls.map(({ id, name }) => ({ role: 'tool', content: 'ok', answers: { id, name } }));
  await (await connected({ host: server.url })).ask({
    messages: [{ role: 'assistant', content: '', calls }, ...results],
  });
  expect(server.requests[0].messages).toMatchObject([
    { tool_calls: [{ id: 'c00000001', function: { arguments: '{"n":1}' } }, { id: 'c00000002' }] },
    { tool_call_id: 'c00000001' },
    { tool_call_id: 'c00000002' },
  ]);
});

test('a busy server is asked again three times, and not before Retry-After', async () => {
  const busy = (wait) => ({ status: 429, error: 'slow down', headers: { 'retry-after': wait } });
  const now = [busy('0'), busy(new Date(0).toUTCString()), busy('0')];
  const server = await openAi([...now, { text: 'ok' }, ...now, busy('0'), busy('3600'), busy('50')]);
  const { ask } = await connected({ host: server.url });
  expect((await ask()).text).toBe('ok');
  await expect(ask()).rejects.toThrow('HTTP 429');
  await expect(ask()).rejects.toThrow('try again later');
  expect((await (await connected({ host: server.url, inferenceTimeout: 2 })).ask()).end).toBe('timeout');
  expect(server.requests).toHaveLength(10);
});

test('the key is sent, and kept out of errors', async () => {
  stubEnv({ MY_KEY: 'sk-secret' });
  const server = await openAi([{ status: 401, error: 'Wrong key sk-secret' }, { error: 'sk-secret expired' }]);
  const { ask } = await connected({ host: server.url, apiKeyEnv: 'MY_KEY' });
  await expect(ask()).rejects.toThrow('Wrong key [key]. Put a key that it accepts in MY_KEY.');
  expect((await ask()).error).toContain('[key] expired');
  expect(new Set(server.keys)).toEqual(new Set(['Bearer sk-secret']));
});
