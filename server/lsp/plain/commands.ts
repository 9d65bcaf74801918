import type { Command } from 'vscode-languageserver';
import type { ApprovalAnswer } from '../../../shared/approval.ts';
import type { PromptParams } from '../../../shared/methods.ts';
import { Mode } from '../../../shared/settings.ts';
import { listed, oneLine } from '../../../shared/text.ts';
import { UsageError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { promptFrom, words } from './arguments.ts';
import type { Chat } from './chat.ts';
import type { Pages } from './pages.ts';
import type { Parts } from './parts.ts';
import type { TraceView } from './view.ts';

/** Runs its one argument, a `PromptParams`. A rich client intercepts it. */
export const FIX_COMMAND = 'handrail.fix';

const MAX_CONVERSATIONS = 10;

type Args = readonly unknown[];
/** What it gives is shown to the user. */
type Handler = (args: Args) => string | undefined | Promise<string | undefined>;

/** The workspace commands. */
export class Commands {
  /** What a command without an argument listed. Code actions offer these until the next command. */
  choices: Command[] = [];

  readonly table = new Map<string, Handler>([
    ['ask', (args) => this.send(this.prompt(args), true)],
    ['approve', (args) => this.decide('allow', args)],
    ['always', (args) => this.decide('always', args)],
    ['deny', (args) => this.decide('deny', args)],
    ['cancel', () => (this.parts.turns.cancelAll() ? undefined : 'Nothing is running.')],
    ['undo', (args) => this.undo(words(args))],
    ['redo', (args) => this.redo(words(args))],
    ['model', (args) => this.model(words(args))],
    ['pull', (args) => this.pull(words(args))],
    ['mode', (args) => this.mode(words(args))],
    ['consult', (args) => this.consult(args)],
    ['resume', (args) => this.resume(words(args))],
    ['conversation', () => this.openConversation()],
    ['new', () => this.startAfresh()],
    ['trace', () => (this.view.shown ? void this.view.moveTo() : 'There is no run to show.')],
    ['dismiss', () => (this.parts.service.busy ? 'A run is in progress.' : void this.view.clear())],
    [FIX_COMMAND, (args) => this.send(this.prompt(args))],
  ]);

  constructor(
    private readonly parts: Parts,
    private readonly view: TraceView,
    private readonly chat: Chat,
    private readonly pages: Pages,
  ) {}

  private prompt(args: Args): PromptParams {
    return promptFrom(args, { roots: this.parts.service.roots, openFiles: this.parts.documents.openFiles() });
  }

  /** With no text, the user writes it in a buffer first. */
  private async send(prompt: PromptParams, steers = false): Promise<undefined> {
    if (!prompt.text) await this.pages.compose((text) => this.send({ ...prompt, text }, steers));
    else if (!(steers && this.chat.steer(prompt))) await this.chat.send(prompt);
  }

  private async openConversation(): Promise<string | undefined> {
    const root = this.chat.root();
    const conversationId = this.chat.conversations.get(root);
    if (!conversationId) return 'There is no conversation to open. "resume" takes up an earlier one.';
    const file = await this.pages.read(
      (await this.parts.service.exportConversation({ root, conversationId })).markdown,
    );
    return file && `The conversation is in ${file}`;
  }

  private consult([model, ...rest]: Args): Promise<undefined> {
    if (typeof model !== 'string' || !model || rest.length === 0) {
      throw new UsageError('Name a model and the request, as in: consult "qwen3:14b" "why does this fail?".');
    }
    return this.send({ ...this.prompt(rest), model });
  }

  /** A code action passes `{id}`, so that a menu left open cannot answer a later question. */
  private decide(decision: ApprovalAnswer['decision'], args: Args): string | undefined {
    const { pending } = this.parts.approvals;
    const { id, option: picked } = isRecord(args[0]) ? args[0] : {};
    if (!pending) return 'Nothing is waiting for approval.';
    if (id !== undefined && id !== pending.approval.id) return 'That question is over; another one is waiting.';
    if (decision !== 'always') pending.answer({ decision, reason: words(args) || undefined });
    else {
      const wanted = picked ?? words(args);
      const option = pending.approval.options?.find((offered) => offered.id === wanted)?.id;
      if (wanted && !option) return `"${oneLine(String(wanted))}" is not on offer for this one.`;
      if (!option && !pending.approval.always) return 'This one can only be approved once.';
      pending.answer({ decision, option });
    }
    return { allow: 'Approved.', always: 'Approved, and not asked again.', deny: 'Denied.' }[decision];
  }

  private async undo(path: string): Promise<string> {
    const { service } = this.parts;
    const { runId, restored, summary } = await service.undo({ root: this.chat.root(), path: path || undefined });
    if (runId && !path) this.chat.undoable.delete(runId);
    if (restored.length > 0 && !service.busy) this.view.clear();
    return oneLine(summary, 1000);
  }

  private async redo(path: string): Promise<string> {
    const { runId, restored, summary } = await this.parts.service.redo({
      root: this.chat.root(),
      path: path || undefined,
    });
    if (runId && restored.length > 0) this.chat.undoable.add(runId);
    return oneLine(summary, 1000);
  }

  private async model(name: string): Promise<string> {
    if (name) {
      this.chat.model = name;
      return `The model is now ${oneLine(name)}.`;
    }
    const { models, current } = await this.parts.service.models({ root: this.chat.root() });
    if (models.length === 0) return 'No model is installed. The command "pull" downloads one that suits this machine.';
    const names = models.map((model) => model.name);
    this.offer(
      'model',
      models.map((model) => [`use ${model.name}${model.remote ? ' (remote)' : ''}`, model.name]),
    );
    return `The model is ${this.chat.model ?? current ?? 'not chosen'}. Pick one in the code actions: ${listed(names)}.`;
  }

  private async pull(model: string): Promise<string> {
    const { name } = await this.parts.turns.pull({ root: this.chat.root(), model: model || undefined });
    return this.model(name);
  }

  private mode(name: string): string {
    if (!name) {
      this.offer(
        'mode',
        Mode.options.map((mode) => [`switch to ${mode} mode`, mode]),
      );
      const current = this.chat.mode ?? this.parts.service.settings(this.chat.root()).mode;
      return `The mode is ${current}. Pick one in the code actions: ${listed(Mode.options)}.`;
    }
    const mode = Mode.safeParse(name.toLowerCase()).data;
    if (!mode) throw new UsageError(`Unknown mode "${oneLine(name)}". The modes are ${listed(Mode.options)}.`);
    this.chat.mode = mode;
    return `The mode is now ${mode}.`;
  }

  /** With no argument it takes the latest conversation, and offers the others. */
  private async resume(wanted: string): Promise<string> {
    const { service } = this.parts;
    const root = this.chat.root();
    const { conversations } = await service.conversations({ root });
    const found =
      conversations.find(({ id }) => id === wanted) ??
      conversations.find(({ title }) => title.toLowerCase().includes(wanted.toLowerCase()));
    if (!found)
      return wanted ? `No conversation matches "${oneLine(wanted)}".` : 'This folder has no conversation yet.';
    this.chat.conversations.set(root, found.id);
    const { events } = await service.conversation({ root, conversationId: found.id });
    if (!service.busy) this.view.replay(events.filter(({ runId }) => runId === events.at(-1)?.runId));
    const others = wanted ? [] : conversations.slice(1, MAX_CONVERSATIONS);
    this.offer(
      'resume',
      others.map(({ id, title }) => [`resume "${oneLine(title, 50)}"`, id]),
    );
    return `Resumed "${oneLine(found.title, 60)}".${others.length > 0 ? ' Older ones are in the code actions.' : ''}`;
  }

  private startAfresh(): string {
    this.chat.conversations.delete(this.chat.root());
    if (!this.parts.service.busy) this.view.clear();
    return 'The next request starts a new conversation.';
  }

  private offer(command: string, choices: [title: string, value: string][]): void {
    this.choices = choices.map(([title, value]) => ({
      title: `Handrail: ${oneLine(title)}`,
      command,
      arguments: [value],
    }));
  }
}
