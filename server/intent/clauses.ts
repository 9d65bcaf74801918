import { smallTalk } from './chat.ts';
import { ownLines } from './pasted.ts';
import { JOINERS, LEAD_INS } from './vocabulary/requests.ts';
import { type Clause, sentences, words } from './words.ts';

const MAX_PLEASANTRY_WORDS = 6;

function isPleasantry(clause: Clause): boolean {
  const kinds = clause.length <= MAX_PLEASANTRY_WORDS ? smallTalk(clause.join(' ')) : undefined;
  return kinds?.every((kind) => kind === 'greeting' || kind === 'social') ?? false;
}

/** The user's own sentences, without pasted code and output. */
export function sentencesOf(text: string): string[] {
  return sentences(ownLines(text).join('\n'));
}

export function clausesOf(sentence: string): Clause[] {
  return sentence
    .split(/[,，、،—(]|:\s|\s-\s|\s(?=without\b)/)
    .flatMap((part) => JOINERS.split(words(part)))
    .filter((clause) => !isPleasantry(clause))
    .map((clause) => LEAD_INS.skip(clause))
    .filter((clause) => clause.length > 0);
}
