import { isTestFile } from './test-files.ts';

const ASSERTION = /\b(?:assert|expect)/;

/** Why this change weakens or deletes tests. */
export function weakening(path: string, before: string, after: string | null): string | undefined {
  if (!isTestFile(path)) return undefined;
  if (after === null) return `it deletes the test file ${path}`;
  const lost = before.split('\n').find((line) => ASSERTION.test(line) && !after.includes(line.trim()));
  return lost && `it changes an assertion in ${path}`;
}
