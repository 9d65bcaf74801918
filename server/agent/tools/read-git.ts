import { count, oneLine } from '../../../shared/text.ts';
import { Refusal } from '../../base/errors.ts';
import { inRepository } from '../../base/git.ts';
import type { Run } from '../../base/run.ts';
import { quoteAll } from '../../base/shell.ts';
import { parseScript } from '../../code/shell/parse.ts';
import { gitRead, lookAtGit } from '../../project/commands/git-look.ts';
import { loneWords } from '../../project/commands/policy/prefix.ts';
import { runCommand } from './run-command.ts';
import type { Tool } from './tool.ts';

const TRACE_OUTPUT = 4000;

/** Whole lines from the start: a diff or a log with its middle cut out would mislead. */
function headOf(output: string, budget: number): string {
  if (output.length <= budget) return output;
  const head = output.slice(0, output.lastIndexOf('\n', budget) + 1 || budget);
  return `${head}[${count(output.slice(head.length).split('\n').length, 'more line')}: use --stat, or name a file]`;
}

const readGit: Tool<{ command: string; args?: string[] }> = {
  name: runCommand.name,
  kind: 'read',
  wording: runCommand.wording,
  description: 'git status, diff, log or blame.',
  parameters: { command: runCommand.parameters.command, args: runCommand.parameters.args },
  example: { command: 'git diff' },
  readOnly: true,
  briefing: ({ policy }) => (policy.taught ? 'To read git, reply with a line: RUN git diff' : ''),
  async run({ command, args = [] }, { run, budget }) {
    const line = `${command} ${quoteAll(args)}`.trim();
    const read = gitRead(run.root, loneWords(await parseScript(line)) ?? []);
    if (!read) {
      run.guard('read-only', runCommand.name);
      throw new Refusal(
        'This turn is read-only, so nothing was changed or run. Only one plain git status, diff, log or blame runs.',
      );
    }
    const { ok, output } = await lookAtGit(run, read);
    const label = oneLine(line, 80);
    const shown = headOf(output, budget - 200) || '(nothing)';
    const outcome = ok ? count(output ? output.split('\n').length : 0, 'line') : oneLine(output, 100);
    const parts = [{ text: `${label}${ok ? '' : ' failed'}\n${shown}`, label, facts: shown }];
    return { parts, outcome, failed: !ok, output: headOf(output, TRACE_OUTPUT) };
  },
};

/** In a turn that cannot change anything, this takes the place of `run_command`. */
export function gitTools({ policy, settings, root }: Run): (typeof readGit)[] {
  return !policy.writable && settings.trusted && inRepository(root) ? [readGit] : [];
}
