import { parseTextCalls } from '../../server/dialects/text-calls/parse.ts';
import { ProseStream } from '../../server/dialects/text-calls/stream.ts';
import { readAsks } from '../../server/intent/asks.ts';
import { readClaims } from '../../server/intent/claims.ts';
import { classify } from '../../server/intent/classify.ts';
import { splitWork } from '../../server/intent/work-items.ts';
import { HOSTILE_MESSAGES, HOSTILE_REPLIES } from './hostile.ts';
import { atMost } from './rows.ts';

const TOOLS = [{ name: 'explore', parameters: ['read', 'search', 'find'] }];
const SAMPLE_MS = 50;
/** At ten times the length, linear work gives about 10 and quadratic work 100. */
const LIMIT = 25;

function stream(text) {
  const prose = new ProseStream(TOOLS);
  for (let at = 0; at < text.length; at += 4) prose.push(text.slice(at, at + 4));
}

const READERS = [
  ['classifier', classify, HOSTILE_MESSAGES],
  ['request and claim readers', (text) => [readAsks(text), splitWork(text), readClaims(text)], HOSTILE_MESSAGES],
  ['text-call parser', (text) => parseTextCalls(text, TOOLS), HOSTILE_REPLIES],
  ['text-call stream', stream, HOSTILE_REPLIES],
];

/** The least time of many calls, since noise and warming up only ever add time. */
function fastest(read, text, rounds) {
  let least = Number.POSITIVE_INFINITY;
  for (let calls = 0, spent = 0; calls < rounds || spent < SAMPLE_MS; calls++) {
    const began = performance.now();
    read(text);
    const ms = performance.now() - began;
    least = Math.min(least, ms);
    spent += calls > 0 ? ms : 0;
  }
  return least;
}

export function* linearity({ rounds }) {
  for (const [name, read, inputs] of READERS) {
    const measured = Object.entries(inputs).map(([input, make]) => {
      const [long, short] = [60_000, 6000].map((length) => fastest(read, make(length), rounds));
      return { input, long, growth: long / short };
    });
    const [worst] = measured.toSorted((a, b) => b.growth - a.growth);
    const slowest = Math.max(...measured.map(({ long }) => long));
    const detail = `worst of ${measured.length} inputs: ${worst.input}; slowest ${slowest.toFixed(1)} ms`;
    yield atMost(`${name}: time at 60,000 characters, to 6,000`, worst.growth, LIMIT, detail);
  }
}
