import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CancellationToken,
  commands,
  DiagnosticSeverity,
  type Disposable,
  languages,
  type Tab,
  TabInputText,
  type TextDocument,
  TextEditorSelectionChangeKind,
  Uri,
  window,
  workspace,
} from 'vscode';
import type { DiagnosticError } from '../../../shared/methods.ts';

const POLL_MS = 100;
/** Long enough for a language server to load a project, while the model has most of the processor. */
const LIMIT_MS = 25_000;
/** For the editor to notice a write, and for a language's extension to start. */
const START_MS = 4000;
/** A language server may say nothing about a file that is still clean, so silence for this long is its answer. */
const QUIET_MS = 1200;

const tabsOf = (uri: string): Tab[] =>
  window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri);

async function until(limitMs: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const end = Date.now() + limitMs; Date.now() < end; await sleep(POLL_MS)) if (await holds()) return true;
  return false;
}

async function followsDisk(document: TextDocument): Promise<boolean> {
  if (document.isDirty) return true;
  const text = await workspace.decode(await workspace.fs.readFile(document.uri), { uri: document.uri });
  return text.replaceAll('\r\n', '\n') === document.getText().replaceAll('\r\n', '\n');
}

/** Asks the file's language server for something, so that an answer shows it has read the text. */
async function answers({ uri, languageId }: TextDocument): Promise<boolean> {
  const asked = ['vscode.executeDocumentSymbolProvider', 'vscode.provideDocumentSemanticTokens'];
  const results = await Promise.allSettled(asked.map((command) => commands.executeCommand(command, uri)));
  // TypeScript answers those from a second server, which checks no types and is ready much sooner.
  if (/^(type|java)script/.test(languageId)) {
    await Promise.allSettled([
      commands.executeCommand('typescript.tsserverRequest', 'semanticDiagnosticsSync', { file: uri }),
    ]);
  }
  return results.some((result) => result.status === 'fulfilled' && result.value);
}

/** Gives the server the errors that the editor's language servers find in the files of a run. */
export class Diagnostics {
  /** The version of each document whose errors have settled. */
  private readonly settled = new WeakMap<TextDocument, number>();
  private readonly started = new Set<string>();
  private readonly opened = new Set<string>();
  /** Of those, the ones that came to the front for want of another tab, and in which the user has not moved since. */
  private readonly unasked = new Set<string>();
  private moves?: Disposable;

  /** Null when the language servers did not catch up in time, since old errors would pass for new ones. */
  async errors(uris: string[], token: CancellationToken): Promise<{ errors: DiagnosticError[] } | null> {
    let heard = Date.now();
    const wanted = new Set(uris.map((uri) => Uri.parse(uri).toString()));
    const listener = languages.onDidChangeDiagnostics((change) => {
      if (change.uris.some((uri) => wanted.has(uri.toString()))) heard = Date.now();
    });
    const catchUp = async (): Promise<boolean> => {
      const documents = (await Promise.all(uris.map((uri) => this.open(Uri.parse(uri))))).flat();
      const current = await Promise.all(documents.map((document) => until(START_MS, () => followsDisk(document))));
      if (current.includes(false)) return false;
      const changed = documents.filter((document) => this.settled.get(document) !== document.version);
      if (changed.length === 0) return true;
      await Promise.all(changed.map((document) => this.rouse(document)));
      heard = Date.now();
      if (!(await until(LIMIT_MS, () => token.isCancellationRequested || Date.now() - heard > QUIET_MS))) return false;
      for (const document of changed) this.settled.set(document, document.version);
      return true;
    };
    const caughtUp = await Promise.race([catchUp(), sleep(LIMIT_MS, false)]).finally(() => listener.dispose());
    if (!caughtUp) return null;
    const errors = uris.flatMap((uri) =>
      languages
        .getDiagnostics(Uri.parse(uri))
        .filter(({ severity }) => severity === DiagnosticSeverity.Error)
        .map(({ range, message, source }) => ({ uri, line: range.start.line + 1, message, source })),
    );
    return { errors };
  }

  /** Closes the tabs that were opened here, unless the user has turned to them. */
  async closeTabs(): Promise<void> {
    const tabs = [...this.opened].flatMap((uri) =>
      tabsOf(uri).filter(({ isActive, isDirty }) => !isDirty && (!isActive || this.unasked.has(uri))),
    );
    this.opened.clear();
    this.unasked.clear();
    this.moves?.dispose();
    this.moves = undefined;
    await window.tabGroups.close(tabs, true);
  }

  /** In a background tab, because most language servers check only the files that have one. */
  private async open(uri: Uri): Promise<TextDocument[]> {
    try {
      await workspace.fs.stat(uri);
      const document = await workspace.openTextDocument(uri);
      if (tabsOf(uri.toString()).length === 0) {
        this.opened.add(uri.toString());
        this.settled.delete(document);
        if (!window.tabGroups.activeTabGroup.activeTab) this.comesToFront(uri);
        await commands.executeCommand('vscode.open', uri, { background: true, preview: false, preserveFocus: true });
      }
      return [document];
    } catch {
      // It does not exist yet or any more, or it is not text.
      return [];
    }
  }

  private comesToFront(uri: Uri): void {
    this.unasked.add(uri.toString());
    this.moves ??= window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      const byUser = kind === TextEditorSelectionChangeKind.Mouse || kind === TextEditorSelectionChangeKind.Keyboard;
      if (byUser) this.unasked.delete(textEditor.document.uri.toString());
    });
  }

  private async rouse(document: TextDocument): Promise<void> {
    if (this.started.has(document.languageId)) await answers(document);
    else await until(START_MS, () => answers(document));
    this.started.add(document.languageId);
  }
}
