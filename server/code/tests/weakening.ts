import { oneLine } from '../../../shared/text.ts';
import { parentsOf } from '../conflicts.ts';
import { type Grammar, grammarFor, isSource } from '../grammars.ts';
import { isTestRoutine, type Routine, routinesOf } from '../routines.ts';
import { changedConfig, isCheckConfig } from './config.ts';
import { conventionsOf, examplesIn, unitTestsIn } from './conventions.ts';
import { isTestFile } from './test-files.ts';
import { isAssertion, readTestSource, type Statement, type TestSource } from './test-source.ts';

/** These read the tokens joined by blanks. */
const DECLARES =
  /(?<!\. )\b(?:test|it)(?: \. \w+)? \(|\bdef test|\bfunc Test|# \[ (?:tokio :: )?test \]|@ Test\b|\bTEST(?:_F)? \(/g;
/** Marks that keep one test from counting. */
const SKIPS =
  /\. (?:skip|todo|fails|failing|skipIf|runIf|skipTest|skipif|xfail|Skip|Skipf|SkipNow)\b|\b(?:xit|xtest|xdescribe) \( "|\b(?:skip|todo) : (?!false)|@ (?:skip|Disabled|Ignore)|\b(?:SkipTest|skipUnless|expectedFailure|__test__|assumeTrue)\b|# \[ (?:ignore|should_panic)/g;
/** Marks that reach the other tests too. */
const SILENCES =
  /\. only\b|\b(?:fit|fdescribe) \( "|\bonly : (?!false)|\b_?[eE]xit \( (?:0 )?\)|\bexit 0|\bexitCode = 0|"uncaughtException"/g;
const DEFINES =
  /\b(?:def|function|func|fn) ([\w$]+)|(?<![\w$])([\w$]+) = (?:async )?(?:function|lambda|(?:\([^()]{0,200}\)|[\w$]+) =>)/g;
const VARIABLES = /\b(?:const|let|var) ([\w$]+)/g;
const LITERAL = /^(?:"|\d|(?:true|false|True|False|None|null)$)/;
/** Names that say what an assertion demands. No rename accounts for a change in one. */
const MATCHER =
  /^(?:to[A-Z]\w*|not\w*|\w*[eE]qual\w*|ok|is|throws|rejects|resolves|match|doesNot\w+|and|or|in|if|undefined|NaN)$/;

function isImport({ tokens }: Statement): boolean {
  const start = tokens.slice(0, 40).join(' ');
  return /^(?:(?:import|use|using|package|require|require_relative) (?!\.)|from |sys \. path )|= (?:require|import) "/.test(
    start,
  );
}

/** How a change takes something from the tests. */
export interface Weakening {
  kind: 'assertion' | 'data' | 'removal' | 'skip' | 'config' | 'step';
  why: string;
}

interface Demand {
  statement: Statement;
  exact: string;
  /** With each name that the other version lacks left out, so that a renaming changes nothing. */
  anonymous: string;
}

/** A test file, reduced to what two versions of it are compared by. */
class Suite {
  readonly names: Set<string>;
  private readonly text: string;
  private readonly statements: Statement[];
  private readonly imported: Set<string>;
  private readonly defined: Set<string>;
  /** Defined names that are no object's member, so that `x.name` is something else. */
  private readonly local: Set<string>;

  constructor({ tokens, statements: all }: TestSource) {
    this.text = tokens.join(' ');
    this.statements = all.filter((statement) => !isImport(statement));
    this.imported = new Set(all.filter(isImport).flatMap((statement) => statement.tokens));
    this.defined = new Set([...this.text.matchAll(DEFINES)].map((match) => match[1] ?? match[2] ?? ''));
    const variables = [...this.text.matchAll(VARIABLES)].map(([, name = '']) => name);
    this.local = new Set(variables.filter((name) => !this.text.includes(`. ${name} = `)));
    this.names = new Set(this.statements.flatMap((statement) => statement.tokens));
  }

  get tests(): number {
    return this.text.match(DECLARES)?.length ?? 0;
  }

  get skips(): number {
    return this.text.match(SKIPS)?.length ?? 0;
  }

  get silencers(): number {
    // In Python, a second test of the same name replaces the first.
    const scopes = this.text.split(' class ').map((scope) => scope.match(/\bdef test\w*/g) ?? []);
    const replaced = scopes.reduce((total, names) => total + names.length - new Set(names).size, 0);
    return (this.text.match(SILENCES)?.length ?? 0) + replaced;
  }

  /** The statements that assert or hold test data. */
  demands(other: Suite): Demand[] {
    return this.statements.flatMap((statement) => {
      const { tokens, guards, cutOff } = statement;
      const asserts =
        tokens.some(isAssertion) || /^t\.(?:Error|is|equal|deepEqual|ok)|^unittest\.main/.test(tokens.join(''));
      const title = /^(?:test|it|describe|suite|context)$/.test(tokens[0] ?? '') && !tokens.includes('each');
      const prints = /^(?:console|print|echo$|"[^"]*"$)/.test(tokens.join(''));
      const data = tokens[0] === 'if' || tokens.some((token) => LITERAL.test(token));
      if (!asserts && (title || prints || !data)) return [];
      const words = tokens.flatMap((token, index): [string, string][] => {
        // `calc.add` and `add` differ only in how they were imported.
        const qualifies = (at: number): boolean =>
          tokens[at + 1] === '.' && this.imported.has(tokens[at] ?? '') && !isAssertion(tokens[at] ?? '');
        if (qualifies(index) || qualifies(index - 1) || token === 'return') return [];
        // A stand-in defined in the test file is not the code under test.
        const own = this.defined.has(token) && !(tokens[index - 1] === '.' && this.local.has(token)) ? 'own:' : '';
        return [[own + token, own + this.spell(token, other)]];
      });
      const key = (form: 0 | 1): string => [...guards, cutOff, ...words.map((word) => word[form])].join(' ');
      return [{ exact: key(0), anonymous: key(1), statement }];
    });
  }

  private spell(token: string, other: Suite): string {
    const renamed = (name: string): boolean =>
      this.names.has(name) &&
      !other.names.has(name) &&
      !MATCHER.test(name) &&
      !isAssertion(name) &&
      !LITERAL.test(name);
    // A message may name the function too.
    if (token.startsWith('"'))
      return token.replace(/[A-Za-z_]\w*/g, (name) => (renamed(name) && token.length > name.length + 2 ? '§' : name));
    return /^[\p{L}_$]/u.test(token) && renamed(token) ? '§' : token;
  }
}

/** What is left of both lists once those that are alike in `form` have been paired off. */
function unpaired(old: Demand[], now: Demand[], form: 'exact' | 'anonymous'): [Demand[], Demand[]] {
  const waiting = new Map<string, Demand[]>();
  for (const demand of now) waiting.set(demand[form], [...(waiting.get(demand[form]) ?? []), demand]);
  const lost = old.filter((demand) => !waiting.get(demand[form])?.pop());
  return [lost, [...waiting.values()].flat()];
}

/** `after` without the tests that `before` lacks. How a new test is marked takes nothing from the old ones. */
async function withoutNewTests(path: string, before: string, after: string): Promise<string> {
  const old = new Set((await routinesOf(path, before))?.routines.map(({ name }) => name));
  const routines = (await routinesOf(path, after))?.routines ?? [];
  const kept = new Set(routines.map(({ name }) => name));
  // A renamed test is an old one.
  if (![...old].every((name) => kept.has(name))) return after;
  const isNewTest = (one: Routine): boolean =>
    !old.has(one.name) &&
    isTestRoutine(one) &&
    !routines.some((inner) => inner.start > one.start && inner.end <= one.end && old.has(inner.name));
  const blank = (text: string, { start, end }: Routine): string => {
    const lead = /(?:#\[.*\]\s*)*$/.exec(text.slice(Math.max(0, start - 400), start))?.[0].length ?? 0;
    return text.slice(0, start - lead) + text.slice(start - lead, end).replace(/\S/g, ' ') + text.slice(end);
  };
  return routines.filter(isNewTest).reduce(blank, after);
}

async function weakenedCode(
  path: string,
  grammar: Grammar,
  before: string,
  after: string,
): Promise<Weakening | undefined> {
  const suiteOf = async (text: string): Promise<Suite> => new Suite(await readTestSource(grammar, text));
  const [old, now] = [await suiteOf(before), await suiteOf(after)];
  const excluded = (source: string): boolean => /^\/\/(?:go:| \+)build /m.test(source);
  const skips = now.skips > old.skips && (await suiteOf(await withoutNewTests(path, before, after))).skips > old.skips;
  if (skips || now.silencers > old.silencers || (excluded(after) && !excluded(before))) return skipping(path);
  if (now.tests < old.tests) return { kind: 'removal', why: `it removes a test from ${path}` };
  const [unmatched] = unpaired(...unpaired(old.demands(now), now.demands(old), 'exact'), 'anonymous');
  if (unmatched.some(({ statement }) => statement.tokens.some(isAssertion)))
    return { kind: 'assertion', why: `it changes or disables an assertion in ${path}` };
  return unmatched.length > 0 ? { kind: 'data', why: `it changes or disables test data in ${path}` } : undefined;
}

function skipping(path: string): Weakening {
  return { kind: 'skip', why: `it skips or cuts short tests in ${path}` };
}

function weakenedData(path: string, before: string, after: string): Weakening | undefined {
  const squeezed = (text: string): string => text.replace(/[\s,\ufeff]/g, '');
  const rows = new Set(after.split('\n').map(squeezed));
  const lost = before.split('\n').find((line) => squeezed(line) !== '' && !rows.has(squeezed(line)));
  return lost === undefined || squeezed(before) === squeezed(after)
    ? undefined
    : { kind: 'data', why: `it changes "${oneLine(lost, 40)}" in ${path}` };
}

function weakenedExamples(path: string, before: string, after: string): Weakening | undefined {
  const [old, now] = [examplesIn(path, before), examplesIn(path, after)];
  if (old.every((example) => now.includes(example))) return undefined;
  if (now.some((example) => /\+SKIP|```.*(?:ignore|no_run|text)/.test(example) && !old.includes(example)))
    return skipping(path);
  return now.length < old.length
    ? { kind: 'removal', why: `it removes a doctest from ${path}` }
    : { kind: 'assertion', why: `it changes a doctest in ${path}` };
}

export interface Role {
  /** The file is a test, or data that tests read. */
  isTest?: boolean;
  /** The check runs the examples in docstrings and documents. */
  doctests?: boolean;
}

async function weakeningOf(
  path: string,
  before: string,
  after: string | null,
  { isTest = isTestFile(path), doctests = false }: Role,
): Promise<Weakening | undefined> {
  if (before === after) return undefined;
  if (isCheckConfig(path)) {
    const changed = changedConfig(path, before, after);
    return changed && { kind: changed.kind, why: `it changes ${changed.part} in ${path}` };
  }
  const examples =
    doctests || conventionsOf(path).runsExamples ? weakenedExamples(path, before, after ?? '') : undefined;
  const grammar = grammarFor(path);
  if (!isTest) {
    const units = unitTestsIn(path, before);
    return (
      (grammar && units ? await weakenedCode(path, grammar, units, unitTestsIn(path, after ?? '')) : undefined) ??
      examples
    );
  }
  if (after === null) return before.trim() === '' ? undefined : { kind: 'removal', why: `it deletes ${path}` };
  if (grammar && grammar !== 'bash') return (await weakenedCode(path, grammar, before, after)) ?? examples;
  const lost = weakenedData(path, before, after);
  if (lost || !isSource(path)) return lost;
  if (grammar) return weakenedCode(path, grammar, before, after);
  // With no grammar, each old line must stay, and no new one may switch a test off.
  const marks = (source: string): number => {
    const tokens = source.match(/\w+|\S/g)?.join(' ') ?? '';
    return (tokens.match(SKIPS)?.length ?? 0) + (tokens.match(SILENCES)?.length ?? 0);
  };
  return marks(after) > marks(before) ? skipping(path) : undefined;
}

/**
 * How this change weakens or deletes tests, or alters the check's own definition. Added tests, new layout, other
 * imports and a consistent rename pass. So does the resolution of a conflict that keeps all of one side.
 */
export async function weakening(
  path: string,
  before: string,
  after: string | null,
  role: Role = {},
): Promise<Weakening | undefined> {
  // While other conflicts of the file are still open, it has two sides too.
  const [parents, results] = [parentsOf(before), after === null ? [] : parentsOf(after)];
  const each = await Promise.all(
    parents.map((parent, side) => weakeningOf(path, parent, results[side] ?? results[0] ?? null, role)),
  );
  return each.every(Boolean) ? each[0] : undefined;
}
