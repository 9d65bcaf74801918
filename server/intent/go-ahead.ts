import { ordersChange } from './asks.ts';
import { smallTalk } from './chat.ts';
import { clausesOf, sentencesOf } from './clauses.ts';
import { continuesWork } from './follow-up.ts';

const RESERVATION = /[\s,.]+(?:but|except|without)\s/i;

/** The message says to go on, perhaps with a reservation that orders no work of its own: "go ahead, but keep the name". */
export function resumesWork(text: string): boolean {
  const found = RESERVATION.exec(text.slice(0, 200));
  if (!found) return continuesWork(text);
  const [first, rest] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
  // "Yes, but" more often objects than agrees.
  if (!continuesWork(first) || smallTalk(first) || rest.includes('?')) return false;
  return !ordersChange(sentencesOf(rest).flatMap(clausesOf));
}
