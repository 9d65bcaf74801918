import { basename } from 'node:path';
import { commands, Disposable, TabInputTextDiff, type TextDocumentShowOptions, Uri, window, workspace } from 'vscode';

const SCHEME = 'handrail';

/** Shows text that is in no file, in the editor's own diff view. */
export class Diffs extends Disposable {
  private readonly texts = new Map<string, string>();

  constructor() {
    super(() => registrations.dispose());
    const registrations = Disposable.from(
      workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  /** A read-only document. `version` tells it from other texts of the same path. */
  snapshot(path: string, version: string, text: string): Uri {
    const uri = Uri.from({ scheme: SCHEME, path: `/${path}`, query: version });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  async show(before: Uri, after: Uri, label: string, options?: TextDocumentShowOptions): Promise<void> {
    await commands.executeCommand('vscode.diff', before, after, `${basename(after.path)} (${label})`, options);
  }

  async close(after: Uri): Promise<void> {
    const tabs = window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof TabInputTextDiff && input.modified.toString() === after.toString());
    await window.tabGroups.close(tabs, true);
  }
}
