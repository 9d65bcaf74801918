import { type ParseArgsConfig, parseArgs } from 'node:util';
import { messageOf, UsageError } from '../base/errors.ts';

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>;

/** Parses a command's arguments. On `--help` it prints `help` and gives undefined. */
export function parse<const O extends Options>(
  argv: string[],
  help: string,
  options: O,
  maxPositionals = Number.POSITIVE_INFINITY,
): Parsed<O> | undefined {
  let parsed: ReturnType<typeof parseArgs>;
  try {
    parsed = parseArgs({
      args: argv,
      options: { ...options, help: { type: 'boolean', short: 'h' } },
      allowPositionals: true,
    });
  } catch (error) {
    throw new UsageError(`${messageOf(error).split(/\.\s/)[0]}. See --help.`);
  }
  if (parsed.values.help) {
    process.stdout.write(help);
    return undefined;
  }
  const extra = parsed.positionals[maxPositionals];
  if (extra !== undefined) throw new UsageError(`Unexpected argument "${extra}". See --help.`);
  return parsed as Parsed<O>;
}

export function numberFlag(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+(\.\d+)?$/.test(value)) throw new UsageError(`--${flag} takes a positive number, not "${value}".`);
  return Number(value);
}
