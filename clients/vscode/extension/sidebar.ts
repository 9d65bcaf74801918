import { randomBytes } from 'node:crypto';
import { commands, Uri, type Webview, type WebviewView, type WebviewViewProvider } from 'vscode';
import { EMPTY_PANEL, type FromPage, type Panel, type ToPage } from '../messages.ts';

export const VIEW_ID = 'handrail.chat';

function page(webview: Webview, media: Uri): string {
  const nonce = randomBytes(16).toString('hex');
  const asset = (name: string): Uri => webview.asWebviewUri(Uri.joinPath(media, name));
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" nonce="${nonce}" href="${asset('sidebar.css')}">
<title>Handrail</title>
</head>
<body><script nonce="${nonce}" src="${asset('sidebar.js')}"></script></body>
</html>`;
}

/** The view, and the line to the page inside it. */
export class Sidebar implements WebviewViewProvider {
  panel: Panel = EMPTY_PANEL;
  onMessage: ((message: FromPage) => void) | undefined;
  private view: WebviewView | undefined;
  private ready = false;
  private wantsFocus = false;

  constructor(private readonly media: Uri) {}

  resolveWebviewView(view: WebviewView): void {
    this.view = view;
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.media] };
    view.webview.html = page(view.webview, this.media);
    view.webview.onDidReceiveMessage((message: FromPage) => {
      if (message.type === 'ready') this.greet();
      this.onMessage?.(message);
    });
    view.onDidDispose(() => {
      this.view = undefined;
      this.ready = false;
    });
  }

  private greet(): void {
    this.ready = true;
    this.post({ type: 'panel', panel: this.panel });
    if (this.wantsFocus) this.post({ type: 'focus' });
    this.wantsFocus = false;
  }

  /** False when there is no page yet. One that loads later asks for all it needs. */
  post(message: ToPage): boolean {
    if (this.ready) void this.view?.webview.postMessage(message);
    return this.ready;
  }

  update(panel: Partial<Panel>): void {
    this.panel = { ...this.panel, ...panel };
    this.post({ type: 'panel', panel });
    if ('busy' in panel) void commands.executeCommand('setContext', 'handrail.busy', panel.busy);
    if ('approval' in panel) void commands.executeCommand('setContext', 'handrail.asking', panel.approval !== null);
  }

  /** Leaves the keyboard where it is. */
  async reveal(): Promise<void> {
    if (this.view) this.view.show(true);
    else await commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus: true });
  }

  async focus(): Promise<void> {
    await commands.executeCommand(`${VIEW_ID}.focus`);
    this.wantsFocus = !this.post({ type: 'focus' });
  }
}
