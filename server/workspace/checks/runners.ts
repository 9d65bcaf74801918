import { quote } from '../commands/shell.ts';
import { parseScript } from '../commands/syntax/parse.ts';
import { operands, programOf, type Script } from '../commands/syntax/script.ts';
import { inlineScript, packageScript, SHELL, wrapped } from '../commands/syntax/wrappers.ts';
import { makeRecipe, readMakefile, readScripts, readSmall } from './project.ts';

const MAX_DEPTH = 6;

const TEST =
  /^(?:node (?:\S+ )*--test|tsx --test|(?:deno|bun|cargo|go|dotnet|swift|mix|playwright|react-scripts) test|cargo nextest|(?:mvn|gradle) (?:\S+ )*(?:test|verify|check)|make (?:tests?|check)|pytest|unittest|doctest|tox|jest|vitest|mocha|ava|tap|jasmine|rspec|phpunit|ctest|bats)(?: |$)/;
const BUILD =
  /^(?:tsc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|rustc|javac|kotlinc|mypy|pyright|py_compile|compileall|node (?:--check|-c)|(?:cargo|go|dotnet|swift|vite|next) (?:build|check|vet|clippy)|cmake --build|(?:mvn|gradle) (?:\S+ )*(?:compile|package|install|build)|make (?:all|build))(?: |$)|^make$/;
/** With one of these, a runner exits 0 without having checked anything. */
const IDLE =
  /^(?:--(?:version|help|collect-only|co|list|listTests|no-run|dry-run|init|showConfig|markers|fixtures|updateSnapshot|update)|-h|-u|-version|-list|-dumpversion|-D(?:skipTests|maven\.test\.(?:skip|failure)).*)$/;
const TRIVIAL = /^(?:echo|printf|true|:|exit|cd|pwd|ls|cat|tee|tail|head|sleep|set|export|touch|mkdir|rm|date|)$/;
/** Options that change how a run is reported, and not what it runs. */
const COSMETIC =
  /^(?:-[vqsxB]+|-r[a-zA-Z]|--(?:verbose|quiet|silent|no-color|no-header|nocapture|offline|run|runInBand|ci|no-fail-fast|batch-mode)|--(?:tb|color|reporter|test-reporter)=.*|-count=1|--|\.|\.\/)$/;
/** Variables that cannot make a runner pick fewer tests. */
const HARMLESS =
  /^(?:CI|NODE_ENV|NO_COLOR|FORCE_COLOR|PYTHON(?:PATH|DONTWRITEBYTECODE|UNBUFFERED)|RUST_BACKTRACE|TZ|LANG|LC_ALL)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|bun|python|ruby|perl|php|java|lua|(?:ba|z)?sh)$/;

/** One command that is left when wrappers and package scripts are opened up. */
export interface Step {
  /** The same for `python3 -m pytest -q` and `pytest`. */
  words: string[];
  /** Variables that might narrow it. */
  assigns: string[];
  decisive: boolean;
  kind: 'test' | 'build' | 'trivial' | 'other';
}

function canonical(given: string[]): string[] {
  const program = programOf(given)
    .replace(/^(?:python[\d.]*|py)$/, 'python')
    .replace(/^(mvn|gradle)w$/, '$1')
    .replace('py.test', 'pytest');
  const local =
    given[0]?.startsWith('./') && !/^(?:mvn|gradle)$|^python$/.test(program) && !given[0].includes('/.bin/');
  const module = program === 'python' ? given.indexOf('-m') : -1;
  const words = module > 0 ? given.slice(module + 1) : [local ? (given[0] ?? '') : program, ...given.slice(1)];
  return words.filter(
    (word, index) =>
      index === 0 || !(COSMETIC.test(word) || /^(?:unittest discover|vitest run)$/.test(`${words[0]} ${word}`)),
  );
}

function kindOf(words: string[]): Step['kind'] {
  const line = words.join(' ');
  const inline = /^(?:node|python) -[ecp] /.test(line) ? words[2] : undefined;
  const saysOnly =
    inline !== undefined &&
    /^(?:(?:console\.log|print)\((?:'[^']*'|"[^"]*"|\d*)\)|process\.exit\(0?\)|pass|0|);?$/.test(inline);
  if (TRIVIAL.test(words[0] ?? '') || saysOnly) return 'trivial';
  const kind = TEST.test(line) ? 'test' : BUILD.test(line) ? 'build' : 'other';
  const idle = words.some((word) => IDLE.test(word) && (kind !== 'other' || word === '--version'));
  // `gcc -v` with its option dropped compiles nothing.
  return idle || /^(?:gcc|g\+\+|cc|clang|rustc|javac|node|python)$/.test(line) ? 'trivial' : kind;
}

/** The file that a step runs as a program. */
export function fileOf({ words }: Step): string | undefined {
  const [program = '', ...args] = words;
  if (program.startsWith('./')) return program.slice(2);
  if (args.some((arg) => /^-[ecp]$/.test(arg))) return undefined;
  const runs = /^(?:go|deno|bun) run$/.test(words.slice(0, 2).join(' '));
  const file = runs ? operands(args)[1] : INTERPRETER.test(program) ? operands(args)[0] : undefined;
  return file?.replace(/^\.\//, '');
}

/** The shell texts that `words` stands for, where the project's files tell. */
function bodyOf(words: string[], folder: string): string[] | undefined {
  const inline = inlineScript(words);
  if (inline !== undefined) return [inline];
  const script = packageScript(words);
  const scripts = script ? readScripts(folder) : undefined;
  if (!script || !scripts?.has(script.name)) return undefined;
  const main = [scripts.get(script.name), ...script.args.map((arg) => quote(arg))].join(' ');
  return [scripts.get(`pre${script.name}`), main, scripts.get(`post${script.name}`)].filter(
    (text) => text !== undefined,
  );
}

export async function stepsOf(script: Script, folder: string, depth = 0): Promise<Step[]> {
  const steps: Step[] = [];
  for (const command of script.commands) {
    let { words } = command;
    const assigns = [...command.assigns];
    for (let inner = wrapped(words); inner?.length; inner = wrapped(words)) {
      assigns.push(...words.slice(0, -inner.length).flatMap((word) => /^(\w+)=/.exec(word)?.[1] ?? []));
      words = inner;
    }
    const own = { assigns: assigns.filter((name) => !HARMLESS.test(name)), decisive: command.decisive };
    const body = depth < MAX_DEPTH ? bodyOf(words, folder) : undefined;
    const parsed = await Promise.all((body ?? []).map(parseScript));
    if (!body || parsed.some(({ shape }) => shape === 'complex' || shape === 'broken')) {
      const name = packageScript(words);
      const plain = canonical(name ? ['npm', 'run', name.name, ...name.args] : words);
      steps.push({ ...own, words: plain, kind: kindOf(plain) });
      continue;
    }
    for (const inner of parsed) {
      for (const step of await stepsOf(inner, folder, depth + 1)) {
        steps.push({ ...step, assigns: [...own.assigns, ...step.assigns], decisive: own.decisive && step.decisive });
      }
    }
  }
  return steps;
}

/** The shell text behind `make test` or `sh check.sh`, if that is all there is to it. */
function recipeOf(step: Step, folder: string): string | undefined {
  const [program = '', target = ''] = step.words;
  if (program === 'make') {
    const lines = makeRecipe(readMakefile(folder), target)?.map((line) =>
      line.replace(/^@/, '').replace(/^-@?(.*)/, '$1 || true'),
    );
    // What a target depends on may be the real check.
    const alone = new RegExp(`^${target.replace(/\W/g, '.')} *:[ \t]*(?:;|$)`, 'm').test(readMakefile(folder));
    return alone ? ['set -e', ...(lines ?? [])].join('\n') : undefined;
  }
  const file = fileOf(step);
  return file && (SHELL.test(program) || file.endsWith('.sh'))
    ? readSmall(folder, file)?.replace(/^#!.*sh (-\w+)/, 'set $1')
    : undefined;
}

/** Why these steps would exit 0 whatever the state of the code. */
export async function hollowness(steps: Step[], folder: string, depth = 0): Promise<string | undefined> {
  const real = steps.filter(({ kind }) => kind !== 'trivial');
  if (real.length === 0) return 'it checks nothing';
  const hidden = real.filter(({ decisive }) => !decisive);
  if (hidden.length === real.length || hidden.some(({ kind }) => kind === 'test')) return 'it hides its own failures';
  const recipe = real.length === 1 && real[0] && depth < MAX_DEPTH ? recipeOf(real[0], folder) : undefined;
  const script = recipe === undefined ? undefined : await parseScript(recipe);
  // A script that tests `$?` or has branches decides its own status.
  if (!script || script.shape === 'complex' || script.shape === 'broken' || /\$\?|\[ /.test(recipe ?? ''))
    return undefined;
  return hollowness(await stepsOf(script, folder), folder, depth + 1);
}
