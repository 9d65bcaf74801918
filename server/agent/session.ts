import type { Seen } from '../../shared/events.ts';
import { paragraphs } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import { estimateTokens } from '../base/tokens.ts';
import { account } from '../context/account.ts';
import { recap } from '../context/recap.ts';
import { Transcript } from '../context/transcript.ts';
import { Window } from '../context/window.ts';
import type { Action, Dialect, Reading } from '../dialects/dialect.ts';
import { nativeDialect } from '../dialects/native.ts';
import { textDialect } from '../dialects/text.ts';
import type { Reply } from '../models/model.ts';
import { infer, type Purpose } from './inference.ts';
import { Repeats } from './repeats.ts';
import { perform, type Step } from './steps.ts';
import type { Workbench } from './workbench.ts';

const WARMER = 0.25;
const WARMEST = 0.9;

/** One model's side of a turn: what it reads, and how its actions reach the tools. */
export class Session {
  readonly run: Run;
  readonly dialect: Dialect;
  readonly window: Window;
  readonly transcript: Transcript;
  readonly repeats: Repeats | undefined;
  /** Whether any action of the model's has been carried out. */
  acted = false;
  private readonly purpose: Purpose;
  private readonly offered: string[];
  private steps: Step[] = [];
  private head = (): string => '';
  private opening: readonly Seen[] = [];
  /** In a row from the same prompt. */
  private restarts = 0;
  private restartedFrom: string | undefined;
  private thinks: boolean;

  constructor(readonly bench: Workbench) {
    const { run, files, model, toolbox } = bench;
    const { policy } = run;
    this.run = run;
    this.purpose = policy.route === 'review' ? 'review' : 'step';
    this.thinks = run.settings.think && model.info.thinking;
    const tools = toolbox.offered(policy, run.workingSet);
    this.offered = tools.map(({ name }) => name);
    this.dialect =
      policy.dialect === 'native' ? nativeDialect(policy, tools, toolbox) : textDialect(run, files, toolbox);
    this.window = new Window(model.info.contextTokens, estimateTokens(JSON.stringify(this.dialect.tools)), policy);
    this.transcript = new Transcript(this.dialect.system, (message) =>
      run.emit({ type: 'message', purpose: this.purpose, ...message }),
    );
    if (run.policy.repeats) this.repeats = new Repeats(run.workingSet, (detail) => run.guard('repeat', detail));
  }

  /** Sets the first prompt. `head` gives the part of it that outlives compaction. */
  open(context: string, shown: readonly Seen[], head: () => string): void {
    this.head = head;
    this.opening = shown;
    this.see(shown);
    const exchange = this.transcript.add([{ role: 'user', content: paragraphs(context, head(), this.dialect.cue()) }]);
    this.repeats?.shown(shown, exchange);
  }

  /** Compacts if the prompt would not fit. False if it still does not. */
  async makeRoom(): Promise<boolean> {
    const { transcript, window } = this;
    const { run, files } = this.bench;
    if (transcript.tokens > window.limit && run.policy.compaction) {
      const before = transcript.tokens;
      const { text, shown } = await recap(run, files, this.head(), window.share);
      transcript.compact(text, window.compacted, window.limit);
      this.see(shown);
      this.run.guard('compaction', `about ${before} tokens to ${transcript.tokens}`);
      run.emit({ type: 'notice', level: 'info', text: 'The window was full, so older results were dropped from it.' });
    }
    return transcript.tokens <= window.limit;
  }

  /** Asks the model. Each setback raises the temperature, since the same prompt would give the same reply. */
  async ask(slips: number): Promise<Reply> {
    const { run } = this.bench;
    const { temperature } = run.settings;
    const setbacks = slips + (this.repeats?.stale ?? 0) + this.restarts * 2;
    const { messages } = this.transcript;
    const prompt = messages.map(({ content }) => content).join('\n');
    const reply = await infer(this.bench, {
      purpose: this.purpose,
      messages,
      tools: this.dialect.tools,
      maxTokens: this.window.replyTokens(this.transcript.tokens),
      temperature: Math.max(temperature, Math.min(temperature + setbacks * WARMER, WARMEST)),
      think: this.thinks,
      enough: (text) => this.dialect.enough(text, prompt),
    });
    if (reply.end === 'overthought') this.thinks = false;
    if (reply.end === 'overflow') this.window.overflowed(this.transcript.tokens);
    return reply;
  }

  /** Shows the user a reply. One without a `reading` was unusable: it is recorded, and taken off the screen. */
  publish({ text, thinking, calls }: Reply, reading: Reading | undefined): void {
    const { run } = this.bench;
    if (!reading)
      run.emit({ type: 'message', purpose: this.purpose, role: 'assistant', content: text, thinking, calls });
    else this.transcript.record(reading.message);
    if (reading?.fromText) this.run.guard('text-call', reading.actions.map(({ name }) => name).join(', '));
    if (this.purpose === 'step') run.emit({ type: 'reply', text: reading?.prose ?? '', ...(thinking && { thinking }) });
  }

  async perform(actions: readonly Action[], prose: string): Promise<Step[]> {
    const {
      offered,
      bench: { toolbox },
    } = this;
    const context = { ...this.bench, budget: Math.max(200, Math.floor(this.window.share / actions.length)) };
    for (const action of actions) {
      this.steps.push(await perform(this.run, action, { toolbox, offered, context, prose, amend: this.amend }));
    }
    this.acted ||= this.steps.some(({ state }) => state === 'ok' || state === 'failed');
    this.repeats?.endRound();
    return this.steps;
  }

  readonly amend = (step: Step): Step => this.repeats?.amend(step) ?? step;

  /** Sends the results. Only now has the model seen what they show, so only now does that count. */
  answer({ actions, message }: Reading, note: string): void {
    const { run } = this.bench;
    const steps = this.steps.splice(0);
    this.see(steps.flatMap(({ parts }) => parts.flatMap(({ shown }) => shown ?? [])));
    const results = steps.map(({ parts }) => paragraphs(...parts.map(({ text }) => text)));
    const ending = paragraphs(note, run.policy.workingSet && account(run.workingSet), this.dialect.cue());
    const exchange = this.transcript.add([message, ...this.dialect.answer(actions, results, ending)]);
    this.repeats?.sent(exchange);
  }

  /** Goes back to the first prompt, or starts from `prompt` instead. */
  restart(prompt?: string): void {
    this.restarts = prompt === this.restartedFrom ? this.restarts + 1 : 0;
    this.restartedFrom = prompt;
    this.steps = [];
    this.transcript.restart(prompt);
    this.repeats?.sent({ messages: [], tokens: 0, inWindow: false });
    this.see(this.opening);
  }

  private see(shown: readonly Seen[]): void {
    for (const seen of shown) {
      this.bench.run.emit({ type: 'seen', ...seen });
      if (seen.kind === 'file') this.bench.files.watch(seen.path);
    }
  }
}
