import { oneLine } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import type { Cleared, Commands } from '../commands/commands.ts';
import { clip } from '../commands/output.ts';
import type { Files } from '../workspace/files.ts';
import { Baseline } from './baseline.ts';
import { discoverCheck } from './discover.ts';
import { type Finding, findingOf } from './evidence.ts';
import { excerptOf, type Facts, failureLine, notesOn, outcomeOf, signatureOf } from './report.ts';
import { standingOf } from './standing.ts';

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

/** Finds the project's check, and weighs every command as evidence, since the model may run the tests itself. */
export class Checker {
  private readonly baseline: Baseline;
  private check: string | undefined;

  constructor(
    private readonly run: Run,
    files: Files,
    private readonly commands: Commands,
  ) {
    this.baseline = new Baseline(run, files);
    commands.beforeChanges = async (background) => {
      await this.baseline.take(await this.find());
      if (background) this.baseline.expectUnseenChanges();
    };
  }

  /** The project's check. Once found it stays, so that the run cannot swap it for an easier one. */
  async find(): Promise<string | undefined> {
    const { settings } = this.run;
    if (settings.trusted) this.check ??= settings.check?.trim() ?? (await this.discover());
    return this.check;
  }

  /** Runs a command to its end. Throws a `Refusal` or a `Denial` when it does not start. */
  async execute(line: string, options: Options): Promise<Ran> {
    const { run, commands } = this;
    const check = await this.find();
    const cleared = await commands.clear({ command: line, ...options }, check);
    const { command, cwd, readOnly } = cleared;
    const started = Date.now();
    const facts = await this.observe(cleared, Math.min(options.seconds ?? Infinity, run.settings.commandTimeout));

    const { exitCode, output, killed, finding } = facts;
    const budget = Math.max(FRAME, options.budget - FRAME);
    const excerpt = excerptOf(facts, run.root, cwd.absolute, budget);
    const outcome = outcomeOf(facts);
    const failure = exitCode === 0 ? undefined : (killed ?? failureLine(excerpt));
    run.emit({ type: 'command', command, exitCode, failure });
    if (finding) run.emit({ type: 'check', command, ...finding, detail: finding.detail || failure || 'exit code 0' });

    const advice = await commands.advice(cleared, facts, output.length > budget);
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

  /** Runs the command, and weighs what it did. */
  private async observe(cleared: Cleared, seconds: number): Promise<Facts> {
    const { run } = this;
    const folder = cleared.cwd.absolute;
    const standing = await standingOf(run, cleared.command, folder, this.check);
    const ending = await this.commands.complete(cleared, standing.pure ? 'check' : 'command', seconds);

    let finding = findingOf(standing, ending, folder);
    const weakened = finding?.verdict === 'passed' && (await this.baseline.weakened());
    if (weakened) {
      run.guard('weakened-tests', weakened);
      const detail = `this run weakened the tests: ${weakened}; restore that and fix the code`;
      finding = { verdict: 'failed', detail };
    }
    return { ...ending, standing, finding };
  }
}
