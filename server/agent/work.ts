import type { Attachment } from '../../shared/methods.ts';
import { paragraphs } from '../../shared/text.ts';
import { Commands } from '../commands/commands.ts';
import { describeEnvironment } from '../commands/environment.ts';
import { startChecklist } from '../context/checklist.ts';
import { openingContext } from '../context/opening.ts';
import type { Route } from '../dialects/dialect.ts';
import type { Recall } from '../history/recall.ts';
import { splitWork } from '../intent/work-items.ts';
import type { Model } from '../models/model.ts';
import type { Scope } from '../service/logged-run.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import { Files } from '../workspace/files.ts';
import { Checker } from './check-steps.ts';
import type { Exit } from './exit.ts';
import { ANSWER_ONLY, loop } from './loop.ts';
import { Session } from './session.ts';
import type { Steering } from './steering.ts';
import { TaskSupervisor } from './task.ts';

export interface Job {
  route: Exclude<Route, 'review'>;
  attachments: Attachment[];
  earlier: Recall;
  steering: Steering;
}

async function open(session: Session, checker: Checker, { route, attachments, earlier }: Job): Promise<void> {
  const { scope, bench, profile, window } = session;
  const { fixCheck, change } = scope.asks;
  const aboutCheck = fixCheck || (!change && /\btests?\b/i.test(scope.request));
  const checksFirst = route === 'task' && profile.tiny && aboutCheck && scope.enabled('baseline-check');
  const baseline = checksFirst ? await checker.baseline() : undefined;
  const failure = scope.workingSet.currentCheck?.verdict === 'failed' ? baseline : undefined;
  const paths = await listFiles(scope.root, scope.signal);
  const recent = profile.tiny && attachments.length === 0 ? earlier.changedFiles.slice(-2) : [];
  // A tiny model that has only to write code would copy the folders into its reply.
  const wantsEnvironment = route === 'task' && !(profile.tiny && change);
  const [environment, opening] = await Promise.all([
    wantsEnvironment && describeEnvironment(scope, paths),
    openingContext(scope, bench.files, {
      attachments: [...attachments, ...recent.map((path) => ({ kind: 'file' as const, path }))],
      budget: window.share,
      failure,
      paths,
      tiny: profile.tiny,
    }),
  ]);
  session.open(paragraphs(opening.text, baseline), opening.shown, () =>
    paragraphs(environment, earlier.text, scope.request),
  );
}

/** A turn that needs the project: a task, a question or a plan. */
export async function work(scope: Scope, model: Model, job: Job): Promise<Exit> {
  const { route, earlier, steering } = job;
  const files = new Files(scope);
  const commands = new Commands(scope, files);
  try {
    if (route === 'task')
      startChecklist(scope, earlier.openItems.length > 0 ? earlier.openItems : splitWork(scope.request));
    const session = new Session(scope, { run: scope, files, commands }, model, route);
    const checker = new Checker(session);
    await open(session, checker, job);
    const supervisor = route === 'task' ? new TaskSupervisor(session, checker, steering) : ANSWER_ONLY;
    const exit = await loop(session, supervisor, scope.settings.maxSteps);
    if (route === 'plan') startChecklist(scope, splitWork(exit.answer ?? ''));
    return exit;
  } finally {
    steering.close();
    await commands.dispose();
    await files.dispose();
  }
}
