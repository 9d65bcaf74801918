import { join } from 'node:path';
import { oneLine } from '../../../shared/text.ts';
import { Refusal } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import type { Run } from '../../base/run.ts';
import { discoverCheck } from '../checks/discover.ts';
import type { Files } from '../files.ts';
import { Documents } from '../web/documents.ts';
import { Job, settles } from './job.ts';
import { clip } from './output.ts';
import { Processes } from './processes.ts';
import { childEnvironment } from './shell.ts';

export interface Ran {
  command: string;
  exitCode: number | null;
  /** For the model: the verdict, the clipped output, a remedy. */
  text: string;
  /** Clipped, for the trace. */
  output: string;
  outcome: string;
  /** Equal for two runs that ended alike, timings and temporary paths aside. */
  signature: string;
  verdict?: 'passed' | 'failed' | 'void';
  readOnly: boolean;
}

export class Commands {
  readonly processes: Processes;
  readonly documents: Documents;
  private readonly jobs = new Set<Job>();

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {
    this.processes = new Processes(run, (command) => this.launch(command));
    this.documents = new Documents(run);
  }

  async findCheck(): Promise<string | undefined> {
    const { settings, root } = this.run;
    return settings.trusted ? (settings.check ?? discoverCheck(root)) : undefined;
  }

  async preapproved(command: string): Promise<boolean> {
    const { trusted, commands, allow } = this.run.settings;
    return trusted && (commands === 'auto' || allow.includes(command));
  }

  async execute(command: string, { cwd, budget }: { cwd?: string; budget: number }): Promise<Ran> {
    const { run } = this;
    const job = await this.launch(command, cwd);
    await settles(job.exited, run.settings.commandTimeout * 1000, run.signal);
    await job.end();
    run.signal.throwIfAborted();
    const { exitCode } = job;
    const output = clip(job.output.text(), budget);
    const outcome = exitCode === 0 ? 'passed' : 'failed';
    const verdict = command === (await this.findCheck()) ? outcome : undefined;
    run.emit({ type: 'command', command, exitCode });
    if (verdict) run.emit({ type: 'check', command, verdict, detail: outcome });
    const text = `${command} ${outcome}.\n${output}`;
    const signature = hash(text.replace(/\d+\.\d+/g, ''));
    return { command, exitCode, text, output, outcome, signature, verdict, readOnly: false };
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.jobs].map((job) => job.end()));
  }

  private async launch(command: string, cwd = '.'): Promise<Job> {
    const { run } = this;
    if (!run.settings.trusted) throw new Refusal('Not run: this workspace is not trusted.');
    if (!run.settings.allow.includes(command)) {
      await run.approve({ kind: 'command', title: `Run ${oneLine(command)}`, command, cwd, always: false });
    }
    await this.files.saved();
    const job = new Job(command, join(run.root, cwd), childEnvironment(run));
    this.jobs.add(job);
    return job;
  }
}
