import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../server/base/errors.ts';
import { parse } from '../../server/cli/args.ts';
import { writeFiles } from '../../server/eval/case.ts';
import { runProgram } from '../../server/eval/program.ts';
import { printedEvents, resultOf } from '../../server/eval/trial.ts';
import { plain } from '../../shared/text.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { script } from './script.ts';

const HELP = `Plays everyday requests to a real model, prints each transcript, and stores the replies for npm test to replay.

Usage: npx tsx test/live/record.ts --host URL --model NAME [SCENARIO...]

Commands that the model writes are run, with no sandbox. Read each transcript before you commit it:
what the run did becomes what the replay expects. The scenarios are ${Object.keys(SCENARIOS).join(', ')}.
`;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const FIXTURE = here('../fixtures/transcripts.json');

async function play(name, base, { host, model }, signal) {
  const [files, request, ...flags] = SCENARIOS[name];
  const root = join(base, 'project');
  writeFiles(root, files);
  const [stdout, stderr, data] = ['events.jsonl', 'errors.txt', 'data'].map((file) => join(base, file));
  const command = ['run', '--json', '--yes', '--host', host, '--model', model, ...flags, '--', request];
  const env = { ...process.env, XDG_CONFIG_HOME: join(base, 'config'), XDG_DATA_HOME: data };
  const argv = [process.execPath, here('../../dist/handrail.js'), ...command];
  await runProgram({ argv, cwd: root, env, seconds: 600, stdout, stderr, signal });

  const log = readdirSync(data, { recursive: true }).find((path) => /conversations.*\.jsonl$/.test(path));
  const all = printedEvents(join(data, log));
  const events = all.filter(({ purpose }) => purpose !== 'guess');
  const guesses = all.filter(({ purpose, role }) => purpose === 'guess' && role === 'assistant');
  const messages = events.filter(({ type }) => type === 'message');
  const { status, summary, changedFiles } = resultOf(events);
  const lines = messages.map(({ role, content }) => `--- ${role}\n${content}`);
  console.log(plain(`===== ${name}\n${lines.join('\n')}\n--- ${status}: ${summary}\n`));

  const ends = events.filter(({ type }) => type === 'request').map(({ end }) => end);
  const replies = messages
    .filter(({ role }) => role === 'assistant')
    .map(({ content, calls }, i) => ({ text: content, calls, ...(ends[i] === 'length' && { doneReason: 'length' }) }));
  const text = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : null);
  const { dialect } = events.find(({ type }) => type === 'model');
  const changed = Object.fromEntries(changedFiles.map((path) => [path, text(path)]));
  return { model, dialect, replies, lines: guesses.map(({ content }) => content), status, changed };
}

await script(async (argv, signal) => {
  const parsed = parse(argv, HELP, { host: { type: 'string' }, model: { type: 'string' } });
  if (!parsed) return 0;
  const { values, positionals } = parsed;
  const known = positionals.every((name) => Object.hasOwn(SCENARIOS, name));
  if (!values.host || !values.model || !known)
    throw new UsageError(`Name a server, a model and known scenarios.\n\n${HELP}`);
  const recorded = JSON.parse(readFileSync(FIXTURE, 'utf8'));
  for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
    const base = realpathSync(mkdtempSync(join(tmpdir(), 'handrail-record-')));
    recorded[name] = await play(name, base, values, signal).finally(() => rmSync(base, { recursive: true }));
    writeFileSync(FIXTURE, `${JSON.stringify(recorded, null, 2)}\n`);
  }
  return 0;
});
