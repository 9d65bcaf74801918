import { randomUUID } from 'node:crypto';
import { type Memento, window, workspace } from 'vscode';
import { ErrorCodes, ResponseError } from 'vscode-languageclient/node';
import type { Event } from '../../../shared/events.ts';
import { currentEditor } from './attachments.ts';
import type { Server } from './server.ts';
import type { Sidebar } from './sidebar.ts';

export interface Address {
  root: string;
  conversationId: string;
}

const KEY = 'conversation';
const PAGE = 30;

function currentFolder(): string {
  const editor = currentEditor();
  const folder = editor ? workspace.getWorkspaceFolder(editor.document.uri) : workspace.workspaceFolders?.[0];
  if (!folder) throw new Error('Open a folder to use Handrail.');
  return folder.uri.fsPath;
}

/** Which conversation is on show. Its content is the server's, so it survives a crash and a reload. */
export class Conversation {
  /** The run in progress, in whichever conversation. */
  running: { runId: string; conversationId: string } | undefined;

  constructor(
    private readonly server: Server,
    private readonly sidebar: Sidebar,
    private readonly memory: Memento,
  ) {}

  setRunning(running: Conversation['running']): void {
    this.running = running;
    this.sidebar.update({ running: running?.conversationId ?? null });
  }

  /** Absent until the first prompt. */
  get address(): Address | undefined {
    const address = this.memory.get<Address>(KEY);
    return workspace.workspaceFolders?.some(({ uri }) => uri.fsPath === address?.root) ? address : undefined;
  }

  /** A conversation stays with the folder it began in. A new one takes the current file's. */
  get root(): string {
    return this.address?.root ?? currentFolder();
  }

  /** Leaves the conversation if the current file is in another workspace folder. */
  async followEditor(): Promise<void> {
    if (this.root !== currentFolder()) await this.open();
  }

  begin(): Address {
    const address = this.address ?? { root: this.root, conversationId: randomUUID() };
    void this.memory.update(KEY, address);
    return address;
  }

  /** With no id, a new one. */
  async open(conversationId?: string): Promise<void> {
    await this.memory.update(KEY, conversationId && { root: this.root, conversationId });
    this.sidebar.update({ listing: false, error: null });
    await this.load();
  }

  async load(): Promise<void> {
    const { address } = this;
    await this.list();
    const events = address ? await this.events(address) : [];
    if (address?.conversationId !== this.address?.conversationId) return;
    this.sidebar.post({ type: 'load', events, running: this.running?.runId });
  }

  /** Lists as many as are on show, and `older` more. */
  async list(older = 0): Promise<void> {
    const limit = Math.max(PAGE, this.sidebar.panel.conversations.length) + older;
    const { conversations, more = false } = await this.server.request('handrail/conversations', {
      root: this.root,
      limit,
    });
    this.sidebar.update({ conversations, more });
  }

  listOlder(): Promise<void> {
    return this.list(PAGE);
  }

  async export(conversationId: string): Promise<void> {
    const { markdown } = await this.server.request('handrail/exportConversation', { root: this.root, conversationId });
    await window.showTextDocument(await workspace.openTextDocument({ language: 'markdown', content: markdown }));
  }

  async delete(conversationId: string): Promise<void> {
    const detail = this.sidebar.panel.conversations.find(({ id }) => id === conversationId)?.title;
    if (!(await window.showWarningMessage('Delete this conversation?', { modal: true, detail }, 'Delete'))) return;
    await this.server.request('handrail/deleteConversation', { root: this.root, conversationId });
    await (conversationId === this.address?.conversationId ? this.open() : this.list());
  }

  private async events(address: Address): Promise<Event[]> {
    try {
      return (await this.server.request('handrail/conversation', address)).events;
    } catch (error) {
      // It is not stored if its first prompt was refused, or if it was deleted elsewhere.
      if (error instanceof ResponseError && error.code === ErrorCodes.InvalidParams) return [];
      throw error;
    }
  }
}
