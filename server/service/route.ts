import type { Intent } from '../../shared/events.ts';
import type { PromptParams } from '../../shared/methods.ts';
import type { Settings } from '../../shared/settings.ts';
import { type Called, calledSkill } from '../agent/skills/choose.ts';
import type { Brief } from '../base/brief.ts';
import type { RecordedRun } from '../base/history/conversations.ts';
import { type Earlier, hasPlan, recall } from '../base/history/recall.ts';
import type { Route } from '../base/policy.ts';
import { readBrief } from '../intent/brief.ts';
import { classify } from '../intent/classify.ts';
import { resumesWork } from '../intent/go-ahead.ts';
import type { Workflow } from '../workflows/workflow.ts';
import { commandIn, pickWorkflow } from '../workflows/workflows.ts';

export interface Prompt extends PromptParams {
  /** Text for the model to read with the request, such as what was piped in. */
  input?: string;
}

/** What a message is taken to ask for. */
export interface Routed {
  called: Called | undefined;
  earlier: Earlier;
  /** The message, with the work that it resumes. */
  request: string;
  brief: Brief;
  intent: Intent;
  reason: string;
  mode: Settings['mode'];
  leavesPlanMode: boolean;
  workflow: Workflow;
  route: Route;
}

function intentOf({ text, intent, input, images }: Prompt, aboutPlan: boolean): { intent: Intent; reason: string } {
  if (intent) return { intent, reason: 'chosen by the user' };
  if (commandIn(text)) return { intent: 'task', reason: 'It starts a job by name.' };
  const found = classify(text);
  if (aboutPlan && found.intent === 'task') return { intent: 'question', reason: 'It asks about the plan.' };
  return (input || images?.length) && found.intent === 'chat'
    ? { intent: 'question', reason: 'It came with input to read.' }
    : found;
}

/** Reads a message, after `all` the runs of its conversation, and picks its workflow. It needs no model. */
export async function routeOf(
  params: Prompt,
  all: readonly RecordedRun[],
  { root, settings }: { root: string; settings: Settings },
): Promise<Routed> {
  const called = await calledSkill(params.text, root, settings.trusted);
  const text = called?.request ?? params.text;
  const earlier = recall(all, text, resumesWork);
  const chosenMode = params.mode ?? settings.mode;
  const leavesPlanMode = chosenMode === 'plan' && hasPlan(earlier) && earlier.resumed !== undefined;
  const mode = leavesPlanMode ? 'agent' : chosenMode;
  const request = earlier.resumed ? `${text}\n${earlier.resumed}` : text;
  const brief = readBrief(request, earlier.resumed);
  // A question about a plan must not become the plan.
  const aboutPlan = mode === 'plan' && hasPlan(earlier) && brief.wantsAnswer && !brief.change;
  const { intent, reason } = intentOf({ ...params, text }, aboutPlan);
  const plans = mode === 'plan' && !(intent === 'question' && hasPlan(earlier));
  const allowed = plans ? 'plan' : mode === 'ask' || intent === 'question' ? 'question' : 'task';
  const attachments = params.attachments ?? [];
  const workflow = await pickWorkflow({
    text,
    brief,
    intent,
    mode,
    route: allowed,
    root,
    attachments,
    accompanied: !!(params.input || called),
  });
  return {
    called,
    earlier,
    request,
    brief,
    intent,
    reason,
    mode,
    leavesPlanMode,
    workflow,
    route: workflow.route ?? allowed,
  };
}
