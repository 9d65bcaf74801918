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
  /** The latest run of each command. */
  readonly commands = new Map<string, EventOf<'command'>>();
  readonly checks: EventOf<'check'>[] = [];
  checklist: ChecklistItem[] = [];
  /** Cleared when the command that failed succeeds. */
  failure: EventOf<'command'> | undefined;
  /** The latest check, unless a file has changed since. */
  currentCheck: EventOf<'check'> | undefined;
  /** Grows whenever a file changes, whoever changed it. */
  revision = 0;
  /** Checklist items that the model has answered, though nothing shows that they are done. */
  private readonly leftOpen = new Set<string>();

  /** The checklist item to work on. */
  get nextItem(): ChecklistItem | undefined {
    return this.checklist.find(({ text, done }) => !done && !this.leftOpen.has(text));
  }

  apply(event: Event): void {
    switch (event.type) {
      case 'seen':
        this.see(event);
        break;
      case 'stale':
        this.outdate(event.path);
        break;
      case 'change':
        this.change(event);
        break;
      case 'command':
        this.commands.delete(event.command);
        this.commands.set(event.command, event);
        if (event.exitCode !== 0) this.failure = event;
        else if (this.failure?.command === event.command) this.failure = undefined;
        break;
      case 'check':
        this.checks.push(event);
        this.currentCheck = event;
        break;
      case 'checklist':
        this.checklist = event.items;
        break;
      case 'guard':
        if (event.name === 'left-open') this.leftOpen.add(event.detail);
        break;
    }
  }

  private see({ path, kind, hash, lines }: EventOf<'seen'>): void {
    if (kind === 'folder') this.folders.add(path);
    else if (kind === 'instructions') this.instructions.set(path, hash);
    else {
      const known = this.files.get(path);
      this.files.set(path, { hash, whole: !lines || (known?.hash === hash && known.whole), stale: false });
    }
  }

  private outdate(path: string): void {
    const known = this.files.get(path);
    if (known) known.stale = true;
    this.revision++;
    this.currentCheck = undefined;
  }

  private change({ path, kind, by, hash, reverted }: EventOf<'change'>): void {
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
