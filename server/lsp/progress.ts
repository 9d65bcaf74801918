import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from 'vscode-languageserver';
import type { Client } from './client.ts';

/** One run's line in the editor's status bar. */
export class Progress {
  /** Whether the client listens to this token. */
  private readonly accepted: Promise<boolean>;
  private message: string | undefined;

  /** `given` says that the token came with the request; otherwise the client is asked to create it. */
  constructor(
    private readonly client: Client,
    readonly token: ProgressToken,
    given: boolean,
  ) {
    this.accepted = given || !client.createsProgress ? Promise.resolve(given) : this.create();
    this.send({ kind: 'begin', title: 'Handrail', message: 'Starting', cancellable: true });
  }

  report(message: string, percent?: number): void {
    if (message === this.message) return;
    this.message = message;
    this.send({ kind: 'report', message, percentage: percent === undefined ? undefined : Math.round(percent) });
  }

  /** Closes with the last line reported. */
  end(): void {
    this.send({ kind: 'end', message: this.message });
  }

  private create(): Promise<boolean> {
    return this.client.connection.sendRequest('window/workDoneProgress/create', { token: this.token }).then(
      () => true,
      () => false,
    );
  }

  private send(value: WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd): void {
    void this.accepted.then((accepted) => {
      if (accepted) void this.client.notify('$/progress', { token: this.token, value });
    });
  }
}
