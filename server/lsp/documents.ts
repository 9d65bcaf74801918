import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { TextDocuments } from 'vscode-languageserver';
import { TextDocument, type TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import { ClientRequests } from '../../shared/methods.ts';
import type { Buffer, Editor } from '../base/editor.ts';
import type { Client } from './client.ts';
import { realPath, rootOf } from './paths.ts';
import { textEdits } from './text-edits.ts';

const ECHO_TIMEOUT_MS = 2000;
const DISK_POLL_MS = 500;

interface OpenFile {
  document: TextDocument;
  /** Never repeats, unlike the client's version, which starts again when a file is reloaded. */
  version: number;
  saved: boolean;
  /** The text after an edit that the client accepted and has not yet reported. */
  expected?: string;
}

interface Events {
  /** A file was opened, changed, saved or closed. */
  update: [];
  /** The user is at work in this file. */
  touch: [file: string, changes: TextDocumentContentChangeEvent[]];
}

const comparable = (text: string): string => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

/** The client's open buffers. */
export class Documents extends EventEmitter<Events> implements Editor {
  readonly reloads: boolean;
  private readonly files = new Map<string, OpenFile>();
  private readonly paths = new Map<string, string>();
  private versions = 0;

  constructor(
    private readonly client: Client,
    private readonly roots: () => readonly string[],
  ) {
    super();
    this.reloads = client.features.reloads ?? client.editor === undefined;
    const documents = new TextDocuments<TextDocument>({
      create: (...parts) => this.track(TextDocument.create(...parts), []),
      update: (document, changes, version) => this.track(TextDocument.update(document, changes, version), changes),
    });
    documents.onDidSave(({ document }) => {
      const open = this.files.get(this.paths.get(document.uri) ?? '');
      if (open) open.saved = true;
      this.emit('update');
    });
    documents.onDidClose(({ document }) => {
      const file = this.paths.get(document.uri) ?? '';
      if (this.files.get(file)?.document === document) this.files.delete(file);
      this.paths.delete(document.uri);
      this.emit('update');
    });
    documents.listen(client.connection);
  }

  openFiles(): string[] {
    return [...this.files.keys()].filter((file) => this.open(file));
  }

  /** The URI by which the client knows an open file. */
  uri(file: string): string | undefined {
    return this.open(file)?.document.uri;
  }

  buffer(file: string): Buffer | undefined {
    const open = this.open(file);
    return open && { text: open.expected ?? open.document.getText(), version: open.version };
  }

  async applyEdit(file: string, version: number, text: string): Promise<boolean> {
    const edits = await textEdits(this.buffer(file)?.text ?? '', text);
    const open = this.open(file);
    if (open?.version !== version) return false;
    if (edits.length === 0) return true;
    const textDocument = { uri: open.document.uri, version: open.document.version };
    const answer = await this.client.connection.workspace
      .applyEdit({ label: 'Handrail', edit: { documentChanges: [{ textDocument, edits }] } })
      .catch(() => undefined);
    if (!answer?.applied) return false;
    // Editors report the change after they answer, and some delay it.
    const deadline = AbortSignal.timeout(ECHO_TIMEOUT_MS);
    while (this.open(file) === open && !deadline.aborted) await this.nextUpdate(deadline);
    if (this.open(file) === open) Object.assign(open, { expected: text, version: ++this.versions, saved: false });
    return true;
  }

  async save(file: string, signal: AbortSignal, onWait: () => void): Promise<void> {
    if ((await this.onDisk(file)) || (await this.askToSave(file, signal))) return;
    signal.throwIfAborted();
    onWait();
    // The disk is polled too, since not every client reports a save.
    while (!(await this.onDisk(file))) {
      await this.nextUpdate(AbortSignal.timeout(DISK_POLL_MS));
      signal.throwIfAborted();
    }
  }

  private open(file: string): OpenFile | undefined {
    return rootOf(this.roots(), file) === undefined ? undefined : this.files.get(file);
  }

  private track(document: TextDocument, changes: TextDocumentContentChangeEvent[]): TextDocument {
    const file = this.paths.get(document.uri) ?? realPath(document.uri);
    if (file === undefined) return document;
    this.paths.set(document.uri, file);
    this.files.set(file, { document, version: ++this.versions, saved: false });
    if (this.open(file)) this.emit('touch', file, changes);
    this.emit('update');
    return document;
  }

  private async nextUpdate(deadline: AbortSignal): Promise<void> {
    await once(this, 'update', { signal: deadline }).catch(() => {});
  }

  private async onDisk(file: string): Promise<boolean> {
    const disk = await readFile(file, 'utf8').catch(() => undefined);
    const buffer = this.buffer(file);
    if (!buffer || this.open(file)?.saved) return true;
    return disk !== undefined && comparable(disk) === comparable(buffer.text);
  }

  private async askToSave(file: string, signal: AbortSignal): Promise<boolean> {
    if (!this.client.features.save) return false;
    const answer = await this.client.ask('handrail/save', { uri: this.uri(file) }, signal).catch(() => undefined);
    return ClientRequests['handrail/save'].result.safeParse(answer).data?.saved === true;
  }
}
