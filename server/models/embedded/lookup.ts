/** Longer matches than this earn no longer guess. */
const LONG_MATCH = 16;

/**
 * On a CPU a guessed token costs up to half of a written one, so a guess grows with the evidence for it. With the token
 * before it, it fills a multiple of four: llama.cpp takes as long for three as for four.
 */
function lengthFor(matched: number): number {
  if (matched < 3) return 0;
  return matched < 8 ? 3 : matched < LONG_MATCH ? 7 : 15;
}

/** Guesses how `tokens` go on: as they did after the longest, then latest, earlier occurrence of their ending. */
export function guess(tokens: readonly number[]): number[] {
  const last = tokens.length - 1;
  let best = { matched: 0, next: 0 };
  for (let end = last - 1; end >= 0 && best.matched < LONG_MATCH; end--) {
    let matched = 0;
    while (matched < LONG_MATCH && matched <= end && tokens[end - matched] === tokens[last - matched]) matched++;
    if (matched > best.matched) best = { matched, next: end + 1 };
  }
  return tokens.slice(best.next, best.next + lengthFor(best.matched));
}
