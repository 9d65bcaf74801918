import type { Result } from '../../shared/events.ts';
import { JOB_COMMANDS } from '../../shared/jobs.ts';
import type { ParamsOf, ResultOf } from '../../shared/methods.ts';
import type { Settings } from '../../shared/settings.ts';
import type { RedoParams, UndoParams, UndoResult } from '../../shared/undo.ts';
import { CACHED_MS } from '../agent/memory.ts';
import { readLibrary } from '../agent/skills/library.ts';
import { Steering } from '../agent/steering.ts';
import { BUILT_IN } from '../agent/tools/built-in.ts';
import { type Editor, NO_EDITOR } from '../base/editor.ts';
import { UsageError } from '../base/errors.ts';
import { newId } from '../base/hash.ts';
import { conversationEvents, deleteConversation, listConversations } from '../base/history/conversations.ts';
import { exportMarkdown } from '../base/history/export.ts';
import { realRoot } from '../base/root.ts';
import { type Loaded, loadSettings } from '../base/settings/load.ts';
import { withoutSecrets } from '../base/settings/secrets.ts';
import { connect, listModels, shutDownModels } from '../models/connect.ts';
import { LeftRunning } from '../project/browser/left-running.ts';
import { PLAIN_LAUNCHER } from '../project/commands/launcher.ts';
import { completePath } from '../project/search/find.ts';
import { listFiles } from '../project/search/list.ts';
import { originalText } from '../project/undo/undo.ts';
import { commandIn } from '../workflows/workflows.ts';
import { attachedTo } from './attachments.ts';
import type { Parts } from './bench.ts';
import { Extensions } from './extensions.ts';
import { foldersFor } from './folders.ts';
import type { Client } from './logged-run.ts';
import { own, refuseWhileRunning, runningElsewhere } from './ownership.ts';
import { isMissing, type PullWatcher, pull } from './pull.ts';
import type { Prompt } from './route.ts';
import { turn } from './turn.ts';
import { redoRun, undoRun } from './undo.ts';
import { warmUp } from './warm.ts';

const WARM_EVERY_MS = 60_000;
/** In characters. More than any window holds, and little enough to be routed and stored at once. */
export const LONGEST_PROMPT = 1_000_000;
const MOST_COMPLETIONS = 50;

function checkSize(text: string): void {
  if (text.length <= LONGEST_PROMPT) return;
  const [size, limit] = [text.length, LONGEST_PROMPT].map((n) => n.toLocaleString('en-US'));
  throw new UsageError(
    `The message has ${size} characters, and the limit is ${limit}. Put the text in a file, and name the file.`,
  );
}

export interface ServiceOptions extends Partial<Parts> {
  roots: string[];
  settings?: unknown;
  editor?: Editor;
}

/** Everything that a client can do. The LSP server and the command line are both thin layers over it. */
export class Service {
  roots: string[];
  overrides: unknown;
  readonly leftRunning = new LeftRunning();
  private readonly editor: Editor;
  private readonly parts: Parts;
  private readonly steering = new Steering();
  /** The running turn and those that wait for it, each with its conversation. */
  private readonly turns = new Map<AbortController, string>();
  private readonly noticed = new Set<string>();
  private readonly closing = new AbortController();
  /** Aborts when a message comes after the latest prompt. */
  private awaited = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  /** The model that needs no warming up for now. */
  private warmed = { model: '', until: 0 };

  constructor({ roots, settings, editor = NO_EDITOR, ...parts }: ServiceOptions) {
    this.parts = {
      connect,
      toolbox: BUILT_IN,
      launcher: PLAIN_LAUNCHER,
      extensions: new Extensions(),
      leftRunning: this.leftRunning,
      ...parts,
    };
    this.roots = roots;
    this.overrides = settings;
    this.editor = editor;
  }

  get busy(): boolean {
    return this.turns.size > 0;
  }

  root(given?: string): string {
    if (this.roots.length === 0) throw new UsageError('No folder is open. Open the project folder first.');
    const root = realRoot(given ?? this.roots[0]);
    if (given === undefined || this.roots.some((known) => realRoot(known) === root)) return root;
    throw new UsageError(`"${given}" is not one of the workspace's folders.`);
  }

  settings(root?: string): Settings {
    return withoutSecrets(this.load(root).settings);
  }

  async prompt(given: Prompt, asker: Client): Promise<Result> {
    checkSize(given.text + (given.input ?? ''));
    const root = this.root(given.root);
    const conversationId = given.conversationId ?? newId();
    const params = { ...given, conversationId, ...attachedTo(root, given) };
    const loaded = this.load(root, params.model);
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.closing.signal, ...(asker.signal ? [asker.signal] : [])]);
    const { client, release } = this.attend(root, asker);
    const before = this.queue;
    this.awaited.abort();
    this.awaited = new AbortController();
    const awaited = this.awaited.signal;
    this.turns.set(stop, conversationId);
    const result = (async (): Promise<Result> => {
      // A turn cancelled while it waits ends at once, and must not touch the running turn's steering.
      await new Promise((resolve) => {
        signal.addEventListener('abort', resolve, { once: true });
        before.then(resolve);
      });
      const steering = signal.aborted ? new Steering() : this.steering;
      const { editor, noticed } = this;
      const ended = await turn(params, {
        ...loaded,
        ...this.parts,
        root,
        editor,
        client,
        signal,
        steering,
        noticed,
        awaited,
      });
      // A warm-up would now push the conversation out of the server's cache.
      if (ended.status !== 'failed' && ended.intent !== 'chat') {
        this.warmed = { model: loaded.settings.model ?? '', until: Date.now() + CACHED_MS };
      }
      return ended;
    })().finally(() => {
      release();
      this.turns.delete(stop);
    });
    this.queue = Promise.allSettled([before, result]).then(() => {});
    return result;
  }

  /** False when no running task takes the message, which is then for `prompt`. A job or an image needs its own turn. */
  steer({ text, attachments: given, root: named, conversationId }: ParamsOf<'handrail/steer'>): boolean {
    checkSize(text);
    const root = named === undefined ? this.steering.root : this.root(named);
    const attached = root === undefined || commandIn(text) ? undefined : attachedTo(root, { text, attachments: given });
    const taken =
      attached?.images.length === 0 &&
      this.steering.add({ text, root, conversationId, attachments: attached.attachments });
    if (!taken) this.awaited.abort();
    return taken;
  }

  cancel(): boolean {
    for (const stop of this.turns.keys()) stop.abort();
    return this.busy;
  }

  warm({ root, model }: ParamsOf<'handrail/warm'>): void {
    const loaded = this.load(root, model);
    const name = loaded.settings.model ?? '';
    if (this.busy || (this.warmed.model === name && Date.now() < this.warmed.until)) return;
    this.warmed = { model: name, until: Date.now() + WARM_EVERY_MS };
    // A server that is down is reported by the prompt that follows.
    warmUp(loaded, this.parts, this.closing.signal).catch(() => {});
  }

  async models({ root }: ParamsOf<'handrail/models'>): Promise<ResultOf<'handrail/models'>> {
    const { settings, repositoryModel } = this.load(root);
    const listing = await listModels(settings, this.closing.signal);
    return { ...listing, ...(!repositoryModel && isMissing(listing) && { missing: true }) };
  }

  async pullModel({ root, model }: { root?: string; model?: string }, watcher: PullWatcher): Promise<{ name: string }> {
    return pull(this.load(root, model), { ...watcher, signal: AbortSignal.any([watcher.signal, this.closing.signal]) });
  }

  async folders({ roots, ...message }: ParamsOf<'handrail/folders'>): Promise<ResultOf<'handrail/folders'>> {
    for (const root of roots) this.root(root);
    return { roots: await foldersFor(roots, message, this.closing.signal) };
  }

  /** The project's files that fit `query`, best first, for completing an `@file`. */
  async files(
    { root, query }: { root?: string; query: string },
    most = MOST_COMPLETIONS,
  ): Promise<{ paths: string[] }> {
    const paths = completePath(await listFiles(this.root(root), this.closing.signal), query);
    return { paths: paths.slice(0, most) };
  }

  async skills({ root }: { root?: string }): Promise<{ skills: { name: string; description: string }[] }> {
    const { skills } = await readLibrary(this.root(root), this.settings(root).trusted);
    return { skills: skills.map(({ name, description }) => ({ name, description })) };
  }

  /** A skill hides the job of its name. */
  async commands(params: ParamsOf<'handrail/commands'>): Promise<ResultOf<'handrail/commands'>> {
    const { skills } = await this.skills(params);
    const jobs = JOB_COMMANDS.filter((job) => !skills.some(({ name }) => name === job.name));
    return { commands: [...jobs, ...skills.map((skill) => ({ ...skill, hint: '[TEXT]' }))] };
  }

  async conversations({
    root,
    ...page
  }: ParamsOf<'handrail/conversations'>): Promise<ResultOf<'handrail/conversations'>> {
    const { conversations, more } = listConversations(this.root(root), page);
    const running = new Set(runningElsewhere(this.root(root)).map(({ conversationId }) => conversationId));
    return {
      conversations: conversations.map((one) => (running.has(one.id) ? { ...one, elsewhere: true } : one)),
      more,
    };
  }

  async conversation(params: ParamsOf<'handrail/conversation'>): Promise<ResultOf<'handrail/conversation'>> {
    const root = this.root(params.root);
    // Asked first: a run that ends in between then has its result among the events.
    const running = runningElsewhere(root).filter(({ conversationId }) => conversationId === params.conversationId);
    const events = conversationEvents(root, params.conversationId);
    return { events, ...(running.length > 0 && { elsewhere: running.map(({ runId }) => runId) }) };
  }

  async exportConversation(params: ParamsOf<'handrail/exportConversation'>): Promise<{ markdown: string }> {
    return { markdown: exportMarkdown((await this.conversation(params)).events) };
  }

  async deleteConversation({ root, conversationId }: ParamsOf<'handrail/deleteConversation'>): Promise<null> {
    if ([...this.turns.values()].includes(conversationId)) {
      throw new UsageError('That conversation has a run in progress. Stop it before you delete the conversation.');
    }
    refuseWhileRunning(this.root(root), 'delete the conversation', conversationId);
    deleteConversation(this.root(root), conversationId);
    return null;
  }

  async original({ root, runId, path }: ParamsOf<'handrail/original'>): Promise<ResultOf<'handrail/original'>> {
    return { text: await originalText(this.root(root), runId, path) };
  }

  async undo(params: UndoParams, onEvent?: Client['onEvent']): Promise<UndoResult> {
    this.needIdle(params, 'undo');
    return undoRun(this.root(params.root), params, this.editor, onEvent);
  }

  async redo(params: RedoParams, onEvent?: Client['onEvent']): Promise<UndoResult> {
    this.needIdle(params, 'redo');
    return redoRun(this.root(params.root), params, this.editor, onEvent);
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await this.queue;
    await this.leftRunning.stop();
    await this.parts.extensions?.dispose();
    await shutDownModels();
  }

  /** `asker`, with its run marked as this process's, and with a note on a yes passed on as an addition. */
  private attend(root: string, asker: Client): { client: Client; release(): void } {
    let disown = (): void => {};
    let asked = '';
    const onEvent: Client['onEvent'] = (event) => {
      if (event.type === 'start') disown = own(root, event);
      if (event.type === 'result') disown();
      if (event.type === 'approval') asked = event.kind;
      asker.onEvent(event);
      // A refusal and an answer to "continue" carry their own note to the model.
      const isPlainYes = event.type === 'decision' && event.decision !== 'deny' && !event.rejectedHunks?.length;
      if (isPlainYes && event.reason && asked !== 'continue') this.steering.add({ text: event.reason });
    };
    return { client: { ...asker, onEvent }, release: () => disown() };
  }

  private needIdle({ root, dryRun }: RedoParams, action: string): void {
    if (dryRun) return;
    if (this.busy) throw new UsageError(`A run is in progress. Stop it before you ${action}.`);
    refuseWhileRunning(this.root(root), action);
  }

  private load(root: string | undefined, model?: string): Loaded {
    const loaded = loadSettings(this.root(root), this.overrides);
    return model ? { ...loaded, settings: { ...loaded.settings, model }, repositoryModel: false } : loaded;
  }
}
