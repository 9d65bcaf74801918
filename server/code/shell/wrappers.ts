import { afterOptions, programOf } from './script.ts';

/** Programs that run their arguments, each with those of its options that take a value. */
const WRAPPERS = new Map<string, string[]>(
  Object.entries({
    env: ['-u', '--unset', '-C', '--chdir'],
    timeout: ['-s', '--signal', '-k', '--kill-after'],
    time: ['-f', '-o'],
    nice: ['-n', '--adjustment'],
    ionice: ['-c', '-n'],
    stdbuf: ['-i', '-o', '-e'],
    exec: ['-a'],
    npx: ['-p', '--package'],
    flock: ['-w', '-E', '--timeout'],
    watch: ['-n', '--interval'],
    strace: ['-o', '-e'],
    ...Object.fromEntries(
      'bunx busybox builtin caffeinate call chronic chrt command coproc cross-env nohup setsid taskset unbuffer xvfb-run'
        .split(' ')
        .map((name) => [name, []]),
    ),
  }),
);

/** These take one more argument before the command, such as a duration. */
const WITH_OPERAND = /^(?:timeout|flock|taskset|chrt)$/;
const RUNNER = /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:npm|pnpm|yarn|bundle) exec|(?:pnpm|yarn) dlx)$/;

export const SHELL = /^(?:ba|z|da|k|a|c|tc|fi)?sh$/;

/** The command that a wrapper such as `env` or `timeout` runs, or undefined if `words` is not one. */
export function wrapped(words: readonly string[]): string[] | undefined {
  const program = programOf(words);
  if (RUNNER.test(`${program} ${words[1]}`)) return afterOptions(words.slice(2), ['--with', '--package']);
  const valued = WRAPPERS.get(program);
  if (!valued || (program === 'command' && /^-[vV]$/.test(words[1] ?? ''))) return undefined;
  const rest = afterOptions(words.slice(1), valued).slice(WITH_OPERAND.test(program) ? 1 : 0);
  const start = rest.findIndex((word) => !/^\w+=|^--$/.test(word));
  return start < 0 ? [] : rest.slice(start);
}

/** The text that `sh -c`, `eval` and their like run. */
export function inlineScript(words: readonly string[]): string | undefined {
  const program = programOf(words);
  const after = (flag: RegExp): string[] | undefined => {
    const index = words.findIndex((word) => flag.test(word));
    return index > 0 ? words.slice(index + 1) : undefined;
  };
  if (program === 'eval') return words.slice(1).join(' ');
  if (program === 'trap') return afterOptions(words.slice(1))[0];
  if (program === 'watch') return wrapped(words)?.join(' ');
  if (/^(?:cmd|powershell|pwsh)$/.test(program)) return after(/^(?:\/[ck]|-c(?:ommand)?)$/i)?.join(' ');
  if (program === 'env') {
    const split = words.map((word) => word.replace(/^(?:-[iv]*S|--split-string=?)/, ''));
    return split.some((word, index) => word !== words[index]) ? split.join(' ') : undefined;
  }
  const isShell = SHELL.test(program);
  if (!isShell && !/^(?:flock|script|npx)$/.test(program)) return undefined;
  if (program === 'npx' && !words[1]?.startsWith('-')) return undefined;
  const rest = after(/^-[a-z]{0,8}c[a-z]{0,8}$|^--(?:command|call)$/);
  return rest && afterOptions(rest, ['-o'])[0];
}

const BUILT_IN = /^(?:add|audit|ci|dlx|exec|i|info|init|install|link|ls|outdated|pack|publish|remove|update|why)$/;

/** The package.json script that `npm test`, `yarn build` and their like run. */
export function packageScript(words: readonly string[]): { name: string; args: string[] } | undefined {
  const program = programOf(words);
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(program)) return undefined;
  const quiet = words.slice(1).filter((word) => !/^(?:-s|--silent|--quiet|--)$/.test(word));
  const [verb = '', ...args] = quiet;
  if (/^run(?:-script)?$/.test(verb)) return args[0] ? { name: args[0], args: args.slice(1) } : undefined;
  if (program === 'bun') return undefined;
  if (/^(?:t|tst|test)$/.test(verb)) return { name: 'test', args };
  const implied = program === 'npm' ? /^(?:start|stop)$/.test(verb) : /^\w/.test(verb) && !BUILT_IN.test(verb);
  return implied ? { name: verb, args } : undefined;
}
