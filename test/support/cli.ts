import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { runOptions } from '../../server/cli/run-options.ts';
import { Service } from '../../server/service/service.ts';
import { EXIT_CODES } from '../../shared/events.ts';

export const BIN = fileURLToPath(new URL('../../dist/handrail.js', import.meta.url));

/** Starts the built command in `project`. `finished` gives { code, stdout, stderr }. */
export function start(project, args, { env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: project.root, env: { ...project.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const finished = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
  return { child, output, finished };
}

export const handrail = (project, args, options) => start(project, args, options).finished;

const YES = ['--yes', '--review', 'off'];
const argumentsOf = (server, text, flags) => ['--host', server.url, '--model', server.model, ...flags, '--', text];

const withEvents = (ended, events) => ({
  ...ended,
  events,
  result: events.at(-1),
  steps: events.filter((event) => event.type === 'step' && event.state !== 'running'),
  guards: events.filter((event) => event.type === 'guard').map((event) => event.name),
});

/** One `handrail run --json` by the built program. Adds `events`, `result`, the ended `steps`, and `guards`. */
export async function runBuilt(project, server, text, flags = YES, options = {}) {
  const ended = await handrail(project, ['run', '--json', ...argumentsOf(server, text, flags)], options);
  const lines = ended.stdout.split('\n').filter(Boolean);
  return withEvents(
    ended,
    lines.map((line) => JSON.parse(line)),
  );
}

/** The same turn in this process, which is far quicker. `ask` answers approvals. One at a time: it sets the environment. */
export async function run(project, server, text, flags = YES, { env = {}, ask } = {}) {
  const wanted = { ...project.env, ...env };
  for (const name of Object.keys({ ...process.env, ...wanted }))
    if (!name.startsWith('VITEST')) vi.stubEnv(name, wanted[name]);
  const { root, settings, intent, conversationId } = runOptions([
    '--cwd',
    project.root,
    ...argumentsOf(server, text, flags),
  ]);
  const service = new Service({ roots: [root], settings });
  const events = [];
  try {
    const onEvent = (event) => events.push(JSON.parse(JSON.stringify(event)));
    const { status } = await service.prompt({ text: text.trim(), intent, conversationId }, { onEvent, ask });
    return withEvents({ code: EXIT_CODES[status] }, events);
  } finally {
    await service.dispose();
  }
}
