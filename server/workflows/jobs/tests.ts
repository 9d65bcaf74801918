import { posix } from 'node:path';
import { count, listed, oneLine } from '../../../shared/text.ts';
import type { Section } from '../../agent/context/functions.ts';
import { readable } from '../../agent/context/readable.ts';
import { SymbolIndex } from '../../agent/locate/symbol-index.ts';
import type { Session } from '../../agent/session.ts';
import { traced } from '../../agent/steps.ts';
import type { Workbench } from '../../agent/workbench.ts';
import { nameOf, stemOf } from '../../base/relative.ts';
import { isSource } from '../../code/grammars.ts';
import { subjectOf } from '../../code/modules.ts';
import { routinesOf } from '../../code/routines.ts';
import type { CodeSymbol } from '../../code/symbols.ts';
import { declaresTests, isTestFile } from '../../code/tests/test-files.ts';
import { linesOf, showFile } from '../../project/files/show.ts';
import type { TextFile } from '../../project/files/text-file.ts';
import { sameLanguage, wordPattern } from '../../project/language-server/mentions.ts';
import { listFiles } from '../../project/search/list.ts';
import { isNamed } from '../../proof/goal.ts';
import { carryOut } from '../carry-out.ts';
import { ordinary } from '../task.ts';
import type { Workflow } from '../workflow.ts';
import { openingOf, said } from './support/opening.ts';
import { untestedIn } from './support/untested.ts';
import { argumentsOf, plainly } from './support/words.ts';

const ASKS =
  /^(?:\/tests|(?:write|add|create|generate) (?:[\w-]+ ){0,3}(?:tests?|specs?)(?: cases?)? (?:for|of|covering|to cover))\s(.*)/is;
const FILLER = /^(?:the|an?|in|of|and|for|its?|that|this|with|function|method|class|file|module|tests?)$/i;
const [MOST_SUBJECTS, MOST_NEIGHBOURS, MOST_BRANCHES] = [3, 12, 6];
/** In characters. */
const [SMALL_FILE, EXCERPT] = [1200, 700];

/** What is to be tested: some functions of a file, or with none, all of it. */
interface Subject {
  file: TextFile;
  symbols: CodeSymbol[];
  all: CodeSymbol[];
}

async function subjectOfRequest({ run, files }: Workbench, paths: readonly string[]): Promise<Subject | undefined> {
  const index = new SymbolIndex(run, files.read);
  const words = ASKS.exec(plainly(run.request))?.[1]?.match(/[\w$][\w$./-]*\w|\w/g) ?? [];
  const named = paths.filter((path) => isSource(path) && !isTestFile(path) && isNamed(run.brief.fileNames, path));
  const found = (await index.definitions(words.filter((word) => !FILLER.test(word)).slice(0, 6))).filter(
    ({ file }) => !isTestFile(file.path) && (named.length === 0 || named.includes(file.path)),
  );
  const holders = new Set(found.length > 0 ? found.map(({ file }) => file.path) : named);
  const indexed = holders.size === 1 ? await index.in([...holders].join()) : undefined;
  return (
    indexed && {
      file: indexed.file,
      symbols: found.slice(0, MOST_SUBJECTS).map(({ symbol }) => symbol),
      all: indexed.symbols,
    }
  );
}

/** The test file to follow: one that the request names, or is named after the subject, or uses it. */
async function neighbourOf(
  { run, files }: Workbench,
  { file, symbols }: Subject,
  candidates: readonly string[],
): Promise<TextFile | undefined> {
  const isNamedAfter = (path: string): boolean =>
    [stemOf(file.path), ...symbols.map(({ short }) => short)].includes(subjectOf(path));
  const rank = (path: string): number =>
    4 * Number(isNamed(run.brief.fileNames, path)) + 2 * Number(isNamedAfter(path));
  const scored: [TextFile, number][] = [];
  for (const path of candidates.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_NEIGHBOURS)) {
    const test = await readable(files, path);
    if (test) scored.push([test, rank(path) + Number(symbols.some(({ short }) => wordPattern(short).test(test.text)))]);
  }
  return scored.sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Its imports, and one of its tests. */
async function showNeighbour(test: TextFile, { symbols }: Subject): Promise<Section[]> {
  const routines = (await routinesOf(test.path, test.text))?.routines ?? [];
  const tests = routines.filter(({ name, title }) => title ?? /^(?:test_|Test)/.test(name));
  const short = tests.filter(({ start, end }) => end - start <= EXCERPT);
  const uses = short.findLast(({ start, end }) =>
    symbols.some((symbol) => test.text.slice(start, end).includes(symbol.short)),
  );
  const example = uses ?? short.at(-1);
  const ranges =
    test.text.length <= SMALL_FILE || !example
      ? [{ budget: SMALL_FILE + 200 }]
      : [
          { budget: EXCERPT, from: 1, to: Math.max(1, (routines[0]?.line ?? 1) - 1) },
          { budget: EXCERPT + 200, from: example.line, to: example.lastLine },
        ];
  return ranges.map((range) => showFile(test, range)).map(({ text, shown }) => ({ text, shown: [shown] }));
}

/** Tried only where the tests may run with no question. */
async function gapsIn(
  { run, commands, checker }: Workbench,
  { file, symbols, all }: Subject,
  related: string[],
): Promise<string> {
  const { plan, lab, baseline } = checker;
  const check = await plan.of(file.path);
  if (!check || related.length === 0 || !(await commands.preapproved(check.command, check.cwd))) return '';
  const scope = { check, command: await baseline.part(check, related) };
  const action = {
    name: 'check',
    args: {},
    wording: (): [string, string] => ['Finding', `untested lines in ${file.path}`],
  };
  const { parts } = await traced(run, action, async () => {
    const branches = await untestedIn(file, symbols.length > 0 ? symbols : all, lab, scope);
    const lines = linesOf(file.text);
    const rows = branches
      ?.slice(0, MOST_BRANCHES)
      .map(({ from, to }) => `${from}${to > from ? `-${to}` : ''}: ${oneLine(lines[from - 1] ?? '', 70)}`);
    const text = rows?.length ? `The related tests never run these lines of ${file.path}:\n${rows.join('\n')}` : '';
    return { parts: [{ text }], outcome: branches ? count(branches.length, 'place') : 'it cannot be told' };
  });
  return parts[0]?.text ?? '';
}

/** Beside the neighbour, and named as it is. A small model would otherwise put tests among the code. */
function placeFor({ file }: Subject, { path }: TextFile): string {
  const name = nameOf(path).replace(subjectOf(path), () => stemOf(file.path));
  const place = posix.join(posix.dirname(path), name);
  return isTestFile(place) ? place : path;
}

async function opening(session: Session, subject: Subject, paths: readonly string[]): Promise<Section> {
  const { bench, window } = session;
  const { file, symbols } = subject;
  const related = await bench.checker.plan.related({ cwd: '.' }, [file.path]);
  const others = paths.filter((path) => declaresTests(path) && sameLanguage(file.path, path));
  const neighbour = await neighbourOf(bench, subject, [...new Set([...related, ...others])]);
  const ranges =
    symbols.length > 0 && file.text.length > EXCERPT ? symbols.map(({ from, to }) => ({ from, to })) : [{}];
  const code = ranges.map((range) => showFile(file, { ...range, budget: (window.share * 0.6) / ranges.length }));
  return openingOf(session, [
    ...code.map(({ text, shown }) => ({ text, shown: [shown] })),
    said(await gapsIn(bench, subject, related)),
    ...(neighbour ? await showNeighbour(neighbour, subject) : []),
    said(
      `Write tests that check the results of ${listed(symbols.map(({ qualified }) => qualified)) || file.path}, and leave its code as it is.`,
    ),
    said(neighbour && bench.run.policy.onlyWrites ? `The tests go in ${placeFor(subject, neighbour)}.` : ''),
  ]);
}

/** Writes tests for code that exists. The general proof runs them, and breaks the code to see that they notice. */
export const tests: Workflow = {
  name: 'tests',
  route: 'task',
  fits: ({ text, brief }) => ASKS.test(plainly(text)) && brief.items.length <= 1 && !brief.fixes,
  goal: (usual, run) =>
    argumentsOf(run, 'tests') === undefined
      ? usual
      : { ...usual, edits: 'required', addsTests: true, fix: false, mends: undefined },
  run: (turn) =>
    turn.work(async (bench) => {
      const paths = await listFiles(bench.run.root, bench.run.signal);
      const subject = await subjectOfRequest(bench, paths);
      if (!subject) return ordinary(bench, turn);
      return carryOut(bench, turn, { checkFirst: false, opening: (session) => opening(session, subject, paths) });
    }),
};
