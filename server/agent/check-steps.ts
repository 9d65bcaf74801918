import { paragraphs } from '../../shared/text.ts';
import type { Session } from './session.ts';
import { type Step, traced } from './steps.ts';

/** The check, before any change. */
export interface Baseline {
  command: string;
  text: string;
  signature: string;
  ms: number;
}

/** Runs the project's check for the model, so that it spends no round on that. */
export class CheckSteps {
  /** The user declined the check. It is not asked for again. */
  denied = false;
  before: Baseline | undefined;
  private latest = { signature: '', ms: 0 };

  constructor(private readonly session: Session) {}

  get failsOtherwise(): boolean {
    return this.latest.signature !== this.before?.signature;
  }

  /** What the model should read of it; empty if there is no check, or the user has declined it. */
  async run(why: string): Promise<string> {
    const command = this.denied ? undefined : await this.session.bench.checker.find();
    if (command === undefined) return '';
    const step = await this.execute(command, why);
    this.denied = step.state === 'denied';
    return this.denied ? `${command} was not run. ${textOf(step)}` : textOf(step);
  }

  /** The failure before any change, for the first prompt. It is not asked for where the answer must be no. */
  async baseline(): Promise<string | undefined> {
    const { run, bench } = this.session;
    const command = await bench.checker.find();
    if (command === undefined || !(run.attended || (await bench.commands.preapproved(command)))) return undefined;
    const step = await this.execute(command, 'to see where things stand');
    if (step.state === 'failed' || step.state === 'ok') this.before = { command, text: textOf(step), ...this.latest };
    return this.before?.text;
  }

  private execute(command: string, why: string): Promise<Step> {
    const { run, bench, window, amend } = this.session;
    const budget = Math.min(window.share / 2, run.policy.checkCharacters);
    return traced(
      run,
      { name: 'check', args: { command, why } },
      async () => {
        const { text, output, outcome, signature, verdict, ms } = await bench.checker.execute(command, { budget });
        this.latest = { signature, ms };
        const failed = verdict !== 'passed';
        return { parts: [{ text, facts: failed ? signature : undefined }], outcome, output, failed };
      },
      amend,
    );
  }
}

function textOf({ parts }: Step): string {
  return paragraphs(...parts.map(({ text }) => text));
}
