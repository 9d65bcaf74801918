import {
  type CodeAction,
  type CodeActionParams,
  CodeActionTriggerKind,
  type Command,
  type ExecuteCommandParams,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { oneLine } from '../../../shared/text.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { responseError } from '../requests.ts';
import { Chat } from './chat.ts';
import { Commands, FIX_COMMAND } from './commands.ts';
import { Pages } from './pages.ts';
import type { Parts } from './parts.ts';
import { commentActions, fixActions } from './prompt-actions.ts';
import { TraceView } from './view.ts';

type Row = [offered: unknown, title: string, command: string, option?: string];

/** A label, as it reads after "Handrail:". */
const choice = (label: string): string => oneLine(label, 100).replace(/^./, (first) => first.toLowerCase());

/** The whole agent in standard LSP messages. A client that renders the trace itself gets only the prompt actions. */
export class PlainSurface {
  private readonly rich: boolean;
  private readonly view: TraceView;
  private readonly chat: Chat;
  private readonly pages: Pages;
  private readonly commands: Commands;

  constructor(private readonly parts: Parts) {
    const { client, documents, turns } = parts;
    this.rich = client.features.trace === true;
    this.view = new TraceView(client, documents);
    this.chat = new Chat(parts, this.view);
    this.pages = new Pages(parts);
    this.commands = new Commands(parts, this.view, this.chat, this.pages);
    client.connection.onCodeAction((params) => this.codeActions(params));
    client.connection.onExecuteCommand((params) => this.execute(params));
    client.connection.onHover((params) => this.view.hover(params));
    if (this.rich) return;
    turns.onEvent = (event) => {
      this.chat.apply(event);
      this.view.apply(event);
    };
  }

  capabilities(): ServerCapabilities {
    return {
      codeActionProvider: true,
      hoverProvider: !this.rich,
      executeCommandProvider: { commands: this.rich ? [FIX_COMMAND] : [...this.commands.table.keys()] },
    };
  }

  dispose(): void {
    this.pages.dispose();
  }

  /** Answers at once and works in the background, because Helix gives up on a request after 20 seconds. */
  private execute({ command, arguments: args }: ExecuteCommandParams): null {
    const { client } = this.parts;
    const handler = this.commands.table.get(command);
    if (!handler) throw responseError(new UsageError(`Unknown command "${oneLine(String(command))}".`));
    this.commands.choices = [];
    void (async () => {
      try {
        const message = await handler([args ?? []].flat());
        if (message) client.show('info', message);
      } catch (error) {
        client.show('error', messageOf(error));
      }
    })();
    return null;
  }

  private codeActions(params: CodeActionParams): CodeAction[] {
    const { documents, approvals } = this.parts;
    const here = this.view.visit(params.textDocument.uri, params.range.start.line);
    const asked = params.context.triggerKind !== CodeActionTriggerKind.Automatic;
    const actions: CodeAction[] = this.rich
      ? []
      : this.controls().map((command) => ({ title: command.title, command }));
    // Editors put quick fixes first, where Enter is meant to find the harmless action.
    if (here && (this.rich || !approvals.pending)) {
      const target = {
        path: here.file,
        root: this.chat.root(here.file),
        text: documents.buffer(here.file)?.text ?? '',
      };
      const comments = commentActions(params, target, this.rich ? FIX_COMMAND : 'ask', asked && !this.rich);
      const prompts = [...comments, ...fixActions(params, target)];
      actions.splice(this.parts.service.busy ? actions.length : this.commands.choices.length, 0, ...prompts);
    }
    const { only } = params.context;
    return only?.length ? actions.filter(({ kind }) => only.some((wanted) => kind === wanted)) : actions;
  }

  /** Enter picks the first, so it is never one that approves, stops or undoes. */
  private controls(): Command[] {
    const { service, approvals } = this.parts;
    const approval = approvals.pending?.approval;
    const what = approval && oneLine(approval.title, 60);
    const rows: Row[] = [
      [this.view.shown || service.busy || this.chat.undoable.size > 0, 'show the trace here', 'trace'],
      [approval, `approve: ${what}`, 'approve'],
      [approval?.always, approval?.alwaysLabel ? choice(approval.alwaysLabel) : `always allow: ${what}`, 'always'],
      ...(approval?.options ?? []).map(({ id, label }): Row => [true, choice(label), 'always', id]),
      [approval, `deny: ${what}`, 'deny'],
      [service.busy, 'stop (cancel the run)', 'cancel'],
      [!service.busy && (this.view.shown || this.commands.choices.length > 0), 'dismiss', 'dismiss'],
      [!service.busy && this.view.shown, 'open the conversation', 'conversation'],
      [!service.busy && this.chat.undoable.size > 0, 'undo the last run', 'undo'],
    ];
    const controls = rows
      .filter(([offered]) => offered)
      .map(([, title, command, option]) => ({
        title: `Handrail: ${title}`,
        command,
        arguments: approval ? [{ id: approval.id, option }] : [],
      }));
    return [...this.commands.choices, ...controls];
  }
}
