import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Failure } from '../../server/base/errors.ts';
import { writeFiles } from '../../server/eval/case.ts';
import { runProgram } from '../../server/eval/program.ts';
import { printedEvents, resultOf } from '../../server/eval/trial.ts';
import { AGENTS } from './agents.ts';
import { Gateway } from './sandbox/gateway.ts';
import { INSIDE, Sandbox } from './sandbox/sandbox.ts';

/** On the sandbox's own loopback, where nothing else listens. */
const PORT = 18080;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The installed peers, and the Python that Aider's environment points at. */
function peerMounts(peers) {
  if (!peers) return {};
  const config = join(peers, 'aider/pyvenv.cfg');
  const python = existsSync(config) ? [dirname(/^home = (.*)$/m.exec(readFileSync(config, 'utf8'))[1])] : [];
  return Object.fromEntries([peers, ...python].map((folder) => [folder, folder]));
}

/** Runs agents on tasks under equal conditions: { host, model, window, seconds, peers, bwrap, settings, signal }. */
export class Arena {
  constructor(options) {
    this.options = options;
    // A copy, so that a build in the meantime cannot change what is being measured.
    this.tools = mkdtempSync(join(tmpdir(), 'handrail-peers-'));
    this.socket = join(this.tools, 'model.sock');
    this.gateway = new Gateway(options.host);
  }

  async open() {
    for (const name of ['bridge.mjs', 'one-shot.mjs']) cpSync(here(`sandbox/${name}`), join(this.tools, name));
    cpSync(here('../../dist'), join(this.tools, 'dist'), { recursive: true });
    writeFiles(this.tools, { 'package.json': '{"type":"module"}', 'node_modules/.keep': '' });
    this.sandbox = new Sandbox(this.options.bwrap, {
      [INSIDE.tools]: this.tools,
      [`${INSIDE.tools}/node_modules`]: realpathSync(here('../../node_modules')),
      ...peerMounts(this.options.peers),
      ...(this.options.released && { [this.options.released]: this.options.released }),
    });
    await this.gateway.listen(this.socket);
  }

  close() {
    this.gateway.close();
    rmSync(this.tools, { recursive: true, force: true });
  }

  /** Loads the model off the clock. pi cannot ask for a window, so for it the server's default must be ours. */
  async prepare(agent) {
    const { model, window, signal, speculate } = this.options;
    // The released commit's own engine has no speculation, so it is not lent this one's.
    await speculate?.(agent !== 'released');
    const messages = [{ role: 'user', content: 'hi' }];
    if (agent !== 'pi')
      return this.gateway.ask('/api/chat', { model, messages, options: { num_ctx: window, num_predict: 1 } }, signal);
    await this.gateway.ask('/v1/chat/completions', { model, messages, max_tokens: 1 }, signal);
    const { models } = JSON.parse(await this.gateway.ask('/api/ps'));
    const loaded = models.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
    if (loaded && loaded !== window) {
      throw new Failure(
        `pi would get a window of ${loaded}, not ${window}. Start Ollama with OLLAMA_CONTEXT_LENGTH=${window}, or give --window ${loaded}.`,
      );
    }
  }

  /** The server reads a cancelled prompt to its end. This waits for that, and leaves the agent's prefix cached. */
  async drain({ path, body }) {
    const options = { ...body.options, num_predict: 1 };
    await this.gateway.ask(path, { ...body, max_tokens: 1, options }, this.options.signal);
  }

  async run(agent, task, folder) {
    const { seconds, signal } = this.options;
    const setup = AGENTS[agent]({ ...this.options, task, url: `http://127.0.0.1:${PORT}`, tools: INSIDE.tools });
    const [project, home, stdout, stderr] = ['project', 'home', 'output.txt', 'errors.txt'].map((name) =>
      join(folder, name),
    );
    rmSync(folder, { recursive: true, force: true });
    writeFiles(project, task.files);
    await task.prepare?.(project);
    writeFiles(home, setup.home ?? {});

    this.gateway.requests = [];
    const bridged = ['node', `${INSIDE.tools}/bridge.mjs`, INSIDE.socket, String(PORT), ...setup.argv];
    const writable = { [INSIDE.home]: home, [INSIDE.socket]: this.socket };
    const argv = this.sandbox.command(bridged, project, { writable, env: { ...task.env, ...setup.env } });
    const { code, timedOut, ms } = await runProgram({
      argv,
      cwd: project,
      env: process.env,
      seconds,
      stdout,
      stderr,
      signal,
    });

    const { requests } = this.gateway;
    if (requests.length === 0 && !timedOut)
      throw new Failure(`${agent} never reached the model. See ${stdout} and ${stderr}.`);
    // Throws if the server has gone, so that the agent is not blamed for it.
    await (timedOut && requests[0] ? this.drain(requests[0]) : this.gateway.ask('/api/version'));
    const solved = await task.grade({ root: project, answer: '' }, this.sandbox.shell);
    const own = ['handrail', 'released'].includes(agent) ? resultOf(printedEvents(stdout))?.status : undefined;
    return { solved, status: timedOut ? 'timeout' : (own ?? `exit ${code}`), ms, requests: requests.length };
  }
}
