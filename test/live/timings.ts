import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { Failure } from '../../server/base/errors.ts';
import { median, sum } from '../../server/eval/statistics.ts';
import { table } from '../../server/eval/table.ts';
import { inFolder } from '../bench/play.ts';
import { alternate } from '../bench/rows.ts';
import { exploring, modules } from '../bench/scale.ts';
import { CALC } from '../support/calc.ts';
import { Gateway } from './sandbox/gateway.ts';

const STEPS = 30;
const ROUNDS = 3;

/** The next request then finds neither the model nor a cached prefix. */
async function unload({ host, model, signal }) {
  const ollama = new Gateway(host);
  await ollama.ask('/api/generate', { model, keep_alive: 0 }, signal);
  const loaded = async () =>
    JSON.parse(await ollama.ask('/api/ps')).models.some(({ name }) => name === model || name === `${model}:latest`);
  for (let waited = 0; await loaded(); waited++) {
    if (waited === 300) throw new Failure(`${model} stays loaded at ${host}. Is something else using it?`);
    await sleep(200, undefined, { signal });
  }
}

async function read(request, { host, model, window, signal }) {
  const body = { ...request, model, stream: false, options: { num_ctx: window, num_predict: 1 } };
  const answer = JSON.parse(await new Gateway(host).ask('/api/chat', body, signal));
  return { tokens: answer.prompt_eval_count, seconds: answer.prompt_eval_duration / 1e9 };
}

/** Ollama counts cached tokens as read, so only its times show the cache. */
export async function prefixCache(options) {
  const { requests } = await inFolder(modules(STEPS), (root) => exploring(root, STEPS));
  await unload(options);
  const reads = [];
  for (const request of requests) reads.push(await read(request, options));
  await unload(options);
  const cold = await read(requests[STEPS / 2], options);

  const [tokens, seconds] = ['tokens', 'seconds'].map((field) => sum(reads.map((one) => one[field])));
  const uncached = (tokens * cold.seconds) / cold.tokens;
  return table([
    ['prompts', 'tokens', 'seconds to read', 'tokens a second with no cache', 'time saved'],
    [
      reads.length,
      tokens,
      seconds.toFixed(0),
      (cold.tokens / cold.seconds).toFixed(1),
      `${(100 - (100 * seconds) / uncached).toFixed(1)}%`,
    ],
  ]);
}

/** Seconds from sending a prompt, as an editor would, to the model's first token. */
async function firstToken(root, home, settings, { bin, host, model, window, typing, signal }) {
  const env = { PATH: process.env.PATH, HOME: home, npm_config_update_notifier: 'false' };
  const child = spawn(process.execPath, [bin, 'lsp', '--stdio'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const connection = createMessageConnection(child.stdout, child.stdin);
  let arrived = 0;
  connection.onNotification('handrail/event', ({ type, phase }) => {
    if (arrived || type !== 'activity' || phase !== 'writing') return;
    arrived = performance.now();
    connection.sendRequest('handrail/cancel', {}).catch(() => {});
  });
  connection.listen();
  try {
    await connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: pathToFileURL(root).href,
      capabilities: {},
      initializationOptions: { host, model, contextTokens: window, allow: ['npm test'], ...settings },
    });
    await connection.sendRequest('handrail/warm', {});
    await sleep(typing * 1000, undefined, { signal });
    const sent = performance.now();
    const { summary } = await connection.sendRequest('handrail/prompt', { text: 'Fix the failing test in calc.js' });
    if (!arrived) throw new Failure(`The model wrote nothing: ${summary}`);
    return (arrived - sent) / 1000;
  } finally {
    connection.dispose();
    child.kill();
    await exited;
  }
}

export async function warmUp(options) {
  const rows = [];
  for (const dialect of ['text', 'native']) {
    const measure = (disable, typing) => async () => {
      await unload(options);
      return inFolder(CALC, (root) =>
        inFolder({}, (home) => firstToken(root, home, { dialect, disable }, { ...options, typing })),
      );
    };
    const [off, on] = (await alternate(ROUNDS, [measure(['warm-up'], 0), measure([], options.typing)])).map(median);
    rows.push([dialect, off.toFixed(1), on.toFixed(1), (on / off).toFixed(2)]);
  }
  return table([['dialect', 'seconds to the first token, cold', 'warmed', 'ratio'], ...rows]);
}
