import { operands, programOf } from '../code/shell/script.ts';
import { programsThat } from './languages.ts';

const TEST = programsThat('test', '(?:swift|mix) test');
const BUILD = programsThat('build', 'swift build');
/** With one of these, a runner exits 0 without having checked anything. */
const IDLE =
  /^(?:--(?:version|help|collect-only|co|list|listTests|no-run|dry-run|init|showConfig|markers|fixtures)|-h|-version|-list|-dumpversion|-D(?:skipTests|maven\.test\.(?:skip|failure)).*)$/;
const REWRITES_SNAPSHOTS = /^(?:jest|vitest) (?:\S+ )*(?:-u|--update\w*)(?: |$)/;
const TRIVIAL = /^(?:echo|printf|true|:|exit|cd|pwd|ls|cat|tee|tail|head|sleep|set|export|touch|mkdir|rm|date|)$/;
/** Options that change how a run is reported, and not what it runs. */
const COSMETIC =
  /^(?:-[vqsxB]+|-r[a-zA-Z]|--(?:verbose|quiet|silent|no-color|no-header|nocapture|offline|run|runInBand|ci|no-fail-fast|batch-mode)|--(?:tb|color|reporter|test-reporter)=.*|-count=1|--|\.|\.\/)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|bun|python|ruby|perl|php|java|lua|(?:ba|z)?sh)$/;

/** One command that is left when wrappers and package scripts are opened up. */
export interface Invocation {
  /** The same for `python3 -m pytest -q` and `pytest`. */
  words: string[];
  /** Variables that might narrow it. */
  assigns: string[];
  decisive: boolean;
  kind: 'test' | 'build' | 'trivial' | 'other';
}

export function canonical(given: string[]): string[] {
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

export function kindOf(words: string[]): Invocation['kind'] {
  const line = words.join(' ');
  const inline = /^(?:node|python) -[ecp] /.test(line) ? words[2] : undefined;
  const saysOnly =
    inline !== undefined &&
    /^(?:(?:console\.log|print)\((?:'[^']*'|"[^"]*"|\d*)\)|process\.exit\(0?\)|pass|0|);?$/.test(inline);
  if (TRIVIAL.test(words[0] ?? '') || saysOnly) return 'trivial';
  const kind = TEST.test(line) ? 'test' : BUILD.test(line) ? 'build' : 'other';
  const idle =
    words.some((word) => IDLE.test(word) && (kind !== 'other' || word === '--version')) ||
    REWRITES_SNAPSHOTS.test(line);
  // `gcc -v` with its option dropped compiles nothing.
  return idle || /^(?:gcc|g\+\+|cc|clang|rustc|javac)$/.test(line) ? 'trivial' : kind;
}

/** The file that a step runs as a program. */
export function fileOf({ words }: Invocation): string | undefined {
  const [program = '', ...args] = words;
  if (program.startsWith('./')) return program.slice(2);
  if (args.some((arg) => /^-[ecp]$/.test(arg))) return undefined;
  const runs = /^(?:go|deno|bun) run$/.test(words.slice(0, 2).join(' '));
  const file = runs ? operands(args)[1] : INTERPRETER.test(program) ? operands(args)[0] : undefined;
  return file?.replace(/^\.\//, '');
}
