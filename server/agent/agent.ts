import { startChecklist } from '../context/checklist.ts';
import { CheckSteps } from './check-steps.ts';
import { loop } from './loop.ts';
import { type Given, open } from './open.ts';
import { Session } from './session.ts';
import type { Steering } from './steering.ts';
import { type Retries, TaskSupervisor } from './task.ts';
import type { Strategy } from './workbench.ts';

/** A task: the model edits and runs commands until the evidence says that it is finished. */
export function agent(
  given: Given,
  steering: Steering,
  retries: (session: Session, checks: CheckSteps) => Retries,
): Strategy {
  return async (bench) => {
    const { run } = bench;
    const { openItems } = given.earlier;
    startChecklist(run, openItems.length > 0 ? openItems : run.brief.items);
    const session = new Session(bench);
    const checks = new CheckSteps(session);
    await open(session, given, run.policy.checksFirst && run.brief.aboutCheck ? await checks.baseline() : undefined);
    const supervisor = new TaskSupervisor(session, checks, steering, retries(session, checks));
    return loop(session, supervisor, run.settings.maxSteps);
  };
}
