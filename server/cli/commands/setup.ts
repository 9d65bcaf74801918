import { realpathSync } from 'node:fs';
import { listed } from '../../../shared/text.ts';
import { UsageError } from '../../base/errors.ts';
import { findProgram } from '../../base/shell.ts';
import { parse } from '../args.ts';
import { ConfigFile } from '../helix/config-file.ts';
import { AUTO_SAVE, configuredLanguages, DISPLAY, mergeLanguages, mergeSettings } from '../helix/merge.ts';
import { DEFAULT_SERVERS, installedServers } from '../helix/servers.ts';

const HELP = `Usage: handrail setup helix [options]

Prints your languages.toml with Handrail added beside each language's servers.

  --write           merge it into the file, after making a backup
  --languages LIST  only these and Markdown, separated by commas; by default, ${DEFAULT_SERVERS.size} common ones and those in your file
  --config          with --write, also set up config.toml: the trace on screen, and F2 to prompt
  --auto-save       with --write, also turn on auto-save, so that a check never waits for :w
`;

const OPTIONS = {
  write: { type: 'boolean' },
  languages: { type: 'string' },
  config: { type: 'boolean' },
  'auto-save': { type: 'boolean' },
} as const;

/** `handrail` if an editor will find it, which excludes the folders that npm adds to PATH for one command. */
function launcher(): string[] {
  const found = findProgram('handrail')?.includes('node_modules') === false;
  return found ? ['handrail', 'lsp'] : [process.execPath, realpathSync(process.argv[1] ?? ''), 'lsp'];
}

/** Each language with the servers it has now. One whose servers cannot be learnt is left alone. */
async function currentServers(text: string, only: string | undefined): Promise<Map<string, readonly string[]>> {
  const own = configuredLanguages(text);
  // A request is written in a Markdown buffer.
  const names = [...new Set([...(only?.match(/[^\s,]+/g) ?? [...own.keys(), ...DEFAULT_SERVERS.keys()]), 'markdown'])];
  const installed = await Promise.all(names.map((name) => (own.get(name) ? [] : installedServers(name))));
  const servers = new Map<string, readonly string[]>();
  for (const [index, name] of names.entries()) {
    const known = installed[index] ?? DEFAULT_SERVERS.get(name);
    if (known) servers.set(name, known);
    else if (only) throw new UsageError(`The servers of "${name}" are unknown. Check it with: hx --health ${name}`);
  }
  const unasked = names.filter((_, index) => !installed[index]);
  const note = (what: string, which: string[]): unknown =>
    which.length > 0 && process.stderr.write(`hx --health did not answer for ${listed(which, 4)}: ${what}.\n`);
  note(
    'assumed the servers of Helix 25.07',
    unasked.filter((name) => servers.has(name)),
  );
  note(
    'left as it is',
    unasked.filter((name) => !servers.has(name)),
  );
  return servers;
}

function preview(file: ConfigFile, merged: string): string {
  const optional = mergeSettings('', [...DISPLAY, ...AUTO_SAVE])
    .trimEnd()
    .replace(/^(?=.)/gm, ' ')
    .replace(/^/gm, '#');
  return `# All of ${file.path}, with Handrail added. To save it: handrail setup helix --write

${merged.trimEnd()}

# Optional, for config.toml. To merge these too, add --config and --auto-save.
#
${optional}
`;
}

export async function main(argv: string[]): Promise<number> {
  const parsed = parse(argv, HELP, OPTIONS, 1);
  if (!parsed) return 0;
  const { values, positionals } = parsed;
  if (positionals[0] !== 'helix') throw new UsageError('Only Helix needs setting up this way: handrail setup helix');

  const languages = new ConfigFile('languages.toml');
  const merged = mergeLanguages(languages.text, launcher(), await currentServers(languages.text, values.languages));
  if (!values.write) {
    process.stdout.write(preview(languages, merged));
    return 0;
  }
  // Both files are merged before either is written, so that an error changes nothing.
  const settings = [...(values.config ? DISPLAY : []), ...(values['auto-save'] ? AUTO_SAVE : [])];
  const config = settings.length > 0 ? new ConfigFile('config.toml') : undefined;
  const configured = mergeSettings(config?.text ?? '', settings);
  const report = [
    languages.save(merged),
    config?.save(configured),
    !values.config && 'Add --config to see the trace on screen and prompt with F2.',
    !values['auto-save'] && 'Add --auto-save, or type :w when the trace asks for it before a check.',
    'In Helix, write a comment such as "# ai: fix the failing test" and press space a.',
  ];
  process.stdout.write(`${report.filter(Boolean).join('\n')}\n`);
  return 0;
}
