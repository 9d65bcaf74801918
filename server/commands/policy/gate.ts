import { oneLine } from '../../../shared/text.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import type { Run } from '../../base/run.ts';
import { shellComplaint } from '../../base/shell.ts';
import { parseScript } from '../../code/shell/parse.ts';
import type { Place } from '../../workspace/paths.ts';
import { isListed, storeCommand, storedCommands } from './allowed.ts';
import { dangerOf } from './danger.ts';

async function listed(run: Run, command: string): Promise<boolean> {
  return isListed(command, await parseScript(command), [...run.settings.allow, ...storedCommands(run.root)]);
}

/** Whether `command` would run at the root with nobody being asked. */
export async function isPreapproved(run: Run, command: string): Promise<boolean> {
  if (!run.settings.trusted) return false;
  return (run.settings.commands === 'auto' || (await listed(run, command))) && !(await dangerOf(command, run.root));
}

/** A typing slip is the model's to mend, and no question for the user. */
async function refuseBadSyntax(command: string): Promise<void> {
  if ((await parseScript(command)).shape !== 'broken') return;
  const complaint = shellComplaint(command);
  if (complaint) throw new Refusal(`Not run: ${oneLine(complaint)}. Fix the syntax.`);
}

/** Resolves when `command` may run in `cwd`, and throws when it may not. */
export async function approveCommand(run: Run, command: string, cwd: Place): Promise<void> {
  await refuseBadSyntax(command);
  const danger = await dangerOf(command, run.root, cwd.absolute);
  if (!danger && (await listed(run, command))) return;
  const title = `Run ${oneLine(command, 120)}${cwd.path === '.' ? '' : ` in ${oneLine(cwd.path, 60)}`}`;
  const { always } = await run.approve({ kind: 'command', title, command, cwd: cwd.path, danger, always: !danger });
  if (!always || danger) return;
  try {
    storeCommand(run.root, command);
  } catch (error) {
    run.emit({ type: 'notice', level: 'warning', text: `The command is allowed only once: ${messageOf(error)}` });
  }
}
