import type { Reading } from './result.ts';
import { sum } from './result.ts';

export function readMaven(lines: readonly string[]): Reading | undefined {
  const text = lines.join('\n');
  const totals = (text.match(/Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/gm) ?? []).join('\n');
  if (!totals && !/No tests to run|Tests are skipped|No tests were executed/.test(text)) return undefined;
  const [failed, skipped] = [sum(totals, /(?:Failures|Errors): (\d+)/g), sum(totals, /Skipped: (\d+)/g)];
  return {
    runner: 'maven',
    tests: [],
    counts: { passed: sum(totals, /run: (\d+)/g) - failed - skipped, failed, skipped },
  };
}
