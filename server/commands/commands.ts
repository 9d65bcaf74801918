import { oneLine } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import { childEnvironment } from '../base/shell.ts';
import { Baseline } from '../checks/baseline.ts';
import { discoverCheck } from '../checks/discover.ts';
import { type Ending, type Finding, findingOf } from '../checks/evidence.ts';
import { excerptOf, type Facts, failureLine, notesOn, outcomeOf, signatureOf } from '../checks/report.ts';
import { standingOf } from '../checks/standing.ts';
import { parseScript } from '../code/shell/parse.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import type { Files } from '../workspace/files.ts';
import { watchChanges } from './changes.ts';
import { Downloads } from './downloads.ts';
import { Job, settles } from './job.ts';
import { clip } from './output.ts';
import { approveCommand, isPreapproved } from './policy/gate.ts';
import { isReadOnly } from './policy/read-only.ts';
import { type Prepared, prepare } from './prepare.ts';
import { type Launched, Processes } from './processes.ts';
import { remedyFor } from './remedies.ts';
import { Documents } from './web/documents.ts';

/** Characters of output that a trace shows. */
const TRACE_OUTPUT = 4000;
/** Room for the verdict and the advice around an output. */
const FRAME = 200;

export interface Ran {
  /** As it ran, after any repair. */
  command: string;
  exitCode: number | null;
  /** For the model: the verdict, the clipped output, a remedy. */
  text: string;
  /** Clipped, for the trace. */
  output: string;
  outcome: string;
  /** Equal for two runs that ended alike, timings and temporary paths aside. */
  signature: string;
  verdict?: Finding['verdict'];
  readOnly: boolean;
  /** Without the wait for approval. */
  ms: number;
}

interface Options {
  args?: string[];
  cwd?: string;
  /** Characters that the model may be given. */
  budget: number;
  /** A shorter time limit than the setting's. */
  seconds?: number;
}

/** Every process of one run starts here, behind the same rules. */
export class Commands {
  readonly processes: Processes;
  readonly documents: Documents;
  private readonly downloads: Downloads;
  private readonly baseline: Baseline;
  private readonly jobs = new Set<Job>();
  private check: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {
    this.processes = new Processes(run, (command) => this.startInBackground(command));
    this.documents = new Documents(run);
    this.downloads = new Downloads(run);
    this.baseline = new Baseline(run, files);
  }

  /** The project's check. Once found it stays, so that the run cannot swap it for an easier one. */
  async findCheck(): Promise<string | undefined> {
    const { settings } = this.run;
    if (settings.trusted) this.check ??= settings.check?.trim() ?? (await this.discover());
    return this.check;
  }

  preapproved(command: string): Promise<boolean> {
    return isPreapproved(this.run, command);
  }

  /** Runs a command to its end. Throws a `Refusal` or a `Denial` when it does not start. */
  async execute(line: string, options: Options): Promise<Ran> {
    const { run } = this;
    const check = await this.findCheck();
    const prepared = await prepare(run, { command: line, ...options }, check);
    const { command, cwd } = prepared;
    const script = await parseScript(command);
    const readOnly = isReadOnly(script);
    this.downloads.refuseRepeat(script);
    await this.clear(prepared, readOnly);
    const seconds = Math.min(options.seconds ?? Infinity, run.settings.commandTimeout);
    const started = Date.now();
    const facts = await this.observe(prepared, readOnly, seconds);

    const { exitCode, output, killed, finding } = facts;
    const budget = Math.max(FRAME, options.budget - FRAME);
    const excerpt = excerptOf(facts, run.root, cwd.absolute, budget);
    const outcome = outcomeOf(facts);
    const failure = exitCode === 0 ? undefined : (killed ?? failureLine(excerpt));
    run.emit({ type: 'command', command, exitCode, failure });
    if (finding) run.emit({ type: 'check', command, ...finding, detail: finding.detail || failure || 'exit code 0' });

    const advice =
      exitCode === 0
        ? this.downloads.note(script, cwd.absolute, output.length > budget)
        : await this.remedy(facts, prepared);
    return {
      command,
      exitCode,
      text: [`${oneLine(command, 60)} ${outcome}.`, excerpt, ...notesOn(facts, check), advice]
        .filter(Boolean)
        .join('\n'),
      output: clip(exitCode !== 0 && finding ? excerpt : output, TRACE_OUTPUT),
      outcome,
      signature: signatureOf(exitCode, `${outcome}\n${excerpt}`),
      verdict: finding?.verdict,
      readOnly,
      ms: Date.now() - started,
    };
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.jobs].map((job) => job.end()));
  }

  /** Where the user has allowed the check in other words, those words are the check. */
  private async discover(): Promise<string | undefined> {
    const { run } = this;
    const found = discoverCheck(run.root);
    if (found === undefined || run.settings.allow.includes(found)) return found;
    for (const entry of run.settings.allow) {
      const { role, pure } = await standingOf(run, entry, run.root, found);
      if (role === 'check' && pure) return entry.trim();
    }
    return found;
  }

  /** All that comes before a process starts. */
  private async clear({ command, cwd }: Prepared, readOnly: boolean): Promise<void> {
    await approveCommand(this.run, command, cwd);
    await this.files.saved();
    if (!readOnly) await this.baseline.take(await this.findCheck());
  }

  private start({ command, cwd }: Prepared): Job {
    this.run.signal.throwIfAborted();
    const job = new Job(command, cwd.absolute, childEnvironment(this.run));
    this.jobs.add(job);
    return job;
  }

  private async startInBackground(command: string): Promise<Launched> {
    const prepared = await prepare(this.run, { command });
    await this.clear(prepared, false);
    this.baseline.expectUnseenChanges();
    const reportChanges = await watchChanges(this.run, 'command');
    return { job: this.start(prepared), reportChanges };
  }

  /** Runs the command, and weighs what it did. */
  private async observe(prepared: Prepared, readOnly: boolean, seconds: number): Promise<Facts> {
    const { run } = this;
    const folder = prepared.cwd.absolute;
    const standing = await standingOf(run, prepared.command, folder, this.check);
    const reportChanges = readOnly ? undefined : await watchChanges(run, standing.pure ? 'check' : 'command');
    const ending = await this.finish(this.start(prepared), seconds);
    const changes = (await reportChanges?.()) ?? [];
    run.signal.throwIfAborted();

    let finding = findingOf(standing, ending, folder);
    const weakened = finding?.verdict === 'passed' && (await this.baseline.weakened());
    if (weakened) {
      run.emit({ type: 'guard', name: 'weakened-tests', detail: weakened });
      finding = {
        verdict: 'failed',
        detail: `this run weakened the tests: ${weakened}; restore that and fix the code`,
      };
    }
    return { ...ending, standing, finding, changes };
  }

  private async finish(job: Job, seconds: number): Promise<Ending> {
    const exited = await settles(job.exited, seconds * 1000, this.run.signal);
    await job.end();
    this.jobs.delete(job);
    // A program that exits 0 when it is told to stop has still not finished.
    const exitCode = exited ? job.exitCode : null;
    const killed = exited ? 'killed by a signal' : `timed out after ${seconds} s`;
    return { exitCode, output: job.output.text(), killed: exitCode === null ? killed : undefined };
  }

  private async remedy({ output, killed }: Ending, { cwd }: Prepared): Promise<string | undefined> {
    const { run } = this;
    if (killed?.startsWith('timed out'))
      return 'It never ended. Look for an endless loop or a watch mode; start a server with the process tool.';
    if (!run.enabled('command-repair')) return undefined;
    return remedyFor(output, cwd.absolute, () => listFiles(run.root, run.signal));
  }
}
