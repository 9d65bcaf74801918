import type { Memento } from 'vscode';
import type { PromptParams } from '../../../shared/methods.ts';
import type { FromPage } from '../messages.ts';
import { Approvals } from './approvals.ts';
import { describeAttachments, editorAttachments, mentionAttachments, mentionableFiles } from './attachments.ts';
import { Changes } from './changes.ts';
import { Conversation } from './conversation.ts';
import type { Diffs } from './diffs.ts';
import type { Journal } from './journal.ts';
import { Selectors } from './selectors.ts';
import type { Server } from './server.ts';
import type { Sidebar } from './sidebar.ts';
import { Turns } from './turns.ts';

/** Routes what the page, the commands and the server say to the part that deals with it. */
export class Controller {
  readonly approvals: Approvals;
  readonly conversation: Conversation;
  readonly changes: Changes;
  readonly selectors: Selectors;
  private readonly turns: Turns;
  /** Until the sidebar is first opened, the model server is not contacted. */
  private opened = false;

  constructor(
    private readonly server: Server,
    private readonly sidebar: Sidebar,
    private readonly journal: Journal,
    diffs: Diffs,
    memory: Memento,
  ) {
    this.approvals = new Approvals(sidebar, diffs);
    this.conversation = new Conversation(server, sidebar, memory);
    this.changes = new Changes(server, sidebar, this.conversation, diffs);
    this.selectors = new Selectors(server, sidebar, this.conversation, memory);
    this.turns = new Turns(server, sidebar, this.conversation, this.selectors, memory);
    sidebar.onMessage = (message) => this.attempt(() => this.handle(message));
    server.listen({
      event: (event) => {
        journal.record(event);
        this.turns.follow(event);
      },
      approve: (approval, token) => this.approvals.ask(approval, token),
      fix: (params) => this.attempt(() => this.fix(params)),
      started: () => this.attempt(() => this.reload()),
      stopped: () => {
        this.conversation.running = undefined;
        this.approvals.denyAll();
        journal.idle();
        sidebar.post({ type: 'interrupted' });
      },
    });
  }

  /** Whatever fails is shown in the sidebar. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown.message : String(thrown);
      this.journal.log.error(error);
      this.sidebar.update({ error });
    }
  }

  async reload(): Promise<void> {
    if (!this.opened) return;
    this.sidebar.update({ error: null });
    await Promise.all([this.conversation.load(), this.selectors.refresh(), this.showContext()]);
  }

  async settingsChanged(): Promise<void> {
    await this.server.sendSettings();
    this.sidebar.update({ error: null });
    if (this.opened) await this.selectors.refresh();
  }

  async showContext(): Promise<void> {
    if (!this.opened) return;
    const context = describeAttachments(editorAttachments(this.conversation.root));
    if (context !== this.sidebar.panel.context) this.sidebar.update({ context });
  }

  async stop(): Promise<void> {
    await this.server.request('handrail/cancel', {});
    this.approvals.denyAll();
  }

  private async fix({ text, ...params }: PromptParams): Promise<void> {
    await this.sidebar.reveal();
    await this.conversation.followEditor();
    await this.turns.prompt(text, () => params);
  }

  private async send(text: string, withContext: boolean, queue: boolean): Promise<void> {
    if (!queue && (await this.turns.steer(text))) return;
    await this.turns.prompt(text, (root) => ({
      attachments: [...mentionAttachments(root, text), ...(withContext ? editorAttachments(root) : [])],
    }));
  }

  private async handle(message: FromPage): Promise<unknown> {
    switch (message.type) {
      case 'ready':
        this.opened = true;
        this.turns.restoreDraft();
        return this.reload();
      case 'retry':
        return this.reload();
      case 'draft':
        return this.turns.keepDraft(message.text);
      case 'send':
        return this.send(message.text, message.withContext, message.queue);
      case 'runPlan':
        return Promise.all([
          this.turns.prompt('Carry out the plan.', () => ({ mode: 'agent' })),
          this.selectors.choose('mode', 'agent'),
        ]);
      case 'stop':
        return this.stop();
      case 'answer':
        return this.approvals.answer(message.answer, message.id);
      case 'showProposal':
        return this.approvals.showDiff();
      case 'showChange':
        return this.changes.compare(message.runId, message.path);
      case 'open':
        return this.changes.open(message.path, message.line);
      case 'undo':
        return this.changes.undo({ runId: message.runId, path: message.path });
      case 'showLog':
        return this.journal.show(message.recoveryDir);
      case 'choose':
        return this.selectors.choose(message.key, message.value);
      case 'consult':
        return message.on ? this.selectors.consult() : this.sidebar.update({ consult: null });
      case 'listFiles':
        return this.sidebar.post({ type: 'files', paths: await mentionableFiles(this.conversation.root) });
      case 'resume':
        return this.conversation.open(message.id);
      case 'export':
        return this.conversation.export(message.id);
      case 'delete':
        return this.conversation.delete(message.id);
    }
  }
}
