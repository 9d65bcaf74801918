import type { EventOf } from '../../shared/events.ts';
import { Refusal } from '../base/errors.ts';
import { hash } from '../base/hash.ts';
import type { Run } from '../base/run.ts';
import { diskFailure, sweep } from './atomic.ts';
import { firstChangedLine, unifiedDiff } from './edits/diff.ts';
import { Freshness, type Needs } from './edits/freshness.ts';
import { checkContent } from './edits/guards.ts';
import { checkWritable, type Rendered, render } from './edits/render.ts';
import { tidy } from './edits/tidy.ts';
import { decode, withoutBom } from './encoding.ts';
import { toLf } from './line-endings.ts';
import { type Place, resolvePath } from './paths.ts';
import { Checkpoints } from './recovery/checkpoints.ts';
import { Conflict } from './recovery/rewind.ts';
import { Trials } from './recovery/trials.ts';
import { versionOf } from './recovery/version.ts';
import { type Snapshot, sameSnapshot, snapshot } from './snapshot.ts';
import { swap } from './swap.ts';
import type { TextFile } from './text-file.ts';
import { Watcher } from './watcher.ts';

export interface Changed {
  path: string;
  kind: EventOf<'change'>['kind'];
  diff: string;
  /** The first that changed, from 1. */
  line: number;
  /** What the model should know although the change was made. */
  warning?: string;
}

export interface ChangeOptions extends Needs {
  /** It takes back a trial, which has to happen even in a run that was stopped. */
  retracts?: boolean;
}

/** The new text, or `null` to delete the file. */
type Next = (current: TextFile | undefined) => string | null | Promise<string | null>;

const TITLES = { created: 'Create', modified: 'Edit', deleted: 'Delete' };

function kindOf(before: string | null, after: string | null): Changed['kind'] {
  return after === null ? 'deleted' : before === null ? 'created' : 'modified';
}

function textFile(path: string, state: Snapshot | undefined): TextFile | undefined {
  return state && { path, text: state.text, hash: hash(state.text) };
}

/** One run's access to the workspace's files. */
export class Files {
  /** Each edited file as the run found it. */
  private readonly originals = new Map<string, Snapshot | undefined>();
  /** Edited in a buffer since the last save. */
  private readonly unsaved = new Map<string, Place>();
  private readonly checkpoints: Checkpoints;
  private readonly trials: Trials;
  private readonly freshness: Freshness;
  private readonly watcher: Watcher;
  /** The user answered an edit with "always", which holds until the run ends. */
  private allApproved = false;

  constructor(private readonly run: Run) {
    this.checkpoints = new Checkpoints(run.root, run.id);
    this.trials = new Trials(run, this.checkpoints);
    this.freshness = new Freshness(run, this.read);
    this.watcher = new Watcher(run.root, (path) => void (this.trials.holds(path) || this.freshness.refresh(path)));
    sweep(run.root);
  }

  readonly read = async (given: string): Promise<TextFile | undefined> => {
    const place = resolvePath(this.run.root, given);
    return textFile(place.path, snapshot(place, this.run.editor));
  };

  /** The text before this run's first edit: `null` if the run created the file, undefined if it has not edited it. */
  original(path: string): string | null | undefined {
    return this.originals.has(path) ? (this.originals.get(path)?.text ?? null) : undefined;
  }

  /** The one path to the disk. Whatever it throws, the file is as it was. */
  async change(given: string, next: Next, options: ChangeOptions = {}): Promise<Changed> {
    const { run } = this;
    const place = resolvePath(run.root, given);
    const { path } = place;
    const state = snapshot(place, run.editor);
    const current = textFile(path, state);
    if (/[\\/]$/.test(given)) throw new Refusal(`${path}/ names a folder. Name a file; its folders are made for it.`);
    checkWritable(place, state);
    await this.freshness.require(path, current, options);

    const before = current?.text ?? null;
    const first = this.originals.has(path) ? this.originals.get(path) : state;
    const original = first?.text ?? null;
    let wanted = await next(current);
    if (wanted !== null && wanted !== original && (options.rewrite || !current)) {
      wanted = await tidy(run, { path, text: wanted, before: current?.text });
    }
    const after = wanted === null || current ? wanted : toLf(withoutBom(wanted));
    const warning = await checkContent(run, this.read, { path, original, before, after, rewrite: options.rewrite });
    // A file that is put back, or written anew, takes the form it had. A new one keeps the endings it was given.
    const form = after === original && first ? first : (state ?? first);
    const rendered = await render(path, after === null ? state : form, form ? after : wanted);

    const kind = kindOf(before, after);
    const diff = await unifiedDiff(path, before, after);
    const texts = { before: before ?? undefined, after: after ?? undefined };
    const question = { kind: 'edit' as const, title: `${TITLES[kind]} ${path}`, path, diff, ...texts, always: true };
    if (!options.retracts) this.allApproved ||= (await run.approve(question)).always;
    // An answer can take minutes, and anything may have changed meanwhile.
    await this.freshness.require(path, await this.read(path), options);
    if (!options.retracts) run.signal.throwIfAborted();
    await this.write(place, state, rendered);

    this.originals.set(path, first);
    const written = after === null ? undefined : hash(after);
    this.freshness.wrote(path, written);
    run.emit({ type: 'change', path, kind, by: 'edit', hash: written, reverted: after === original || undefined });
    return { path, kind, diff, line: firstChangedLine(before ?? '', after ?? ''), warning };
  }

  /**
   * Takes the run's own changes out of a file, with no approval, and keeps what others have saved meanwhile.
   * Undefined if the run has not changed it. Refuses where both changed the same lines.
   */
  async putBack(given: string): Promise<Changed | undefined> {
    const { run } = this;
    const place = resolvePath(run.root, given);
    const { path } = place;
    if (!this.originals.has(path)) return undefined;
    const state = snapshot(place, run.editor);
    const target = await this.checkpoints.rewind(path, versionOf(state)).catch((error) => {
      throw error instanceof Conflict ? new Refusal(`${path} was not put back: ${error.message}.`) : error;
    });
    const rendered = target && { bytes: target.bytes, raw: decode(target.bytes)?.raw ?? '' };
    const [before, after] = [state?.text ?? null, rendered ? toLf(rendered.raw) : null];
    if (before !== after) await this.write(place, state, rendered);
    this.checkpoints.forget(path);

    // The model knows the original, but not what someone else has added to it.
    const known = after !== null && after === this.original(path) ? hash(after) : undefined;
    this.originals.set(path, snapshot(place, run.editor));
    this.freshness.wrote(path, known);
    const kind = kindOf(before, after);
    run.emit({ type: 'change', path, kind, by: 'edit', hash: known, reverted: true });
    return { path, kind, diff: await unifiedDiff(path, before, after), line: 1 };
  }

  /**
   * Runs `work` while the disk holds `texts` (`null` deletes a file), with no approval and no events. They are taken
   * back however it ends, and by undo after a kill. What the user saves meanwhile stays.
   */
  async during<T>(texts: ReadonlyMap<string, string | null>, work: () => Promise<T>): Promise<T> {
    try {
      return await this.trials.during(texts, work);
    } finally {
      for (const path of texts.keys()) await this.freshness.refresh(path);
    }
  }

  /** Gives `file` a new text, and takes it back unless `works`. Undefined if it was taken back, or refused for its content. */
  async tryOut(file: TextFile, text: string, works: () => Promise<boolean>): Promise<Changed | undefined> {
    const changed = await this.change(file.path, () => text).catch(async (error) => {
      if (error instanceof Refusal && (await this.read(file.path))?.hash === file.hash) return undefined;
      throw error;
    });
    let kept = false;
    try {
      kept = changed !== undefined && (await works());
    } finally {
      if (changed && !kept) await this.change(file.path, () => file.text, { retracts: true });
    }
    return kept ? changed : undefined;
  }

  /** Whether a change goes straight to the disk, and not through an editor's buffer. */
  onDisk(path: string): boolean {
    return snapshot(resolvePath(this.run.root, path), this.run.editor)?.version === undefined;
  }

  /** Resolves when every buffer that this run edited is on disk. */
  async saved(): Promise<void> {
    const { run } = this;
    for (const { path, absolute } of this.unsaved.values()) {
      const began = Date.now();
      const text = `Save ${path} to continue`;
      const report = (): void => run.emit({ type: 'activity', phase: 'saving', text, elapsedMs: Date.now() - began });
      let timer: NodeJS.Timeout | undefined;
      try {
        await run.editor.save(absolute, run.signal, () => {
          run.emit({ type: 'notice', level: 'info', text });
          report();
          timer ??= setInterval(report, 1000);
        });
      } finally {
        clearInterval(timer);
      }
      this.unsaved.delete(path);
      await this.freshness.refresh(path);
    }
  }

  /** Emits `stale` when someone else changes the file. */
  watch(path: string): void {
    this.watcher.add(path);
  }

  async dispose(): Promise<void> {
    await this.watcher.close();
  }

  private async write(place: Place, approved: Snapshot | undefined, rendered: Rendered | undefined): Promise<void> {
    const { root, editor, signal } = this.run;
    const { path, absolute } = place;
    const overtaken = new Refusal(`${path} was changed by someone else just now. Nothing changed. Read it again.`);
    const look = (): Snapshot | undefined => {
      const state = snapshot(resolvePath(root, path), editor);
      if (sameSnapshot(state, approved)) return state;
      throw overtaken;
    };
    const retract = this.checkpoints.record(path, versionOf(look()), rendered, approved?.version !== undefined);
    try {
      // Storing the copies took a moment.
      const state = look();
      if (!rendered || state?.version === undefined) {
        const like = state?.stats ?? this.originals.get(path)?.stats;
        if (!swap(root, absolute, state?.saved, rendered && { bytes: rendered.bytes, like })) throw overtaken;
      } else if (await editor.applyEdit(absolute, state.version, rendered.raw, signal)) this.unsaved.set(path, place);
      else throw new Refusal(`The editor did not take the edit to ${path}. Nothing changed. Read it again.`);
    } catch (error) {
      // An editor that has not answered a stopped run may still apply the edit, so the record stays.
      if (approved?.version !== undefined) signal.throwIfAborted();
      retract();
      throw error instanceof Refusal ? error : diskFailure(`write ${path}`, error, 'The file is unchanged.');
    }
  }
}
