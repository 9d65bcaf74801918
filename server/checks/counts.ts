/** How many tests ran, skipped ones aside, and how many of those failed. */
export interface Counts {
  ran: number;
  failed: number;
}

/** The sum of the numbers that `pattern` captures. */
function sum(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((total, match) => total + Number(match[1]), 0);
}

function linesOf(text: string, pattern: RegExp): string {
  return (text.match(pattern) ?? []).join('\n');
}

function tally(text: string, passed: RegExp, failed: RegExp): Counts | undefined {
  if (text === '') return undefined;
  return { ran: sum(text, passed) + sum(text, failed), failed: sum(text, failed) };
}

const PASSED = /\b(\d+) (?:passed|passing)\b/g;
const FAILED = /\b(\d+) (?:failed|failing|errors?)\b/g;

function unittest(output: string): Counts | undefined {
  if (!/^Ran \d+ tests? in /m.test(output)) return undefined;
  const verdicts = linesOf(output, /^(?:OK|FAILED|NO TESTS RAN) \(.*/gm);
  const ran = sum(output, /^Ran (\d+) tests? in /gm) - sum(verdicts, /skipped=(\d+)/g);
  return { ran: Math.max(0, ran), failed: sum(verdicts, /(?<!expected )(?:failures|errors)=(\d+)/g) };
}

function maven(output: string): Counts | undefined {
  const total = linesOf(output, /Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/gm);
  if (!total)
    return /No tests to run|Tests are skipped|No tests were executed/.test(output) ? { ran: 0, failed: 0 } : undefined;
  return {
    ran: sum(total, /run: (\d+)/g) - sum(total, /Skipped: (\d+)/g),
    failed: sum(total, /(?:Failures|Errors): (\d+)/g),
  };
}

/** Go counts nothing, so a package that passed stands for its tests unless each one is listed. */
function go(output: string): Counts | undefined {
  const packages = output.match(/^(?:ok {2}|\? {3}|FAIL)\t.*/gm);
  if (!packages) return undefined;
  const listed = (verdict: string): number => output.split(`--- ${verdict}: `).length - 1;
  if (output.includes('=== RUN')) return { ran: listed('PASS') + listed('FAIL'), failed: listed('FAIL') };
  return packages.every((line) => line.includes('[no test'))
    ? { ran: 0, failed: 0 }
    : { ran: Number.NaN, failed: listed('FAIL') };
}

const READERS: ((output: string) => Counts | undefined)[] = [
  // node:test
  (output) =>
    tally(linesOf(output, /^[#ℹ] (?:pass|fail|cancelled) +\d+$/gm), /pass +(\d+)/g, /(?:fail|cancelled) +(\d+)/g),
  // jest, vitest, cargo, mocha
  (output) =>
    tally(
      linesOf(output, /^ {0,8}(?:Tests:? {2,}(?:\d|no tests)|test result: |\d+ (?:passing|failing)\b).*/gm),
      PASSED,
      FAILED,
    ),
  // pytest
  (output) => tally(linesOf(output, /^=* ?(?:\d+ [a-z]+|no tests ran).{0,200} in \d[\d.]*s\b/gm), PASSED, FAILED),
  unittest,
  maven,
  go,
  (output) =>
    /^(?:Error: )?No test(?:s| files) found|^1\.\.0\b|^0 examples,/m.test(output) ? { ran: 0, failed: 0 } : undefined,
];

/** What the test runners in `output` report. `ran` is NaN where some ran and the runner does not say how many. */
export function countTests(output: string): Counts | undefined {
  const found = READERS.flatMap((read) => read(output) ?? []);
  if (found.length === 0) return undefined;
  return found.reduce((a, b) => ({ ran: a.ran + b.ran, failed: a.failed + b.failed }));
}

/** node:test reports a file that registers no test as one test that passed. These are such files. */
export function filesPassedWhole(output: string): string[] {
  return [...output.matchAll(/^(?:ok \d+ -|✔) (.{1,400}\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/gm)].map(
    (match) => match[1] ?? '',
  );
}
