import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Failure, UsageError } from '../../server/base/errors.ts';
import { parse } from '../../server/cli/args.ts';
import { countFlag } from '../../server/cli/eval-live.ts';
import { PYTHON } from '../../server/eval/case.ts';
import { sum } from '../../server/eval/statistics.ts';
import { table } from '../../server/eval/table.ts';
import { shutDownModels } from '../../server/models/connect.ts';
import { engineFolder } from '../../server/models/embedded/install.ts';
import { inFolder } from '../bench/play.ts';
import { FUNCTIONS, rewriting } from './functions.ts';
import { liveModel } from './model.ts';
import { Sandbox } from './sandbox/sandbox.ts';
import { script } from './script.ts';

const HELP = `Measures what the embedded engine saves, side by side. Build first, and keep the machine idle.

Usage: npx tsx test/live/speed.ts --gguf FILE [--host URL --model NAME] [rewrite] [first-token] [thinking]

  --gguf FILE           the model, for the embedded engine
  --host URL            an Ollama server, and
  --model NAME          its name for the same file
  --functions N         how many to rewrite, of ${FUNCTIONS.length} (2)
  --thinking-tokens N   where thinking counts as endless (1024)
  --cap N               the lower cap to compare (256)

With no name of a measurement, it takes rewrite and first-token. thinking needs bubblewrap and Python.
`;

const VALUES = ['gguf', 'host', 'model', 'functions', 'thinking-tokens', 'cap'];
const BIN = fileURLToPath(new URL('../../dist/handrail.js', import.meta.url));
const seconds = (ms) => (ms / 1000).toFixed(1);
const total = (replies, field) => sum(replies.map(({ usage }) => usage[field] ?? 0));

/** Each engine has its model loaded and the system prompt read before the clock starts. */
async function rewrite({ gguf, host, model, functions, signal }) {
  const engines = [
    ['embedded', { model: gguf }],
    ['embedded, no speculation', { model: gguf, disable: ['speculation'] }],
    ...(host ? [['Ollama', { host, model }]] : []),
  ];
  const results = [];
  for (const [name, settings] of engines) {
    const ask = await liveModel(settings, signal);
    await ask({ ...rewriting({ code: '', report: '' }), maxTokens: 1 });
    const replies = [];
    for (const one of functions) replies.push(await ask(rewriting(one)));
    await shutDownModels();
    results.push({ name, replies });
  }
  const [{ replies: ours }] = results;
  const ratio = (replies, field) => (total(ours, field) / total(replies, field)).toFixed(2);
  return table([
    [
      'engine',
      'reading, s',
      'writing, s',
      'in all, s',
      'guesses kept',
      'same text',
      'embedded to it: writing',
      'in all',
    ],
    ...results.map(({ name, replies }) => [
      name,
      ...['promptMs', 'outputMs', 'totalMs'].map((field) => seconds(total(replies, field))),
      `${total(replies, 'acceptedTokens')}/${total(replies, 'draftedTokens')}`,
      `${replies.filter(({ text }, i) => text.trim() === ours[i].text.trim()).length}/${replies.length}`,
      ratio(replies, 'outputMs'),
      ratio(replies, 'totalMs'),
    ]),
  ]);
}

/** Milliseconds from the start of the process to the model's first token, and of those, to the loaded model. */
async function timeRun(root, home, gguf, request, signal) {
  const env = { ...process.env, NODE_OPTIONS: '', XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  const started = performance.now();
  const args = [BIN, 'run', '--json', '--cwd', root, '--model', gguf, request];
  const child = spawn(process.execPath, args, { env, signal, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  let loadMs = 0;
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const { type, phase, summary } = JSON.parse(line);
      if (type === 'model') loadMs = performance.now() - started;
      if (type === 'activity' && phase === 'writing') return { loadMs, ms: performance.now() - started };
      if (type === 'result') throw new Failure(`The model wrote nothing: ${summary}`);
    }
    throw new Failure('handrail run ended without a result.');
  } finally {
    child.stdout.resume();
    child.kill('SIGINT');
    await exited;
  }
}

/** The data folder is new, so the first run finds no saved state. */
async function firstToken({ gguf, signal }) {
  const [chunked, merge, duration, wrap] = FUNCTIONS;
  const module = (...functions) => `${functions.map(({ code }) => code).join('\n\n\n')}\n`;
  const files = { 'lists.py': module(chunked, merge), 'texts.py': module(duration, wrap) };
  const runs = [
    ['first', `Fix lists.py: ${chunked.report}`],
    ['second, the same request', `Fix lists.py: ${chunked.report}`],
    ['another request, the same file', `Fix lists.py: ${merge.report}`],
    ['another request, another file', `Fix texts.py: ${wrap.report}`],
  ];
  const times = await inFolder(files, (root) =>
    inFolder({}, async (home) => {
      mkdirSync(join(home, 'handrail'));
      symlinkSync(dirname(engineFolder()), join(home, 'handrail', 'engine'), 'junction');
      const all = [];
      for (const [, request] of runs) all.push(await timeRun(root, home, gguf, request, signal));
      return all;
    }),
  );
  return table([
    ['run', 'model loaded, s', 'first token, s', 'to the first run'],
    ...times.map(({ loadMs, ms }, i) => [runs[i][0], seconds(loadMs), seconds(ms), (ms / times[0].ms).toFixed(2)]),
  ]);
}

/** At temperature 0 a cap only cuts the same thought short, so one run with thinking gives the figures for each cap. */
async function thinking({ gguf, functions, thinkingTokens, cap, signal }) {
  const sandbox = new Sandbox('bwrap', {});
  const ask = await liveModel({ model: gguf, thinkingTokens: 2 * thinkingTokens }, signal);
  async function attempt(one, think) {
    let thought = 0;
    const request = rewriting(one);
    // Some models think only when the system prompt says how.
    if (think) request.messages[0].content += ' Reply in this form: <think> your reasoning </think> the answer.';
    const onProgress = (progress) => {
      request.onProgress(progress);
      if (progress.phase === 'thinking') thought++;
    };
    const { text, end, usage } = await ask({ ...request, onProgress, think, maxTokens: think ? thinkingTokens : 300 });
    const code = /```\w*\n([\s\S]*?)```/.exec(text)?.[1] ?? '';
    const passes = (folder) => sandbox.shell(`${PYTHON} a.py`, folder);
    const solved = (await inFolder({ 'a.py': `${code}\n${one.check}\n` }, passes)) !== undefined;
    return { solved, thought, tokens: usage.outputTokens, finished: end === 'stop' || end === 'enough' };
  }
  const pairs = [];
  for (const one of functions) pairs.push({ off: await attempt(one, false), on: await attempt(one, true) });
  await shutDownModels();
  // A thought that is cut is followed by the request without thinking, as in a run.
  const within = (limit) =>
    pairs.map(({ off, on }) =>
      on.finished && on.thought <= limit ? on : { ...off, tokens: Math.min(on.tokens, limit) + off.tokens, cut: true },
    );
  const row = (name, all) => [
    name,
    `${all.filter(({ solved }) => solved).length}/${all.length}`,
    all.filter(({ cut }) => cut).length,
    sum(all.map(({ tokens }) => tokens)),
  ];
  return table([
    ['thinking', 'solved', 'thoughts cut', 'tokens written'],
    row(
      'off',
      pairs.map(({ off }) => off),
    ),
    row(`capped at ${cap}`, within(cap)),
    row(`on, up to ${thinkingTokens}`, within(thinkingTokens)),
  ]);
}

const MEASUREMENTS = { rewrite, 'first-token': firstToken, thinking };

await script(async (argv, signal) => {
  const parsed = parse(argv, HELP, Object.fromEntries(VALUES.map((name) => [name, { type: 'string' }])), 3);
  if (!parsed) return 0;
  const { values: flags, positionals } = parsed;
  const unknown = positionals.find((name) => !Object.hasOwn(MEASUREMENTS, name));
  if (unknown) throw new UsageError(`There is no measurement "${unknown}". See --help.`);
  if (!flags.gguf || !flags.host !== !flags.model) throw new UsageError('Give --gguf, and --host only with --model.');
  const number = (name, fallback) => countFlag(name, flags[name], fallback);
  const options = {
    ...flags,
    gguf: resolve(flags.gguf),
    functions: FUNCTIONS.slice(0, number('functions', 2)),
    thinkingTokens: number('thinking-tokens', 1024),
    cap: number('cap', 256),
    signal,
  };
  try {
    for (const name of positionals.length ? positionals : ['rewrite', 'first-token']) {
      console.log(`${name}\n\n${await MEASUREMENTS[name](options)}`);
    }
  } finally {
    await shutDownModels();
  }
  return 0;
});
