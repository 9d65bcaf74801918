import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../../base/errors.ts';
import type { Parts } from './parts.ts';

/** How long the editor has to tell us that it opened the message. */
const OPEN_MS = 3000;

/** Markdown files that stand in for a chat panel: a message to write, and a conversation to read. */
export class Pages {
  private made: string | undefined;
  private shown = 0;
  private draft: { file: string; send(text: string): Promise<unknown> } | undefined;

  constructor(private readonly parts: Parts) {
    parts.documents.on('close', (file) => void this.closed(file));
  }

  /** Opens a buffer for a request of any text. As with a commit message, saving and closing it sends it. */
  async compose(send: (text: string) => Promise<unknown>): Promise<void> {
    const { client, documents } = this.parts;
    const file = join(this.folder(), 'message.md');
    writeFileSync(file, '', { flag: 'a' });
    this.draft = { file, send };
    if (!(await this.show(file)))
      throw new UsageError('Give the request in quotes, as in: ask "fix the failing test".');
    client.show(
      'info',
      `Write your request. To send it, save and close${client.editor === 'helix' ? ' with :wbc' : ''}.`,
    );
    const opened = async (): Promise<boolean> => {
      for (const end = Date.now() + OPEN_MS; Date.now() < end; await sleep(50)) {
        if (documents.knows(file) || this.draft === undefined) return true;
      }
      return false;
    };
    if (await opened()) return;
    const remedy = client.editor === 'helix' ? ' Run: handrail setup helix --write' : '';
    throw new UsageError(`This cannot be sent, because Handrail is not a language server for Markdown.${remedy}`);
  }

  /** Opens `markdown` at its last section. Gives the file's path if the editor cannot be asked to open it. */
  async read(markdown: string): Promise<string | undefined> {
    // A new name each time, because Helix does not reload an open file.
    const file = join(this.folder(), `conversation-${++this.shown}.md`);
    writeFileSync(file, markdown);
    const line = markdown.split('\n').findLastIndex((text) => /^## \d{4}-/.test(text));
    return (await this.show(file, Math.max(0, line))) ? undefined : file;
  }

  dispose(): void {
    this.draft = undefined;
    if (this.made) rmSync(this.made, { recursive: true, force: true });
  }

  private folder(): string {
    this.made ??= realpathSync.native(mkdtempSync(join(tmpdir(), 'handrail-')));
    return this.made;
  }

  private async show(file: string, line = 0): Promise<boolean> {
    const start = { line, character: 0 };
    const params = { uri: pathToFileURL(file).href, takeFocus: true, selection: { start, end: start } };
    // Helix opens documents without saying that it can, so every client is asked.
    const answer = await this.parts.client.connection.window.showDocument(params).catch(() => undefined);
    return answer?.success === true;
  }

  private async closed(file: string): Promise<void> {
    const { draft } = this;
    if (draft?.file !== file) return;
    this.draft = undefined;
    let text = '';
    try {
      text = readFileSync(file, 'utf8').trim();
      writeFileSync(file, '');
      if (text) await draft.send(text);
      else this.parts.client.show('info', 'The message was empty or not saved, so nothing was sent.');
    } catch (error) {
      this.parts.client.show('error', messageOf(error));
      // It is there again when the user next asks.
      if (text) writeFileSync(file, text, { flag: 'a' });
    }
  }
}
