import type { ChecklistItem, Event, EventOf } from '../../shared/events.ts';

export interface KnownFile {
  /** Of the text that the model last saw or wrote. */
  hash: string;
  /** False when it has seen only ranges. */
  whole: boolean;
  /** Someone else has changed it since. */
  stale: boolean;
}

/** What one run has seen and done: a fold over its events, and nothing else. */
export class WorkingSet {
  readonly files = new Map<string, KnownFile>();
  readonly folders = new Set<string>();
  /** The hash of each instructions file, as the model saw it. */
  readonly instructions = new Map<string, string>();
  /** Against the start of the run, by edits and commands. */
  readonly changed = new Map<string, EventOf<'change'>['kind']>();
  /** By commands, checks among them. */
  readonly commandChanges = new Set<string>();
  /** Changed by commands, with no copy for undo. */
  readonly uncovered = new Set<string>();
  /** The latest run of each command. */
  readonly commands = new Map<string, EventOf<'command'>>();
  /** For each command, what its latest run showed as a check. */
  readonly verdicts = new Map<string, EventOf<'check'>>();
  checklist: ChecklistItem[] = [];
  /** Cleared when the command that failed succeeds, or when any does after a change. */
  failure: EventOf<'command'> | undefined;
  /** Each project's latest check, unless a file has changed since. */
  readonly currentChecks = new Map<string, EventOf<'check'>>();
  /** What earlier runs changed since the conversation's last `done`, each with the first run that did. */
  readonly carried = new Map<string, string>();
  /** This run goes on with the work of those runs. */
  resumed = false;
  /** The last of them ended with an edit still to be made. */
  owesEdit = false;
  readonly consents: EventOf<'consent'>[] = [];
  /** How often someone else has changed a file. */
  outsideChanges = 0;
  /** Grows whenever a file changes, whoever changed it. */
  revision = 0;
  /** How long the user has taken to answer questions. */
  waitedMs = 0;
  private askedAt = 0;
  private failedAt = 0;

  /** The worst of the current checks. */
  get currentCheck(): EventOf<'check'> | undefined {
    const checks = [...this.currentChecks.values()];
    const giving = (wanted: string): EventOf<'check'> | undefined =>
      checks.findLast(({ verdict }) => verdict === wanted);
    return giving('failed') ?? giving('void') ?? giving('passed');
  }

  currentOf({ cwd, command }: { cwd: string; command: string }): EventOf<'check'> | undefined {
    return this.currentChecks.get(`${cwd}\0${command}`);
  }

  /** Whether the model has seen all of the file as it now stands. */
  hasWhole({ path, hash }: { path: string; hash: string }): boolean {
    const known = this.files.get(path);
    return known?.hash === hash && known.whole;
  }

  /** The changed files that this run's status speaks for. */
  get atStake(): string[] {
    return [...new Set([...(this.resumed ? this.carried.keys() : []), ...this.changed.keys()])];
  }

  /** The checklist item to work on. */
  get nextItem(): ChecklistItem | undefined {
    return this.checklist.find(({ done, answered }) => !done && !answered);
  }

  apply(event: Event): void {
    switch (event.type) {
      case 'seen':
        this.see(event);
        break;
      case 'stale':
        this.outsideChanges++;
        this.outdate(event.path);
        break;
      case 'change':
        this.change(event);
        break;
      case 'command':
        this.commands.delete(event.command);
        this.commands.set(event.command, event);
        this.verdicts.delete(event.command);
        if (event.failure !== undefined) [this.failure, this.failedAt] = [event, this.revision];
        else if (this.failure?.command === event.command || this.revision > this.failedAt) this.failure = undefined;
        break;
      case 'check':
        this.verdicts.set(event.command, event);
        this.currentChecks.set(`${event.folder ?? '.'}\0${event.of ?? event.command}`, event);
        break;
      case 'checklist':
        this.checklist = event.items;
        break;
      case 'carried':
        for (const { path, runId } of event.files) this.carried.set(path, runId);
        this.resumed = event.resumed;
        this.owesEdit = event.owesEdit ?? false;
        break;
      case 'approval':
        this.askedAt = Date.parse(event.time);
        break;
      case 'decision':
        this.waitedMs += Date.parse(event.time) - this.askedAt;
        break;
      case 'consent':
        this.consents.push(event);
        break;
    }
  }

  private see({ path, kind, hash, lines }: EventOf<'seen'>): void {
    if (kind === 'folder') this.folders.add(path);
    else if (kind === 'instructions') this.instructions.set(path, hash);
    else this.files.set(path, { hash, whole: !lines || this.hasWhole({ path, hash }), stale: false });
  }

  private outdate(path: string): void {
    const known = this.files.get(path);
    if (known) known.stale = true;
    this.revision++;
    this.currentChecks.clear();
  }

  private change({ path, kind, by, hash, reverted, uncovered }: EventOf<'change'>): void {
    if (uncovered) this.uncovered.add(path);
    if (by !== 'edit') this.commandChanges.add(path);
    // What a check leaves behind, such as a coverage report, is not the run's work.
    if (by === 'check') return;
    this.outdate(path);
    if (kind === 'deleted') this.files.delete(path);
    else if (hash) this.files.set(path, { hash, whole: this.files.get(path)?.whole ?? true, stale: false });

    const earlier = this.changed.get(path);
    if (reverted || (earlier === 'created' && kind === 'deleted')) this.changed.delete(path);
    else if (earlier === 'deleted' && kind === 'created') this.changed.set(path, 'modified');
    else if (earlier !== 'created') this.changed.set(path, kind);
  }
}
