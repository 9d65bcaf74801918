import type { Run } from '../base/run.ts';

/** Whether a command was asked for, and none has run. */
export function nothingRun({ brief, workingSet }: Run): boolean {
  return workingSet.commands.size === 0 && brief.runs;
}

/** Whether the request can be met only by changing a file. Calls of outside tools are evidence that it is other work. */
export function needsEdit({ brief, workingSet }: Run): boolean {
  const calls = [...workingSet.commands.values()].filter(
    ({ command, exitCode }) => command.startsWith('mcp ') && exitCode === 0,
  );
  if (!brief.change || calls.length === 0 || brief.fixCheck || brief.fileNames.length > 0) return brief.change;
  return brief.ordersChange && !calls.some(({ external }) => external);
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
