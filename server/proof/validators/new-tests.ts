import { nameOf } from '../../base/relative.ts';
import { isSource } from '../../code/grammars.ts';
import { importsOf } from '../../code/imports.ts';
import { readSmall } from '../../code/manifests.ts';
import { Modules } from '../../code/modules.ts';
import { type Routine, routinesOf } from '../../code/routines.ts';
import { testedFiles } from '../../code/tested-files.ts';
import { conventionsOf } from '../../code/tests/conventions.ts';
import { isTestFile } from '../../code/tests/test-files.ts';
import type { Probes } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import { listFiles } from '../../project/search/list.ts';
import type { Change, ChangedFile } from '../change.ts';
import { within } from '../checks/plan.ts';
import type { Finding } from '../finding.ts';
import { AS_IT_IS, failuresOf, type Observed, type Scope, telling, type Variant } from '../lab.ts';
import type { Parts } from '../parts.ts';
import { fails, variantWith } from '../probing.ts';
import { partOf, passingChecks, wholeOf } from '../scopes.ts';
import type { Validator } from '../validator.ts';
import { addedLines } from '../work.ts';
import { oldCode } from './old-code.ts';

const MOST_READ = 3000;
const MOST_PARSED = 12;

interface Subject {
  file: Pick<ChangedFile, 'path' | 'after'>;
  routine: Routine;
  probes: Probes;
}

function wordsOf(test: ChangedFile, { units }: Change): Set<string> {
  const tests = units.filter(({ path, isTest }) => isTest && path === test.path).map(({ routine }) => routine?.code);
  return new Set([...addedLines(test.before, test.after), ...tests].join('\n').match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));
}

/** For tests that call no function: the files whose values they use, or which they name, as a program to start. */
async function filesUsedBy(test: ChangedFile, change: Change, paths: readonly string[]): Promise<string[]> {
  const words = wordsOf(test, change);
  const product = paths.filter((path) => !isTestFile(path));
  const modules = new Modules(product);
  const used = (await importsOf(test.path, test.after ?? '')).filter(({ names }) =>
    names.some((name) => words.has(name)),
  );
  const added = addedLines(test.before, test.after).join('\n');
  return [
    ...used.flatMap((one) => modules.resolve(test.path, one)),
    ...product.filter((path) => added.includes(nameOf(path))),
  ];
}

/** The functions that new tests are about: those that changed, and those of the product that the tests name. */
async function subjectsOf(
  test: ChangedFile,
  change: Change,
  paths: readonly string[],
  root: string,
): Promise<Subject[]> {
  const words = wordsOf(test, change);
  const changed = change.units.filter(({ isTest, routine, file }) => routine && !isTest && file.side === 'product');
  const defines = (path: string): boolean =>
    [
      ...(readSmall(root, path) ?? '').matchAll(/\b(?:def|fn|func(?: \([^)]*\))?|function|const|exports\.) ?([\w$]+)/g),
    ].some(([, name = '']) => words.has(name));
  const kin = paths.filter((path) => isSource(path) && !isTestFile(path)).slice(0, MOST_READ);
  const tested = await testedFiles({ path: test.path, text: test.after ?? '' }, paths);
  const own = test.side === 'product' ? [test.path] : [];
  const subjects: Subject[] = [];
  for (const path of [
    ...new Set([...changed.map(({ path }) => path), ...own, ...tested, ...kin.filter(defines)]),
  ].slice(0, MOST_PARSED)) {
    const after = change.files.find((file) => file.path === path)?.after ?? readSmall(root, path) ?? '';
    const { routines = [] } = (await routinesOf(path, after)) ?? {};
    const probes = languageOf(path)?.probes;
    const isChanged = ({ line }: Routine): boolean => changed.some((unit) => unit.path === path && unit.line === line);
    for (const routine of routines)
      if (probes && !routine.markedTest && (isChanged(routine) || words.has(routine.name)))
        subjects.push({ file: { path, after }, routine, probes });
  }
  return subjects;
}

/** Such a test fails on the old code whatever it asserts. */
function callsNewFunction(test: ChangedFile, change: Change): boolean {
  const words = wordsOf(test, change);
  return change.units.some(
    ({ isTest, routine, file }) =>
      !isTest && routine && words.has(routine.name) && !file.was?.routines.some(({ name }) => name === routine.name),
  );
}

/** Wrong answers come first, since a test that only calls a function also notices a crash. */
function brokenForms(subjects: readonly Subject[]): Variant[] {
  const forms = subjects.map(({ routine, probes }) => {
    const wrong = probes.wrong?.(routine.results) ?? [];
    return wrong.length > 0 ? wrong : [probes.fail('', '', true)];
  });
  const variants = [0, 1].map((at) =>
    variantWith(
      subjects.flatMap(({ file, routine: { entry } }, index) =>
        entry ? [{ file, entry, statement: forms[index]?.[at] ?? forms[index]?.[0] ?? '' }] : [],
      ),
    ),
  );
  return variants.slice(0, Math.max(0, ...forms.map(({ length }) => length)));
}

/** Whether a failure is one of the tests that the run wrote. Where none is named, any failure has to do. */
function noticesIn(observed: Observed, names: readonly string[], loading: boolean): boolean {
  const failures = failuresOf(observed);
  if (!fails(observed) || failures.length === 0) return fails(observed);
  if (failures.every(({ unloaded }) => unloaded)) return loading;
  return names.length === 0 || failures.some(({ name }) => names.some((own) => name.includes(own)));
}

async function notices(test: ChangedFile, change: Change, scope: Scope, { run, lab, goal }: Parts): Promise<boolean> {
  const paths = await listFiles(run.root, run.signal);
  const subjects = await subjectsOf(test, change, paths, run.root);
  const old = (goal().fix && !callsNewFunction(test, change)) || subjects.length === 0 ? oldCode(change) : undefined;
  const imported = subjects.length > 0 || old ? [] : await filesUsedBy(test, change, paths);
  const absent = imported.length > 0 ? [new Map(imported.map((path) => [path, null]))] : [];
  const units = change.units.filter(({ path, isTest }) => isTest && path === test.path);
  // A title that is worked out as the tests run cannot be looked for in their results.
  const names = units
    .map(({ name = '' }) => name.split(/[$%]/, 1)[0] ?? '')
    .map((name) => conventionsOf(test.path).reportedAs?.(name) ?? name);
  for (const variant of [...(old ? [old] : []), ...brokenForms(subjects), ...absent]) {
    const broken = await lab.run(variant, scope);
    if (!broken || !noticesIn(broken, names, subjects.length === 0)) continue;
    // Other tests of the same run that pass show that the lab is not the cause.
    if (broken.results.counts?.passed) return true;
    const control = telling(await lab.run(AS_IT_IS, scope));
    return control !== undefined && !fails(control);
  }
  return false;
}

/** New tests fail when the code that they are about is broken. */
export const newTestsNotice: Validator = {
  async find(change, parts) {
    const findings: Finding[] = [];
    for (const test of change.files.filter(({ path }) => change.newTests.includes(path))) {
      for (const witness of passingChecks(parts).filter(({ check }) => within(check.cwd, test.path))) {
        const scope = (await partOf(witness, [test.path], parts)) ?? wholeOf(witness, parts);
        if (!(await notices(test, change, scope, parts))) continue;
        findings.push({ kind: 'proof', code: 'notices', about: { path: test.path } });
        break;
      }
    }
    return findings;
  },
};
