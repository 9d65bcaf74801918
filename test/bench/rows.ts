import { median } from '../../server/eval/statistics.ts';

/** One line of the benchmark's table. */
export function atMost(name, value, limit, detail = '') {
  return { name, value, target: `at most ${limit}`, met: value <= limit, detail };
}

export function atLeast(name, value, limit, detail = '') {
  return { name, value, target: `at least ${limit}`, met: value >= limit, detail };
}

/** Runs the measurements in turn, `rounds` times over, so that a busy moment hits them alike. Gives each one's results. */
export async function alternate(rounds, measurements) {
  const results = measurements.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, measure] of measurements.entries()) results[i].push(await measure());
  }
  return results;
}

/** The ratio of the medians of one field in two lists of results. */
export function ratio(name, [ours, theirs], field, limit) {
  const [a, b] = [ours, theirs].map((results) => median(results.map((result) => result[field])));
  return atMost(name, a / b, limit, `${a.toFixed(1)} / ${b.toFixed(1)} ${field.endsWith('MiB') ? 'MiB' : 'ms'}`);
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return { ms: performance.now() - began };
}
