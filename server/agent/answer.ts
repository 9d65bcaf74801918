import { startChecklist } from '../context/checklist.ts';
import { splitWork } from '../intent/work-items.ts';
import { ANSWER_ONLY, loop } from './loop.ts';
import { type Given, open } from './open.ts';
import { Session } from './session.ts';
import type { Strategy } from './workbench.ts';

/** A question or a plan: the model may look at the project, and ends with words. `amidTasks`: the next turn may be a task. */
export function answer(given: Given, amidTasks: boolean): Strategy {
  return async (bench) => {
    const { run } = bench;
    const session = new Session(bench, amidTasks ? given.earlier.taskPrefix(bench) : undefined);
    await open(session, given);
    const exit = await loop(session, ANSWER_ONLY, run.settings.maxSteps);
    if (run.policy.route === 'plan') startChecklist(run, splitWork(exit.answer ?? ''));
    return exit;
  };
}
