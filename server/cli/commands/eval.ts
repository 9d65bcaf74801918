import { UsageError } from '../../base/errors.ts';
import { renderReport, report } from '../../eval/report/report.ts';
import { parse } from '../args.ts';
import { live } from '../eval-live.ts';

const HELP = `Usage: handrail eval report [DIR...] [--json] [--baseline FILE]
       handrail eval live [options]     (see handrail eval live --help)

"report" grades recorded runs. Each DIR is a workspace, or a folder with logs in it, such as
one that "live" wrote. Without one, it is the current folder.

  --json           print the report as JSON
  --baseline FILE  compare with a report saved from --json
`;

export async function main(argv: string[]): Promise<number> {
  if (argv[0] === 'live') return live(argv.slice(1));
  const parsed = parse(argv, HELP, { json: { type: 'boolean' }, baseline: { type: 'string' } });
  if (!parsed) return 0;
  const [action, ...folders] = parsed.positionals;
  if (action !== 'report') throw new UsageError('Use "eval report" or "eval live". See --help.');
  const made = report(folders.length > 0 ? folders : ['.'], parsed.values.baseline);
  process.stdout.write(parsed.values.json ? `${JSON.stringify(made, null, 2)}\n` : renderReport(made));
  return 0;
}
