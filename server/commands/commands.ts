import type { Run } from '../base/run.ts';
import { childEnvironment } from '../base/shell.ts';
import { parseScript } from '../code/shell/parse.ts';
import type { Script } from '../code/shell/script.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import type { Files } from '../workspace/files.ts';
import { type Change, watchChanges } from './changes.ts';
import { Downloads } from './downloads.ts';
import { type Job, settles } from './job.ts';
import type { Launcher } from './launcher.ts';
import { approveCommand, isPreapproved } from './policy/gate.ts';
import { isReadOnly } from './policy/read-only.ts';
import { type Prepared, prepare } from './prepare.ts';
import { type Launched, Processes } from './processes.ts';
import { remedyFor } from './remedies.ts';
import { Documents } from './web/documents.ts';

/** A command that may start. */
export interface Cleared extends Prepared {
  script: Script;
  readOnly: boolean;
}

export interface Ending {
  exitCode: number | null;
  output: string;
  /** Why it was killed, if it was. */
  killed?: string;
}

/** Every process of one run starts here, behind the same rules. */
export class Commands {
  readonly processes: Processes;
  readonly documents: Documents;
  /** Awaited before a process that could change a file starts. */
  beforeChanges: (background: boolean) => Promise<void> = async () => {};
  private readonly downloads: Downloads;
  private readonly jobs = new Set<Job>();

  constructor(
    private readonly run: Run,
    private readonly files: Files,
    private readonly launcher: Launcher,
  ) {
    this.processes = new Processes(run, (command) => this.startInBackground(command));
    this.documents = new Documents(run);
    this.downloads = new Downloads(run);
  }

  preapproved(command: string): Promise<boolean> {
    return isPreapproved(this.run, command);
  }

  /** Repairs a command, unless it is `verbatim`, and has it approved. Throws a `Refusal` or a `Denial`. */
  async clear(given: { command: string; args?: string[]; cwd?: string }, verbatim?: string): Promise<Cleared> {
    const prepared = await prepare(this.run, given, verbatim);
    const script = await parseScript(prepared.command);
    const readOnly = isReadOnly(script);
    this.downloads.refuseRepeat(script);
    await this.approve(prepared);
    if (!readOnly) await this.beforeChanges(false);
    return { ...prepared, script, readOnly };
  }

  /** Runs a command to its end, or for `seconds`. `by` says whose work its changes are. */
  async complete(cleared: Cleared, by: 'command' | 'check', seconds: number): Promise<Ending & { changes: Change[] }> {
    const reportChanges = cleared.readOnly ? undefined : await watchChanges(this.run, by);
    const ending = await this.finish(this.start(cleared), seconds);
    const changes = (await reportChanges?.()) ?? [];
    this.run.signal.throwIfAborted();
    return { ...ending, changes };
  }

  /** What the model could do next. `clipped` says that it will not read all of the output. */
  async advice({ cwd, script }: Cleared, ending: Ending, clipped: boolean): Promise<string | undefined> {
    const { run } = this;
    if (ending.exitCode === 0) return this.downloads.note(script, cwd.absolute, clipped);
    if (ending.killed?.startsWith('timed out'))
      return 'It never ended. Look for an endless loop or a watch mode; start a server with the process tool.';
    if (!run.policy.commandRepair) return undefined;
    return remedyFor(ending.output, cwd.absolute, () => listFiles(run.root, run.signal));
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.jobs].map((job) => job.end()));
  }

  private async approve({ command, cwd }: Prepared): Promise<void> {
    await approveCommand(this.run, command, cwd);
    await this.files.saved();
  }

  private start({ command, cwd }: Prepared): Job {
    this.run.signal.throwIfAborted();
    const job = this.launcher.start(command, { cwd: cwd.absolute, env: childEnvironment(this.run) });
    this.jobs.add(job);
    return job;
  }

  private async startInBackground(command: string): Promise<Launched> {
    const prepared = await prepare(this.run, { command });
    await this.approve(prepared);
    await this.beforeChanges(true);
    const reportChanges = await watchChanges(this.run, 'command');
    return { job: this.start(prepared), reportChanges };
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
}
