import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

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

/** One `handrail run --json` against a scripted server. Adds `events`, `result`, the ended `steps`, and `guards`. */
export async function run(project, server, text, flags = ['--yes', '--review', 'off'], options = {}) {
  const args = ['run', '--json', '--host', server.url, '--model', server.model, ...flags, '--', text];
  const ended = await handrail(project, args, options);
  const events = ended.stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return {
    ...ended,
    events,
    result: events.at(-1),
    steps: events.filter((event) => event.type === 'step' && event.state !== 'running'),
    guards: events.filter((event) => event.type === 'guard').map((event) => event.name),
  };
}
