import { type Diagnostic, DiagnosticSeverity, type Hover, type HoverParams } from 'vscode-languageserver';
import type { TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import type { Event } from '../../../shared/events.ts';
import type { Client } from '../client.ts';
import type { Documents } from '../documents.ts';
import { realPath } from '../paths.ts';
import { Trace } from './trace.ts';

export const SOURCE = 'handrail';

const KEYS = {
  helix: { actions: 'space a', hover: 'space k', save: ' (:w)' },
  neovim: { actions: 'gra', hover: 'K', save: ' (:w)' },
  other: { actions: 'code actions', hover: 'hover', save: '' },
};

/** `line` counts from 0. */
export interface Place {
  file: string;
  line: number;
}

/** Where `line` is after `change`. */
function shifted(line: number, change: TextDocumentContentChangeEvent): number {
  if (!('range' in change) || change.range.start.line >= line) return line;
  const { start, end } = change.range;
  return Math.max(start.line, line - (end.line - start.line) + change.text.split('\n').length - 1);
}

/** Shows the latest run as one diagnostic and its hover. No buffer is touched. */
export class TraceView {
  /** Where the user was last seen. LSP does not report the cursor, so edits and requests stand in for it. */
  cursor: Place | undefined;
  private trace: Trace | undefined;
  private liveRun: string | undefined;
  private anchor: Place | undefined;
  private published: { uri: string; diagnostics: Diagnostic[] } | undefined;

  constructor(
    private readonly client: Client,
    private readonly documents: Documents,
  ) {
    documents.on('touch', (file, changes) => {
      const last = changes.at(-1);
      if (last && 'range' in last) this.cursor = { file, line: last.range.start.line };
      else if (this.cursor?.file !== file) this.cursor = { file, line: 0 };
      if (this.anchor?.file === file) this.anchor = { file, line: changes.reduce(shifted, this.anchor.line) };
    });
    documents.on('update', () => this.publish());
  }

  get shown(): boolean {
    return this.trace !== undefined;
  }

  apply(event: Event): void {
    // A queued turn that is cancelled starts and ends in the middle of the one that runs.
    if (event.type === 'start' && this.liveRun === undefined) {
      this.liveRun = event.runId;
      this.replay([]);
    }
    if (event.runId !== this.liveRun) return;
    if (event.type === 'result') this.liveRun = undefined;
    this.trace?.apply(event);
    if (event.type !== 'text' && event.type !== 'thinking') this.publish();
  }

  /** Starts afresh from the events of one run. */
  replay(events: readonly Event[]): void {
    this.trace = new Trace(KEYS[this.client.editor ?? 'other']);
    for (const event of events) this.trace.apply(event);
    if (events.length > 0) this.publish();
  }

  moveTo(place = this.cursor): void {
    this.anchor = place;
    this.publish();
  }

  clear(): void {
    this.trace = undefined;
    this.publish();
  }

  /** Only on the trace's line, or while the run waits for the user: elsewhere, hover is the language server's. */
  hover({ textDocument, position }: HoverParams): Hover | null {
    const here = this.visit(textDocument.uri, position.line);
    const onTrace =
      here && here.file === this.anchor?.file && here.line === this.published?.diagnostics[0]?.range.start.line;
    if (!this.trace || !(onTrace || this.trace.waiting)) return null;
    return { contents: { kind: 'markdown', value: this.trace.full() } };
  }

  /** Notes where a request came from. Undefined outside the workspace's open files. */
  visit(uri: string, line: number): Place | undefined {
    const file = realPath(uri);
    if (file === undefined || !this.documents.uri(file)) return undefined;
    this.cursor = { file, line };
    return this.cursor;
  }

  private publish(): void {
    const next = this.render();
    if (JSON.stringify(next) === JSON.stringify(this.published)) return;
    const send = (params: object): void => void this.client.notify('textDocument/publishDiagnostics', params);
    if (this.published && this.published.uri !== next?.uri) send({ uri: this.published.uri, diagnostics: [] });
    if (next) send(next);
    this.published = next;
  }

  private render(): TraceView['published'] {
    if (!this.trace) return undefined;
    // This runs on every keystroke, so it must not go through all open files.
    const known = [this.anchor, this.cursor].find((place) => place && this.documents.uri(place.file));
    const file = known?.file ?? this.documents.firstOpenFile();
    this.anchor = known ?? (file === undefined ? undefined : { file, line: 0 });
    const uri = this.anchor && this.documents.uri(this.anchor.file);
    if (!this.anchor || !uri) return undefined;
    const lines = this.documents.buffer(this.anchor.file)?.text.split(/\r?\n/, this.anchor.line + 1) ?? [];
    const line = Math.max(0, lines.length - 1);
    const diagnostic: Diagnostic = {
      range: { start: { line, character: 0 }, end: { line, character: lines[line]?.length ?? 0 } },
      severity: this.trace.needsAttention ? DiagnosticSeverity.Warning : DiagnosticSeverity.Information,
      source: SOURCE,
      message: this.trace.brief(),
    };
    return { uri, diagnostics: [diagnostic] };
  }
}
