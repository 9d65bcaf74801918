import { paragraphs } from '../../../shared/text.ts';
import { type Exit, goOn, type Next } from '../../agent/exit.ts';
import { loop } from '../../agent/loop.ts';
import type { Step } from '../../agent/steps.ts';
import { isTestFile } from '../../code/tests/test-files.ts';
import { failuresOf } from '../../proof/lab.ts';
import { carryOut, type Specialist, type Start } from '../carry-out.ts';
import { TaskSupervisor } from '../ending/supervisor.ts';
import type { Workflow } from '../workflow.ts';
import { Attempts } from './attempts.ts';
import { repairFreely } from './free.ts';
import { Judge } from './judge.ts';
import { LedRepair } from './led.ts';
import { reproduce } from './reproduction.ts';

/** Shows the model the code that its new test executes, once that test fails. */
class TestFirst extends TaskSupervisor {
  private located = false;

  constructor(private readonly start: Start) {
    super(start.session, start.checks, start.steering);
  }

  override async afterSteps(steps: readonly Step[]): Promise<Next> {
    const { session, checks, opening } = this.start;
    const { workingSet } = session.run;
    const next = await super.afterSteps(steps);
    const paths = [...workingSet.changed.keys()];
    const wroteTest = steps.some(({ diff }) => diff !== undefined) && paths.every(isTestFile);
    const red = next.kind === 'continue' && wroteTest && !this.located ? await checks.whole('') : undefined;
    if (next.kind !== 'continue' || !red) return next;
    if (red.verdict === 'passed')
      return goOn(paragraphs(next.note, 'That test passes, so it does not show the fault yet.'));
    const wanted = failuresOf(red).filter(({ file = '', unloaded }) => paths.includes(file) && !unloaded);
    if (wanted.length === 0) return next;
    this.located = true;
    const { text, shown } = await opening.again({ ...red, wanted });
    session.see(shown);
    return goOn(paragraphs(next.note, text && `That test runs this code:\n\n${text}`));
  }
}

/** A green suite says nothing about a reported fault, so a model that can write a test is asked for one. */
async function testFirst(start: Start): Promise<Exit | undefined> {
  const { session, opening } = start;
  const { run, bench } = session;
  if (run.policy.onlyWrites || (await bench.checker.plan.at('.')).length === 0) return undefined;
  const cue = (): string =>
    paragraphs('Unless a test already fails because of this, first add one that does.', session.dialect.cue());
  session.open(opening.text, opening.shown, opening.head, cue);
  return loop(session, new TestFirst(start), run.settings.maxSteps);
}

/** Takes a task on when there is evidence to start from: a test that fails, and a function to suspect. */
export const repair: Specialist = async (given) => {
  const { bench, run } = given.session;
  const { policy, brief, workingSet } = run;
  if (!policy.repairs || !brief.change || brief.testChanges || workingSet.checklist.length > 0) return undefined;
  const { fix, mends } = bench.checker.goal();
  const isReport = !given.opening.located.failing && mends === 'fault';
  const reproduction = isReport ? await reproduce(bench, given.opening.located.paths) : undefined;
  if (isReport && !reproduction) return fix && !brief.aboutCheck ? testFirst(given) : undefined;

  const start = reproduction ? { ...given, opening: await given.opening.again(reproduction.red) } : given;
  const { failing, suspects } = start.opening.located;
  const judge = failing && suspects.length > 0 && (await Judge.of(bench.checker.lab, failing));
  if (!judge) return undefined;
  const attempts = new Attempts(start.session, failing, judge, reproduction?.keep);
  return attempts.withLead(
    await (policy.writesFunctions ? new LedRepair(start, attempts).run() : repairFreely(start, attempts)),
  );
};

/** Any change may turn out to be a fix: the check decides that, and not the wording. */
export const fix: Workflow = {
  name: 'fix',
  route: 'task',
  fits: ({ brief }) => brief.change,
  run: (turn) => turn.work((bench) => carryOut(bench, turn, { specialist: repair })),
};
