import type { Run } from '../base/run.ts';

/** Whether a command was asked for, and none has run. */
export function nothingRun({ brief, workingSet }: Run): boolean {
  return workingSet.commands.size === 0 && brief.runs;
}

/** Whether the request can be met only by changing a file. What git or an outside tool did may show that it was other work. */
export function needsEdit({ brief, workingSet }: Run): boolean {
  if (brief.inquires) return false;
  if (!brief.change || brief.fixCheck || brief.fileNames.length > 0) return brief.change;
  const worked = [...workingSet.commands.values()].filter(({ exitCode }) => exitCode === 0);
  if (brief.aboutRepository && worked.some(({ command, acts }) => acts && command.startsWith('git '))) return false;
  const calls = worked.filter(({ command }) => command.startsWith('mcp '));
  return calls.length === 0 || (brief.ordersChange && !calls.some(({ external }) => external));
}

/** Whether a command has done something that a model may truthfully call a change, such as a commit. */
export function hasActed({ workingSet }: Run): boolean {
  return [...workingSet.commands.values()].some(({ acts, external, exitCode }) => (acts || external) && exitCode === 0);
}

/** The last command that was meant to do something, if it failed. */
export function failedAct({ workingSet }: Run): string | undefined {
  const last = [...workingSet.commands.values()].findLast(({ acts }) => acts);
  return last && last.exitCode !== 0 ? last.command : undefined;
}
