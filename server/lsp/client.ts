import { CancellationTokenSource, type Connection, type InitializeParams, MessageType } from 'vscode-languageserver';
import { ClientFeatures } from '../../shared/methods.ts';
import { plain } from '../../shared/text.ts';

const LEVELS = { info: MessageType.Info, warning: MessageType.Warning, error: MessageType.Error };

export type Level = keyof typeof LEVELS;

/** The other end of the connection: what it can do, and the ways to tell it something. */
export class Client {
  readonly features: ClientFeatures;
  /** The editors whose limits need allowing for. */
  readonly editor: 'helix' | 'neovim' | undefined;
  readonly createsProgress: boolean;
  /** It takes an edit that names the version it is for. */
  readonly versionsEdits: boolean;

  constructor(
    readonly connection: Connection,
    { capabilities, clientInfo }: InitializeParams,
  ) {
    this.features = ClientFeatures.safeParse(capabilities.experimental?.handrail).data ?? {};
    this.editor = (['helix', 'neovim'] as const).find((name) => String(clientInfo?.name).toLowerCase() === name);
    this.createsProgress = capabilities.window?.workDoneProgress === true;
    this.versionsEdits = capabilities.workspace?.workspaceEdit?.documentChanges === true;
  }

  /** Sends a request. When `signal` aborts, it is cancelled and rejects without waiting for the client. */
  async ask(method: string, params: object, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    const source = new CancellationTokenSource();
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        reject(signal.reason);
        source.cancel();
      };
      signal.addEventListener('abort', abort);
      this.connection
        .sendRequest(method, params, source.token)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
  }

  /** Never throws: a run must be able to clean up after its client has gone. */
  async notify(method: string, params: object): Promise<void> {
    try {
      await this.connection.sendNotification(method, params);
    } catch {
      // There is nobody left to tell.
    }
  }

  /** A notification, because Helix rejects the request that the library's helpers send. */
  show(level: Level, text: string): void {
    void this.notify('window/showMessage', { type: LEVELS[level], message: `Handrail: ${plain(text)}` });
  }
}
