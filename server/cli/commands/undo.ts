import { plain } from '../../../shared/text.ts';
import { NO_EDITOR } from '../../base/editor.ts';
import { realRoot } from '../../base/root.ts';
import { undo } from '../../workspace/recovery/undo.ts';
import { parse } from '../args.ts';
import { paintDiff } from '../style.ts';

const HELP = `Usage: handrail undo [options] [FILE]

Undoes the folder's latest run that changed files, or only its changes to FILE. Run it again to go further back.
A file with later work in it is left alone, and the exit code is then 1. Changes made by commands are not covered.

  --cwd DIR  the workspace; the current folder by default
  --run ID   undo that run instead
  --dry-run  show the diff and change nothing
`;

export async function main(argv: string[]): Promise<number> {
  const options = { cwd: { type: 'string' }, run: { type: 'string' }, 'dry-run': { type: 'boolean' } } as const;
  const parsed = parse(argv, HELP, options, 1);
  if (!parsed) return 0;
  const { values, positionals } = parsed;
  const params = { runId: values.run, path: positionals[0], dryRun: values['dry-run'] };
  const { diff, summary, conflicts } = await undo(realRoot(values.cwd), params, NO_EDITOR);
  process.stdout.write(`${diff && `${paintDiff(diff)}\n\n`}${plain(summary)}\n`);
  return conflicts.length > 0 ? 1 : 0;
}
