import type { Result } from '../../shared/events.ts';
import { oneLine } from '../../shared/text.ts';
import type { Exit } from '../agent/exit.ts';
import { Memory } from '../agent/memory.ts';
import type { Steering } from '../agent/steering.ts';
import type { Editor } from '../base/editor.ts';
import { Denial, messageOf } from '../base/errors.ts';
import { recoveryFolder } from '../base/folders.ts';
import { newId } from '../base/hash.ts';
import { earlierRuns } from '../base/history/recall.ts';
import { policyFor } from '../base/policy.ts';
import type { Loaded } from '../base/settings/load.ts';
import { carriedFrom } from '../intent/carried.ts';
import { ToolsRefused } from '../models/features.ts';
import type { Model } from '../models/model.ts';
import { proofOf } from '../proof/prove.ts';
import { statusOf } from '../workflows/ending/status.ts';
import { summarise } from '../workflows/ending/summary.ts';
import type { Turn } from '../workflows/workflow.ts';
import { goalFor, type Parts, workWith } from './bench.ts';
import { type Client, LoggedRun } from './logged-run.ts';
import { type Prompt, routeOf } from './route.ts';

export interface TurnOptions extends Loaded, Parts {
  root: string;
  editor: Editor;
  client: Client;
  signal: AbortSignal;
  steering: Steering;
  noticed: Set<string>;
  /** Aborts when another message waits for this turn. */
  awaited?: AbortSignal;
}

const ONCE = { once: true };

async function chooseModel(run: LoggedRun, { connect, repositoryModel: localOnly }: TurnOptions): Promise<Model> {
  const { settings, signal, approve, emit } = run;
  const started = Date.now();
  const model = await connect({
    settings,
    signal,
    localOnly,
    approve,
    onActivity: (activity) =>
      emit({ type: 'activity', phase: 'downloading', elapsedMs: Date.now() - started, ...activity }),
  });
  run.policy = policyFor(model.info, run.policy.route, settings);
  const { name, backend, contextTokens, remote, picked } = model.info;
  emit({
    type: 'model',
    name,
    backend,
    contextTokens,
    dialect: run.policy.dialect,
    remote: !!remote,
  });
  if (picked) emit({ type: 'notice', level: 'info', text: `No model was named, so ${name} was picked.` }, ONCE);
  if (model.info.note) emit({ type: 'notice', level: 'warning', text: model.info.note }, ONCE);
  if (remote) {
    emit(
      {
        type: 'notice',
        level: 'warning',
        text: `Prompts and files leave this machine for a remote model at ${remote}.`,
      },
      ONCE,
    );
  }
  return model;
}

/** Plan mode changes nothing unasked, and a message such as "ok" is too little to leave it on. */
async function leavePlanMode(run: LoggedRun, steering: Steering): Promise<void> {
  const title = 'Leave Plan mode for this turn, and carry out the plan';
  const { reason } = await run.approve({ kind: 'continue', title, always: false }).catch((error) => {
    const text = 'The plan is kept. To carry it out, say so in Agent mode.';
    if (error instanceof Denial) run.emit({ type: 'notice', level: 'info', text });
    throw error;
  });
  if (reason) steering.add({ text: reason });
}

function exitFor(error: unknown): Exit {
  return error instanceof Denial ? { end: 'needs-user' } : { end: 'broke', why: oneLine(messageOf(error), 600) };
}

/** One prompt, from its route to its result. Whatever goes wrong after `start` is reported in the result. */
export async function turn(params: Prompt, options: TurnOptions): Promise<Result> {
  const { root, settings, signal, steering } = options;
  const started = Date.now();
  const conversationId = params.conversationId ?? newId();
  const all = earlierRuns(root, conversationId);
  const routed = await routeOf(params, all, options);
  const { called, earlier, request, brief, intent, reason, mode, workflow, route } = routed;
  const memory = new Memory(earlier, all, params.input, params.images);
  for (const event of all.flatMap(({ events }) => events)) if (event.type === 'notice') options.noticed.add(event.text);
  const followsChanges = earlier.runs.some(({ result }) => result?.changedFiles.length);
  const policy = policyFor({ tools: false }, route, settings);
  const overtaken = new AbortController();
  const run = new LoggedRun({
    ...options,
    signal: AbortSignal.any([signal, overtaken.signal]),
    conversationId,
    request,
    brief,
    policy,
    followsChanges,
  });

  run.emit({
    type: 'start',
    text: params.text,
    intent,
    reason,
    mode,
    root,
    recoveryDir: recoveryFolder(root, run.id),
  });
  for (const warning of options.warnings) run.emit({ type: 'notice', level: 'warning', text: warning }, ONCE);
  if (route === 'task')
    for (const event of carriedFrom(earlier.runs, params.text, earlier.resumed !== undefined)) run.emit(event);
  if (intent === 'task' && route === 'task') steering.open(run);
  const yielding: Turn['yielding'] = async (proving) => {
    const giveWay = (): void => overtaken.abort();
    steering.close();
    if (options.awaited?.aborted) giveWay();
    options.awaited?.addEventListener('abort', giveWay);
    return proving().finally(() => {
      options.awaited?.removeEventListener('abort', giveWay);
      steering.open(run);
    });
  };
  const work = async (): Promise<Exit> => {
    const model = await chooseModel(run, options);
    const job = { run, model, workflow, mode, called };
    return workflow.run({
      ...job,
      steering,
      yielding,
      toolbox: options.toolbox,
      given: { attachments: params.attachments ?? [], earlier: memory },
      work: (strategy, tools) => workWith(strategy, job, options, tools),
    });
  };
  let exit: Exit;
  try {
    run.signal.throwIfAborted();
    if (routed.leavesPlanMode) await leavePlanMode(run, steering);
    // A server that turns out to refuse tools does so at the first request, and is then spoken to in text.
    exit = await work().catch((error) =>
      error instanceof ToolsRefused && settings.dialect === 'auto' ? work() : Promise.reject(error),
    );
  } catch (error) {
    exit = exitFor(error);
  }
  steering.close();
  if (signal.aborted) exit = { end: 'gave-up' };
  else if (run.recordFailure) exit = exitFor(run.recordFailure);
  else if (overtaken.signal.aborted) exit = { end: 'finished', why: 'The proof gave way to the next message.' };
  const status = statusOf(run, goalFor({ run, workflow }), exit, signal.aborted);

  const summary = summarise(run, exit, status);
  memory.leave(run, summary);
  const { changed, commandChanges } = run.workingSet;
  return run.emit({
    type: 'result',
    status,
    intent,
    changedFiles: [...changed.keys()],
    summary,
    commandChanges: [...commandChanges],
    ...(exit.evidence && { proof: proofOf(exit.evidence) }),
    ms: Date.now() - started,
  }) as Result;
}
