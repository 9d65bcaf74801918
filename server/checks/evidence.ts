import { resolve } from 'node:path';
import { count } from '../../shared/text.ts';
import { readSmall } from '../code/manifests.ts';
import type { Ending } from '../commands/commands.ts';
import { missingProgram } from '../commands/remedies.ts';
import { type Counts, countTests, filesPassedWhole } from './counts.ts';
import type { Standing } from './standing.ts';

export interface Finding {
  verdict: 'passed' | 'failed' | 'void';
  /** Such as `2 tests`; may be empty. */
  detail: string;
}

/** The runner's counts, without files that node:test calls a pass although none of their tests ran. */
function realCounts(output: string, folder: string): Counts | undefined {
  const counts = countTests(output);
  const empty = filesPassedWhole(output).filter((file) => {
    const source = readSmall(resolve(folder, file), '.');
    return source !== undefined && (source.includes('node:test') || !/assert|expect|throw|exit|should/.test(source));
  });
  return counts && { ...counts, ran: Math.max(0, counts.ran - empty.length) };
}

/** What a finished command proves, or undefined if it is no check. */
export function findingOf(
  { role, hollow }: Standing,
  { exitCode, output, killed }: Ending,
  folder: string,
): Finding | undefined {
  if (role === 'none') return undefined;
  const counts = realCounts(output, folder);
  if (counts?.failed && !killed) {
    const detail =
      counts.ran >= counts.failed ? `${counts.failed} of ${count(counts.ran, 'test')}` : count(counts.failed, 'test');
    return { verdict: 'failed', detail };
  }
  if (role !== 'check' && !(role === 'every-file' && counts?.ran && exitCode === 0)) return undefined;
  if (killed) return { verdict: 'failed', detail: killed };
  if (exitCode === 0) {
    if (hollow || counts?.ran === 0) return { verdict: 'void', detail: hollow ?? 'it ran no tests' };
    return { verdict: 'passed', detail: counts?.ran ? count(counts.ran, 'test') : '' };
  }
  // A test that misses a program and goes on to fail has still failed.
  const neverStarted =
    !counts && (exitCode === 127 || /Error 127|: No module named [\w.]+$|is not recognized/m.test(output));
  const missing = neverStarted && missingProgram(output);
  if (missing) return { verdict: 'void', detail: `${missing} is not installed` };
  // A suite that fails to load also counts no tests, and that is a failure.
  const foundNone = counts?.ran === 0 && (exitCode === 5 || /No test(?:s| files) found/.test(output));
  return foundNone ? { verdict: 'void', detail: 'it ran no tests' } : { verdict: 'failed', detail: '' };
}
