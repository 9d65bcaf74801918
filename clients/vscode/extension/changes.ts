import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commands, Range, Uri, window } from 'vscode';
import type { UndoParams } from '../../../shared/undo.ts';
import type { Conversation } from './conversation.ts';
import type { Diffs } from './diffs.ts';
import type { Server } from './server.ts';
import type { Sidebar } from './sidebar.ts';

/** Opens, compares and undoes the files that a run touched. */
export class Changes {
  constructor(
    private readonly server: Server,
    private readonly sidebar: Sidebar,
    private readonly conversation: Conversation,
    private readonly diffs: Diffs,
  ) {}

  async open(path: string, line?: number): Promise<void> {
    const selection = line ? new Range(line - 1, 0, line - 1, 0) : undefined;
    await commands.executeCommand('vscode.open', Uri.file(join(this.conversation.root, path)), { selection });
  }

  async compare(runId: string, path: string): Promise<void> {
    const { root } = this.conversation;
    const { text } = await this.server.request('handrail/original', { root, runId, path });
    const file = join(root, path);
    const now = existsSync(file) ? Uri.file(file) : this.diffs.snapshot(path, 'deleted', '');
    await this.diffs.show(this.diffs.snapshot(path, runId, text ?? ''), now, 'before the run ↔ now');
  }

  /** With no `runId`, the latest run or undo, which may not be on show. */
  async revert(action: 'undo' | 'redo', params: Pick<UndoParams, 'runId' | 'path' | 'force'> = {}): Promise<void> {
    const result = await this.server.request(`handrail/${action}`, { root: this.conversation.root, ...params });
    const { runId = params.runId, restored, summary } = result;
    const conflicts = result.conflicts.map(({ path }) => path);
    if (runId) this.sidebar.post({ type: 'undone', runId, redo: action === 'redo', restored, conflicts, summary });
    // A notification would turn "[text](target)" in a file's name into a link.
    if (!params.runId) void window.showInformationMessage(summary.replaceAll('](', '] ('));
  }
}
