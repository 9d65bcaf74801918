import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Failure, UsageError } from '../../server/base/errors.ts';
import { parse } from '../../server/cli/args.ts';
import { countFlag } from '../../server/cli/eval-live.ts';
import { summaryTable } from '../../server/eval/summary.ts';
import { experiments } from './experiments.ts';
import { script } from './script.ts';
import { prefixCache, warmUp } from './timings.ts';

const WINDOW = 8192;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PARTS = ['peers', ...Object.keys(experiments({})), 'cache', 'warm-up'];

const HELP = `Measures Handrail with a real model, and writes a table for each part. Run it again to resume.

Usage: npm run bench:live -- [PART...] --host URL --model NAME --out DIR

  PART                 ${PARTS.join(', ')} (all)
  --host URL           an Ollama server with OLLAMA_CONTEXT_LENGTH=${WINDOW}, and nothing else to do
  --humanevalfix FILE  the tasks for peers, dialects, temperature, repairs and thinking
  --peers DIR          where test/live/install-peers.sh put pi and Aider
  --tasks N            tuning tasks for each variant (5)
  --typing SECONDS     between the warm-up and the prompt (10)
  --yes                let the model run commands in login-app

Only the part peers has a sandbox. The others run code that the model wrote, on this machine.
`;

const VALUES = ['host', 'model', 'out', 'humanevalfix', 'peers', 'tasks', 'typing'];
const OPTIONS = { ...Object.fromEntries(VALUES.map((name) => [name, { type: 'string' }])), yes: { type: 'boolean' } };

async function output(args, { out, signal }) {
  signal.throwIfAborted();
  // An empty settings folder, so that the figures are those of the defaults.
  const env = { ...process.env, XDG_CONFIG_HOME: join(out, 'config') };
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => child.kill('SIGINT');
  signal.addEventListener('abort', stop);
  const [printed, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  signal.removeEventListener('abort', stop);
  if (code !== 0) throw new Failure('The measurement stopped. Run the same command to resume.');
  return printed;
}

async function comparison(options) {
  const { host, model, humanevalfix, peers } = options;
  const out = join(options.out, 'peers');
  const flags = { host, model, humanevalfix, peers, out, window: WINDOW, 'time-limit': 90, block: 30 };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  await output(['--import', 'tsx', here('peers.ts'), ...args], options);
  return readFileSync(join(out, 'table.md'), 'utf8');
}

/** All experiments share one folder, so the tries with default settings are made once. */
async function experiment(name, options) {
  const { bin, host, model, out } = options;
  const common = ['--host', host, '--model', model, '--set', `contextTokens=${WINDOW}`, '--out', join(out, 'tries')];
  const rows = [];
  for (const args of experiments(options)[name]) {
    const { totals, cases } = JSON.parse(await output([bin, 'eval', 'live', '--json', ...common, ...args], options));
    rows.push(...(totals.length === 1 && !args.includes('--humanevalfix') ? cases : totals));
  }
  return summaryTable(rows);
}

const OWN = { peers: comparison, cache: prefixCache, 'warm-up': warmUp };

function neededBy(part) {
  if (part === 'peers') return ['humanevalfix', 'peers'];
  return experiments({})[part]?.flat().includes('--humanevalfix') ? ['humanevalfix'] : [];
}

await script(async (argv, signal) => {
  const parsed = parse(argv, HELP, OPTIONS);
  if (!parsed) return 0;
  const { values: flags, positionals } = parsed;
  const parts = positionals.length > 0 ? positionals : PARTS;
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown !== undefined) throw new UsageError(`There is no part "${unknown}". See --help.`);
  const missing = ['host', 'model', 'out', ...parts.flatMap(neededBy)].find((name) => !flags[name]);
  if (missing) throw new UsageError(`--${missing} is required. See --help.`);
  if (!/^https?:\/\//.test(flags.host)) throw new UsageError(`--host takes a URL with http://, not "${flags.host}".`);

  const options = {
    ...flags,
    out: resolve(flags.out),
    tasks: countFlag('tasks', flags.tasks, 5),
    typing: countFlag('typing', flags.typing, 10),
    bin: here('../../dist/handrail.js'),
    window: WINDOW,
    signal,
  };
  mkdirSync(options.out, { recursive: true });
  for (const part of parts) {
    console.error(`Measuring: ${part}`);
    const figures = await (OWN[part]?.(options) ?? experiment(part, options));
    writeFileSync(join(options.out, `${part}.md`), figures);
    console.log(`${part}\n\n${figures}`);
  }
  return 0;
});
