import { listed } from '../../shared/text.ts';
import { Denial } from '../base/errors.ts';
import { goOn, type Next, stop } from './exit.ts';
import type { Session } from './session.ts';

const NARROW_AT = 3;
const ASK_AT = 5;

/** What to do after rounds in a row that brought nothing new: a note for the model, or the end. */
export async function unstick({ run, repeats, dialect }: Session): Promise<Next> {
  const { writable, route } = run.policy;
  const stale = repeats?.stale ?? 0;
  if (stale === 0) return goOn('');
  const { files, changed, currentCheck } = run.workingSet;
  const finished = changed.size > 0 && currentCheck?.verdict === 'passed';
  const edits = writable && run.brief.change && !finished;
  const move = edits ? `make the change that is still needed: ${dialect.howToEdit}` : 'give your answer in words';
  if (stale < NARROW_AT) return goOn(`That brought nothing new. Next, ${move}.`);

  const candidates = listed([...files.keys()].slice(-3)) || 'the file that the request needs';
  const choice = edits ? `(1) change ${candidates}: ${dialect.howToEdit}; (2) say what stops you` : move;
  const narrowed = `Stop repeating, or the run ends. Choose now: ${choice}.`;
  if (stale === NARROW_AT) run.guard('narrowed', choice);
  if (stale < ASK_AT) return goOn(narrowed);

  const stuck = stop({ end: 'gave-up', why: 'The model kept repeating itself.' });
  run.guard('stuck', `${stale} rounds brought nothing new`);
  if (stale > ASK_AT || !run.attended || route === 'review') return stuck;
  try {
    const title = 'The model keeps repeating itself. Let it try once more? You can add a hint.';
    const { reason } = await run.approve({ kind: 'continue', title, always: false });
    return goOn(reason ? `The user says: ${reason}` : narrowed);
  } catch (error) {
    if (error instanceof Denial) return stuck;
    throw error;
  }
}
