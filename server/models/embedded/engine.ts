import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter, on } from 'node:events';
import { oneLine } from '../../../shared/text.ts';
import { Failure } from '../../base/errors.ts';
import type { Generation, Piece } from '../backend.ts';
import type { EngineOptions, Facts } from './inference.ts';
import type { Order, Report } from './worker.ts';

const START = 'import(process.argv[1]).then((worker) => worker.serve(JSON.parse(process.argv[2])))';
const IDLE_MS = 30 * 60_000;

/** The engine, in a process of its own: it cannot block the protocol, write to stdout or take us down with it. */
export class Engine {
  private readonly child: ChildProcess;
  private readonly reports = new EventEmitter();
  private readonly closed: Promise<void>;
  private readonly idle = setTimeout(() => this.child.kill('SIGKILL'), IDLE_MS).unref();
  private loaded: Facts | undefined;
  private failure: Failure | undefined;
  private log = '';
  private requests = 0;

  constructor(
    worker: string,
    readonly options: EngineOptions,
    env: NodeJS.ProcessEnv,
  ) {
    this.child = spawn(process.execPath, ['-e', START, worker, JSON.stringify(options)], {
      cwd: options.folder,
      env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      windowsHide: true,
    });
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.log = (this.log + text).slice(-2000);
    });
    this.child.on('message', (report: Report) => {
      this.idle.refresh();
      if ('facts' in report) this.loaded = report.facts;
      if (report.id === 0 && 'error' in report) this.fail(`could not load ${options.file}`, report.error);
      else this.reports.emit(String(report.id), report);
    });
    this.child.on('error', (error) => this.fail('failed', error.message));
    this.closed = new Promise((resolve) =>
      this.child.on('close', (code, signal) => {
        this.fail(`ended (${signal ?? code})`, this.log.trim().split('\n').at(-1) ?? '');
        resolve();
      }),
    );
  }

  get alive(): boolean {
    return !this.failure && !this.child.killed;
  }

  /** Waits until the model is loaded. */
  async facts(signal: AbortSignal): Promise<Facts> {
    if (this.loaded) return this.loaded;
    for await (const report of this.listen(0, signal)) if ('facts' in report) return report.facts;
    throw this.failure;
  }

  async *generate({ signal, ...generation }: Generation): AsyncGenerator<Piece> {
    if (!this.loaded) {
      yield { phase: 'loading' };
      await this.facts(signal);
      yield { phase: 'reading' };
    }
    const id = ++this.requests;
    this.idle.refresh();
    this.send({ id, generation });
    try {
      for await (const report of this.listen(id, signal)) {
        if ('error' in report)
          throw new Failure(`The embedded engine failed: ${oneLine(report.error)}. Try another model.`);
        if ('piece' in report) yield report.piece;
      }
    } finally {
      this.send({ id, cancel: true });
    }
  }

  stop(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.closed;
  }

  private async *listen(id: number, signal: AbortSignal): AsyncGenerator<Report> {
    if (this.failure) throw this.failure;
    for await (const [report] of on(this.reports, String(id), { signal })) yield report;
  }

  private send(order: Order): void {
    if (this.child.connected) this.child.send(order);
  }

  private fail(what: string, detail: string): void {
    const cause = detail ? `: ${oneLine(detail).replace(/\.$/, '')}` : '';
    this.failure ??= new Failure(
      `The embedded engine ${what}${cause}. Check that the file is a whole GGUF model that fits in memory.`,
    );
    clearTimeout(this.idle);
    this.child.kill('SIGKILL');
    if (this.reports.listenerCount('error')) this.reports.emit('error', this.failure);
  }
}
