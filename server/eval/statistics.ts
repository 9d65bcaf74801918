export type Interval = [low: number, high: number];

const Z_95 = 1.96;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The 95% interval of the median from order statistics, which assumes no distribution. Under 9 values, the range. */
export function medianInterval(values: readonly number[]): Interval {
  const sorted = values.toSorted((a, b) => a - b);
  const n = sorted.length;
  let outside = 0;
  // The chance that at most `outside + 1` values lie below the median is binomial.
  let logTerm = Math.log(n) - n * Math.LN2;
  for (let tail = (n + 1) / 2 ** n; tail <= 0.025; tail += Math.exp(logTerm)) {
    outside++;
    logTerm += Math.log((n - outside) / (outside + 1));
  }
  return [sorted[outside] ?? Number.NaN, sorted[n - 1 - outside] ?? Number.NaN];
}

/** Wilson's 95% interval for a share seen in `n` independent tries. */
export function shareInterval(share: number, n: number): Interval {
  const spread = Z_95 ** 2 / n;
  const centre = (share + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * share * (1 - share) + spread ** 2 / 4) / (1 + spread);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

export function groupBy<T>(items: readonly T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}
