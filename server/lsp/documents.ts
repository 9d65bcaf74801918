import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { TextDocuments, type WorkspaceEdit } from 'vscode-languageserver';
import { TextDocument, type TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import { ClientRequests } from '../../shared/methods.ts';
import type { Buffer, Editor, EditorError } from '../base/editor.ts';
import { isRecord } from '../base/json.ts';
import type { Client } from './client.ts';
import { realPath, rootOf } from './paths.ts';
import { textEdits } from './text-edits.ts';

const ECHO_TIMEOUT_MS = 2000;
const DISK_POLL_MS = 500;
/** An edit that is on its way when a run stops may still land, and then undo has to know of it. */
const LATE_ANSWER_MS = 1000;
const DIAGNOSTICS_TIMEOUT_MS = 30_000;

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
  /** A file was closed, in the workspace or not. */
  close: [file: string];
  /** The user is at work in this file. */
  touch: [file: string, changes: TextDocumentContentChangeEvent[]];
}

const comparable = (text: string): string => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

/** The client's open buffers. */
export class Documents extends EventEmitter<Events> implements Editor {
  readonly reloads: boolean;
  readonly diagnostics: Editor['diagnostics'];
  private readonly files = new Map<string, OpenFile>();
  private readonly paths = new Map<string, string>();
  /** When each file was last saved. It outlasts the buffer. */
  private readonly saves = new Map<string, number>();
  private versions = 0;

  constructor(
    private readonly client: Client,
    private readonly roots: () => readonly string[],
  ) {
    super();
    this.reloads = client.features.reloads ?? client.editor === undefined;
    this.diagnostics = client.features.diagnostics ? (...args) => this.errorsIn(...args) : undefined;
    const documents = new TextDocuments<TextDocument>({
      create: (...parts) => this.track(TextDocument.create(...parts), []),
      update: (document, changes, version) => this.track(TextDocument.update(document, changes, version), changes),
    });
    documents.onDidSave(({ document }) => {
      const file = this.paths.get(document.uri) ?? '';
      const open = this.files.get(file);
      this.saves.set(file, Date.now());
      if (open) open.saved = true;
      this.emit('update');
    });
    documents.onDidClose(({ document }) => {
      const file = this.paths.get(document.uri) ?? '';
      if (this.files.get(file)?.document === document) this.files.delete(file);
      this.paths.delete(document.uri);
      this.emit('close', file);
      this.emit('update');
    });
    documents.listen(client.connection);
  }

  openFiles(): string[] {
    return [...this.files.keys()].filter((file) => this.open(file));
  }

  firstOpenFile(): string | undefined {
    for (const file of this.files.keys()) if (this.open(file)) return file;
    return undefined;
  }

  /** Whether the client has reported `file`, in the workspace or not. */
  knows(file: string): boolean {
    return this.files.has(file);
  }

  /** The URI by which the client knows an open file. */
  uri(file: string): string | undefined {
    return this.open(file)?.document.uri;
  }

  buffer(file: string): Buffer | undefined {
    const open = this.open(file);
    return open && { text: open.expected ?? open.document.getText(), version: open.version };
  }

  async applyEdit(file: string, version: number, text: string, signal?: AbortSignal): Promise<boolean> {
    const edits = await textEdits(this.buffer(file)?.text ?? '', text);
    const open = this.open(file);
    if (open?.version !== version || signal?.aborted) return false;
    if (edits.length === 0) return true;
    const textDocument = { uri: open.document.uri, version: open.document.version };
    const edit: WorkspaceEdit = this.client.versionsEdits
      ? { documentChanges: [{ textDocument, edits }] }
      : { changes: { [textDocument.uri]: edits } };
    if (!(await this.send(edit, signal))) return false;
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

  savedSince(file: string, time: number): boolean {
    return (this.saves.get(file) ?? -1) >= time;
  }

  private async send(edit: WorkspaceEdit, signal?: AbortSignal): Promise<boolean> {
    const late = new AbortController();
    const giveUp = (): void => void setTimeout(() => late.abort(), LATE_ANSWER_MS);
    signal?.addEventListener('abort', giveUp);
    const answer = await this.client
      .ask('workspace/applyEdit', { label: 'Handrail', edit }, late.signal)
      .catch(() => {});
    signal?.removeEventListener('abort', giveUp);
    return isRecord(answer) && answer.applied === true;
  }

  private async errorsIn(files: string[], signal: AbortSignal): Promise<EditorError[] | undefined> {
    const asked = new Map(files.map((file) => [this.uri(file) ?? pathToFileURL(file).href, file]));
    // Held here, because `AbortSignal.any` does not keep a timeout's signal alive.
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), DIAGNOSTICS_TIMEOUT_MS);
    const answer = await this.client
      .ask('handrail/diagnostics', { uris: [...asked.keys()] }, AbortSignal.any([signal, late.signal]))
      .catch(() => {});
    clearTimeout(timer);
    signal.throwIfAborted();
    const errors = ClientRequests['handrail/diagnostics'].result.safeParse(answer).data?.errors;
    return errors?.flatMap(({ uri, ...error }) => {
      const file = asked.get(uri);
      return file === undefined ? [] : [{ file, ...error }];
    });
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
