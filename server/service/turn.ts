import type { Result } from '../../shared/events.ts';
import type { PromptParams } from '../../shared/methods.ts';
import { oneLine } from '../../shared/text.ts';
import { chat } from '../agent/chat.ts';
import type { Exit } from '../agent/exit.ts';
import type { Steering } from '../agent/steering.ts';
import { summarise } from '../agent/summary.ts';
import { work } from '../agent/work.ts';
import type { Editor } from '../base/editor.ts';
import { Denial, messageOf } from '../base/errors.ts';
import { recoveryFolder } from '../base/folders.ts';
import { newId } from '../base/hash.ts';
import { profileOf } from '../dialects/profile.ts';
import { earlierRuns, recall } from '../history/recall.ts';
import { readAsks } from '../intent/asks.ts';
import { classify } from '../intent/classify.ts';
import { continuesWork } from '../intent/follow-up.ts';
import { connect } from '../models/connect.ts';
import type { Model } from '../models/model.ts';
import type { Loaded } from '../settings/load.ts';
import { type Client, Scope } from './logged-run.ts';

export interface TurnOptions extends Loaded {
  root: string;
  editor: Editor;
  client: Client;
  signal: AbortSignal;
  steering: Steering;
}

async function chooseModel(scope: Scope, localOnly: boolean): Promise<Model> {
  const { settings, signal, approve, emit } = scope;
  const started = Date.now();
  const model = await connect({
    settings,
    signal,
    localOnly,
    approve,
    onActivity: (activity) =>
      emit({ type: 'activity', phase: 'downloading', elapsedMs: Date.now() - started, ...activity }),
  });
  const { name, backend, contextTokens, remote, picked } = model.info;
  emit({
    type: 'model',
    name,
    backend,
    contextTokens,
    dialect: profileOf(model.info, settings).dialect,
    remote: !!remote,
  });
  if (picked) emit({ type: 'notice', level: 'info', text: `No model was named, so ${name} was picked.` });
  if (remote) {
    emit({
      type: 'notice',
      level: 'warning',
      text: `Prompts and files leave this machine for a remote model at ${remote}.`,
    });
  }
  return model;
}

function exitFor(error: unknown): Exit {
  return error instanceof Denial ? { status: 'blocked' } : { status: 'failed', why: oneLine(messageOf(error), 600) };
}

/** One prompt, from its route to its result. Whatever goes wrong after `start` is reported in the result. */
export async function turn(params: PromptParams, options: TurnOptions): Promise<Result> {
  const { root, settings, signal, steering } = options;
  const started = Date.now();
  const conversationId = params.conversationId ?? newId();
  const mode = params.mode ?? settings.mode;
  const { intent, reason } = params.intent
    ? { intent: params.intent, reason: 'chosen by the user' }
    : classify(params.text);
  const runs = earlierRuns(root, conversationId);
  const earlier = recall(runs, params.text, continuesWork, Math.min(settings.contextTokens / 3, 2400));
  const request = earlier.resumed ? `${params.text}\n${earlier.resumed}` : params.text;
  const asks = readAsks(earlier.resumed ?? params.text);
  const followsChanges = runs.some(({ result }) => result?.changedFiles.length);
  const scope = new Scope({ ...options, conversationId, request, asks, followsChanges });
  const route = mode === 'plan' ? 'plan' : mode === 'ask' || intent === 'question' ? 'question' : 'task';

  scope.emit({
    type: 'start',
    text: params.text,
    intent,
    reason,
    mode,
    root,
    recoveryDir: recoveryFolder(root, scope.id),
  });
  for (const text of options.warnings) scope.emit({ type: 'notice', level: 'warning', text });
  if (intent === 'task' && route === 'task') steering.open(scope);
  let exit: Exit;
  try {
    scope.signal.throwIfAborted();
    const model = await chooseModel(scope, options.repositoryModel);
    const attachments = params.attachments ?? [];
    exit = await (intent === 'chat'
      ? chat(scope, model)
      : work(scope, model, { route, attachments, earlier, steering }));
  } catch (error) {
    exit = exitFor(error);
  }
  steering.close();
  if (signal.aborted) exit = { status: 'cancelled' };
  else if (scope.recordFailure) exit = exitFor(scope.recordFailure);
  else if (exit.status === 'incomplete' && scope.denials.length > 0) {
    exit = { ...exit, status: 'blocked' };
  }

  const { changed, commandChanges } = scope.workingSet;
  return scope.emit({
    type: 'result',
    status: exit.status,
    intent,
    changedFiles: [...changed.keys()],
    summary: summarise(scope, exit),
    commandChanges: [...commandChanges],
    ms: Date.now() - started,
  }) as Result;
}
