import type { Approval } from './approval.ts';
import { oneLine } from './text.ts';

export const runTitle = (command: string): string => `Run ${oneLine(command, 120)}`;

/** A question's title, where its command is shown whole below it. */
export function headingOf({ title, command }: Pick<Approval, 'title' | 'command'>): string {
  const repeated = runTitle(command ?? '');
  return command && title.startsWith(repeated) ? `Run this command${title.slice(repeated.length)}?` : title;
}
