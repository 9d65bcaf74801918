/**
 * Renders each piece within a fair share of `budget` characters, and keeps their order. The shortest go first, so
 * what they leave goes to the others.
 */
export function shareOut<T extends { text: string }>(budget: number, pieces: readonly ((share: number) => T)[]): T[] {
  const entries = pieces.map((render) => ({ render, result: render(budget) }));
  let [spare, waiting] = [budget, entries.length];
  for (const entry of entries.toSorted((a, b) => a.result.text.length - b.result.text.length)) {
    const share = Math.floor(spare / waiting--);
    if (entry.result.text.length > share) entry.result = entry.render(Math.max(share, 0));
    spare -= entry.result.text.length;
  }
  return entries.map(({ result }) => result);
}

/** The first `items` that fit in `budget` characters with a separator after each. */
export function fitting(items: readonly string[], budget: number, separator = '\n'): string[] {
  let used = 0;
  const end = items.findIndex((item) => {
    used += item.length + separator.length;
    return used > budget;
  });
  return items.slice(0, end < 0 ? undefined : end);
}
