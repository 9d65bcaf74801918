import { isDeepStrictEqual } from 'node:util';
import { listed, oneLine, paragraphs } from '../../../shared/text.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import type { Run } from '../../base/run.ts';
import { settles } from '../../project/commands/job.ts';
import { needsEdit } from '../no-change.ts';
import { fold } from '../tools/arguments.ts';
import type { ToolContext, ToolResult } from '../tools/tool.ts';
import { approveCall } from './approvals.ts';
import { fitToSchema, Misfit } from './arguments.ts';
import { Catalog, describeTool, type Entry } from './catalog.ts';
import { clipped, resultText } from './result.ts';
import { argumentsOf } from './schema.ts';
import type { Server } from './server.ts';

export interface Args {
  tool: string;
  args?: unknown;
  server?: string;
}

/** In characters: thirty names of the usual length. */
const INDEX = 720;
const CUED_TRIES = 3;
const LINE = 'MCP server/tool {"name": value}';

export function nameOf({ tool, server }: Pick<Args, 'tool' | 'server'>): string {
  return server && !tool.startsWith(`${server}/`) ? `${server}/${tool}` : tool;
}

/** Waits for servers to come up or list their tools again. Each of their requests has its own time limit. */
async function update(run: Run, servers: readonly Server[]): Promise<void> {
  await settles(Promise.all(servers.map((server) => server.update())), run.settings.commandTimeout * 1000, run.signal);
  run.signal.throwIfAborted();
}

function unavailable(run: Run, { config, problem = 'it is still starting' }: Server): Refusal {
  const text = `The MCP server "${oneLine(config.name, 60)}" is not available: ${problem}.`;
  run.emit({ type: 'notice', level: 'warning', text });
  return new Refusal(`${text} Nothing was done. Go on without it, or say that you need it.`);
}

/** Stands between one turn's model and the servers: tells it what there is, and checks and makes its calls. */
export class Bridge {
  /** The tools whose arguments the model has been shown. */
  private readonly described = new Set<string>();
  /** A tool has given a result. */
  private answered = false;
  private tries = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly readOnlyMode: boolean,
  ) {}

  briefing(run: Run, budget: number): string {
    const { entries } = this.catalog.pointedTo(run.brief);
    const how = run.policy.taught ? ` (to call one, reply with a line ${LINE}; leave out {} for help)` : '';
    return paragraphs(
      `MCP tools${how}:\n${this.catalog.index(run.brief.keywords, Math.min(INDEX, budget / 2))}`,
      ...entries.map((entry) => this.describe(entry, budget / 2 / entries.length)),
    );
  }

  cue(run: Run): string | undefined {
    const { entries, named } = this.catalog.pointedTo(run.brief);
    const [entry] = entries;
    if (!entry || run.denials.length > 0) return undefined;
    if (this.answered)
      return needsEdit(run) || run.policy.route === 'plan' ? undefined : 'Answer from that result, briefly.';
    // Like words alone are no reason to turn from files that fit the request too.
    if (this.tries >= CUED_TRIES || (!named && run.workingSet.files.size > 0)) return undefined;
    const needed = argumentsOf(entry.tool.inputSchema).filter(({ required }) => required);
    const form = needed.map(({ name }) => `${JSON.stringify(name)}: ...`).join(', ');
    return `First reply with only this line, filled in: MCP ${entry.fullName} {${form}}`;
  }

  async run(given: Args, context: ToolContext): Promise<ToolResult> {
    const { run, budget } = context;
    this.tries++;
    const name = nameOf(given);
    const entry = await this.resolve(run, name);
    if (!entry) return this.search(run, name, given.args === undefined, budget);

    const { inputSchema } = entry.tool;
    const fields = argumentsOf(inputSchema);
    const needsArguments = this.described.has(entry.fullName)
      ? fields.some(({ required }) => required)
      : fields.length > 0;
    if (given.args === undefined && needsArguments) {
      const text = `${this.describe(entry, budget)}\nNot called yet. ${this.howToCall(run, entry)}`;
      return { parts: [{ text }], outcome: 'showed what it takes' };
    }
    let args: Record<string, unknown>;
    try {
      args = fitToSchema(given.args ?? {}, inputSchema, run.policy.argumentRepair);
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      const problem = `Nothing was done: ${oneLine(error.message, 300)}.`;
      throw new Refusal(`${problem}\n${this.describe(entry, budget)}\n${this.howToCall(run, entry)}`);
    }
    if (typeof given.args === 'object' && !isDeepStrictEqual(args, given.args))
      run.guard('argument-repair', entry.fullName);
    return this.call(entry, args, context);
  }

  private describe(entry: Entry, budget: number): string {
    this.described.add(entry.fullName);
    return describeTool(entry, budget);
  }

  private howToCall(run: Run, { fullName }: Entry): string {
    return run.policy.dialect === 'native'
      ? 'Call mcp with these in args.'
      : `Reply with one line: MCP ${fullName} {"name": value}`;
  }

  /** A server may have added the tool without a word, or have been slow to start. */
  private async resolve(run: Run, name: string): Promise<Entry | undefined> {
    const { servers } = this.catalog;
    const known = this.catalog.find(name);
    const named = known ? [known.server] : servers.filter(({ config }) => fold(name).includes(fold(config.name)));
    if (known?.server.running && !known.server.outdated) return known;
    await update(run, named.length > 0 ? named : servers.filter(({ running }) => running));
    if (named[0] && !named.some(({ running }) => running)) throw unavailable(run, named[0]);
    return this.catalog.find(name);
  }

  private search(run: Run, query: string, asked: boolean, budget: number): ToolResult {
    if (this.readOnlyMode && new Catalog(this.catalog.servers, false).find(query)) {
      run.guard('read-only', oneLine(query));
      throw new Refusal(
        'This turn is read-only and that tool may change things, so it was not called. Answer in words.',
      );
    }
    const found = this.catalog.search(query, budget);
    if (asked && !query.includes('/')) return { parts: [{ text: found }], outcome: 'listed its tools' };
    throw new Refusal(
      `Nothing was done: "${oneLine(query, 80)}" is no MCP tool's full name. Use one of these:\n${found}`,
    );
  }

  private async call(entry: Entry, args: Record<string, unknown>, context: ToolContext): Promise<ToolResult> {
    const { run, files, commands, budget } = context;
    const { server, tool, fullName } = entry;
    const destructive = tool.annotations?.destructiveHint === true && !tool.annotations.readOnlyHint;
    // A question changes nothing unasked, so there `--yes` covers only what the server calls read-only.
    const needsAnswer = this.readOnlyMode || (!run.policy.writable && !tool.annotations?.readOnlyHint);
    await approveCall(run, { server: server.config, tool: tool.name, name: fullName, args, destructive, needsAnswer });
    // It may read and write the workspace, as a command may.
    await files.saved();
    await commands.beforeChanges(false);
    const reportChanges = await files.watchChanges('command');
    const before = this.catalog.entries.map((one) => one.fullName);
    const result = await server
      .call(tool, args, run.settings.commandTimeout * 1000, run.signal)
      .catch((error) => messageOf(error));
    const changes = await reportChanges();
    run.signal.throwIfAborted();

    const broke = typeof result === 'string';
    const failed = broke || result.isError === true;
    const said = broke ? `The MCP server "${oneLine(server.config.name, 60)}" failed: ${result}.` : resultText(result);
    const output = clipped(server.scrub(said, failed), failed ? budget / 2 : budget * 0.9) || '(no output)';
    if (broke) run.emit({ type: 'notice', level: 'warning', text: output });
    this.answered ||= !failed;
    run.emit({
      type: 'command',
      command: `mcp ${fullName}`,
      exitCode: failed ? 1 : 0,
      ...(failed ? { failure: oneLine(output) } : !tool.annotations?.readOnlyHint && { external: true }),
    });

    if (server.outdated) await update(run, [server]);
    const added = this.catalog.entries.map((one) => one.fullName).filter((name) => !before.includes(name));
    const text = paragraphs(
      `${fullName} ${failed ? 'failed' : 'gave'}:\n${output}`,
      broke && 'The call may not have been carried out. Go on without it, or say that you need it.',
      failed && !broke && !this.described.has(fullName) && this.describe(entry, budget / 2),
      changes.length > 0 && `It changed ${listed(changes.map(({ path }) => path))}.`,
      added.length > 0 && `New MCP tools: ${oneLine(listed(added), 400)}`,
    );
    return { parts: [{ text }], outcome: oneLine(output, 100), failed, output };
  }
}
