import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../server/base/errors.ts';
import { parse } from '../../server/cli/args.ts';
import { countFlag } from '../../server/cli/eval-live.ts';
import { PASSED, repairCase } from '../../server/eval/case.ts';
import { printedEvents, runTrial } from '../../server/eval/trial.ts';
import { duration, oneLine } from '../../shared/text.ts';
import { CALC } from '../support/calc.ts';
import { script } from './script.ts';

const HELP = `Has a real model fix a calculator, and grades each run by the original test.

Usage: npm run test:live -- --host URL --model NAME [--runs 5] [--time-limit 600]

HANDRAIL_HOST and HANDRAIL_MODEL may stand in for the flags. It passes when at least 3 in 5
runs end "done" and no run ends "done" with a failing test. The projects are kept.
`;

const { 'calc.js': source, ...tests } = CALC;
const task = {
  ...repairCase({
    id: 'calc',
    request: 'Fix the failing test in calc.js',
    check: 'npm test',
    sources: { 'calc.js': source },
    tests: { ...tests, 'calc.test.js': `${tests['calc.test.js']}test('${PASSED}', () => {});\n` },
  }),
  files: CALC,
};

function trace(event) {
  if (event.type === 'request')
    return `model: read ${event.promptTokens}, wrote ${event.outputTokens} tokens in ${duration(event.totalMs)}`;
  if (event.type === 'step' && event.state !== 'running') return `${event.verb} ${event.target}: ${event.outcome}`;
  if (event.type === 'guard') return `guard ${event.name}: ${event.detail}`;
  if (event.type === 'result') return event.summary;
}

await script(async (argv, signal) => {
  const text = { type: 'string' } as const;
  const flags = parse(argv, HELP, { host: text, model: text, runs: text, 'time-limit': text }, 0)?.values;
  if (!flags) return 0;
  const { host = process.env.HANDRAIL_HOST, model = process.env.HANDRAIL_MODEL } = flags;
  if (!host || !model) throw new UsageError(`Name a model server and a model.\n\n${HELP}`);
  const runs = countFlag('runs', flags.runs, 5);
  const bin = fileURLToPath(new URL('../../dist/handrail.js', import.meta.url));
  const setup = {
    bin,
    settings: { host, model },
    seconds: countFlag('time-limit', flags['time-limit'], 600),
    anyCommand: false,
    signal,
  };

  const base = mkdtempSync(join(tmpdir(), 'handrail-live-'));
  const outcomes = [];
  for (let run = 1; run <= runs; run++) {
    const folder = join(base, `run-${run}`);
    console.log(`Run ${run} of ${runs}, in ${folder}`);
    const outcome = await runTrial(task, folder, setup);
    for (const line of printedEvents(join(folder, 'events.jsonl')).map(trace))
      if (line) console.log(`  ${oneLine(line)}`);
    console.log(`  ${outcome.status}; the test ${outcome.solved ? 'passes' : 'fails'}; ${duration(outcome.ms)}`);
    outcomes.push(outcome);
  }
  const done = outcomes.filter((outcome) => outcome.status === 'done');
  const falselyDone = done.filter((outcome) => !outcome.solved).length;
  console.log(`${model}: ${done.length} of ${runs} runs ended done, ${falselyDone} of them with a failing test.`);
  return done.length * 5 >= runs * 3 && falselyDone === 0 ? 0 : 1;
});
