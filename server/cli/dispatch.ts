import { format } from 'node:util';
import { plain } from '../../shared/text.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';

/** Each has a file in `commands/`, loaded only when it is used. */
const COMMANDS = new Map([
  ['run', 'do one task, or answer one question'],
  ['undo', "undo the folder's latest run that changed files"],
  ['conversations', 'list, export or delete conversations'],
  ['clean', 'delete old recovery files'],
  ['models', 'list or pull models'],
  ['doctor', 'check the model server, the settings and the editors'],
  ['setup', 'configure Helix'],
  ['eval', 'grade recorded runs, or try a model on live cases'],
  ['lsp', 'serve editors and scripts on standard input and output'],
]);

const HELP = `Handrail is a coding agent for the models you run yourself.

Usage: handrail COMMAND [options]

${[...COMMANDS].map(([name, about]) => `  ${name.padEnd(15)}${about}`).join('\n')}

  -h, --help     show this, or a command's options
  -v, --version  show the version
`;

async function start([name, ...rest]: string[]): Promise<number> {
  if (name === 'help' && rest[0]) return start([rest[0], '--help']);
  if (name === 'help' || name === '--help' || name === '-h' || name === '--version' || name === '-v') {
    process.stdout.write(name.includes('v') ? `${VERSION}\n` : HELP);
    return 0;
  }
  if (name === undefined) throw new UsageError(`No command given.\n\n${HELP}`);
  if (!COMMANDS.has(name)) throw new UsageError(`Unknown command "${name}". See handrail --help.`);
  const command: { main(argv: string[]): Promise<number> } = await import(`./commands/${name}.ts`);
  return command.main(rest);
}

export async function dispatch(argv: string[]): Promise<never> {
  // Libraries log to stdout, which belongs to the protocol and to --json.
  console.log = console.info = console.debug = (...parts) => void process.stderr.write(`${format(...parts)}\n`);
  // A closed pipe must not end the process before it has cleaned up.
  process.stdout.on('error', () => {});
  process.stderr.on('error', () => {});
  const code = await start(argv).catch((error) => {
    process.stderr.write(`handrail: ${plain(messageOf(error))}\n`);
    return error instanceof UsageError ? 2 : 1;
  });
  for (const stream of [process.stdout, process.stderr]) await new Promise((flushed) => stream.write('', flushed));
  process.exit(code);
}
