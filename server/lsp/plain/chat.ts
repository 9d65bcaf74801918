import type { Event } from '../../../shared/events.ts';
import type { PromptParams } from '../../../shared/methods.ts';
import type { Mode } from '../../../shared/settings.ts';
import { newId } from '../../base/hash.ts';
import { realPath, rootOf } from '../paths.ts';
import { resultLine } from '../wording.ts';
import type { Parts } from './parts.ts';
import type { TraceView } from './view.ts';

/** What a rich client's chat panel keeps, kept here for an editor that has none. */
export class Chat {
  model: string | undefined;
  mode: Mode | undefined;
  /** The current conversation of each workspace folder. */
  readonly conversations = new Map<string, string>();
  /** Runs since the server started whose changes can still be undone. */
  readonly undoable = new Set<string>();

  constructor(
    private readonly parts: Parts,
    private readonly view: TraceView,
  ) {}

  /** The workspace folder of `file`, or of the file that the user is in. */
  root(file = this.view.cursor?.file): string {
    const { service } = this.parts;
    return service.root(file === undefined ? undefined : rootOf(service.roots, file));
  }

  apply(event: Event): void {
    if (event.type === 'change') this.undoable.add(event.runId);
  }

  /** Adds to the running turn, if there is one that takes it. */
  steer(prompt: PromptParams): boolean {
    const { text, attachments } = prompt;
    const root = this.rootFor(prompt);
    const conversationId = prompt.conversationId ?? this.conversations.get(root);
    const accepted =
      conversationId !== undefined && this.parts.service.steer({ text, attachments, root, conversationId });
    if (accepted) this.parts.client.show('info', 'Added to the running request.');
    return accepted;
  }

  /** Runs a turn of the folder's conversation, after any that is running. */
  async send(prompt: PromptParams): Promise<void> {
    const { client, service, documents, turns } = this.parts;
    const current = this.view.cursor?.file;
    const attachments =
      prompt.attachments ?? (current && documents.uri(current) ? [{ kind: 'file' as const, path: current }] : []);
    const file = attachments[0] && realPath(attachments[0].path);
    const root = this.rootFor(prompt);
    const conversationId = prompt.conversationId ?? this.conversations.get(root) ?? newId();
    this.conversations.set(root, conversationId);

    const line = attachments[0]?.endLine ?? attachments[0]?.startLine;
    if (service.busy) client.show('info', 'Queued behind the running request.');
    else {
      this.view.clear();
      this.view.moveTo(file && line ? { file, line: line - 1 } : undefined);
    }
    const result = await turns.run({
      model: this.model,
      mode: this.mode,
      ...prompt,
      attachments,
      root,
      conversationId,
    });
    const good = ['answered', 'done', 'cancelled'].includes(result.status);
    client.show(good ? 'info' : result.status === 'failed' ? 'error' : 'warning', resultLine(result));
  }

  private rootFor({ root, attachments }: PromptParams): string {
    return root === undefined
      ? this.root(attachments?.[0] && realPath(attachments[0].path))
      : this.parts.service.root(root);
  }
}
