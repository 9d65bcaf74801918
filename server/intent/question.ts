import { smallTalk } from './chat.ts';
import {
  DETERMINERS,
  ENQUIRIES,
  HANDS_OFF,
  INNER_INTERROGATIVES,
  INTERROGATIVES,
  PROPOSALS,
} from './vocabulary/questions.ts';
import { ACTION_VERBS, CHANGE_VERBS_ELSEWHERE, JOINERS, LEAD_INS } from './vocabulary/requests.ts';
import { Lexicon, sentences, words } from './words.ts';

/** After one of these a verb is talked about, not asked for: "the fix", "did you rename", "how would I add". */
const BEFORE_A_MENTION = new Lexicon('i, we, you, to, it, they, the, a, an, this, that, does, do, did');
const OBJECTS = new Lexicon('it, them, that, this, one, the, a, an, some');
const TRAILERS = new Lexicon('yet, please, for now, though, thanks');
const MAX_OPENING_CLAUSES = 4;

/** An order with no punctuation before it: "where is the timeout set change it". */
function hidesAnOrder(clause: readonly string[]): boolean {
  return clause.some((_, at) => {
    const length = at > 2 ? ACTION_VERBS.lengthAt(clause, at) : 0;
    return length > 0 && OBJECTS.lengthAt(clause, at + length) > 0 && !BEFORE_A_MENTION.lengthAt(clause, at - 1);
  });
}

function asks(clause: readonly string[], marked: boolean): boolean {
  return ENQUIRIES.opens(clause) || (marked && INTERROGATIVES.opens(clause)) || INNER_INTERROGATIVES.occursIn(clause);
}

/** The "bar" of "between foo and bar", or the "in calc.js" of "in calc.js, what is x?". */
function isFragment(clause: readonly string[]): boolean {
  if (ACTION_VERBS.opens(clause)) return false;
  return clause.length === 1 || (clause.length <= 4 && DETERMINERS.opens(clause));
}

function forbidsChanges(clause: readonly string[]): boolean {
  return HANDS_OFF.opens(clause) && TRAILERS.skip(HANDS_OFF.skip(clause)).length === 0;
}

/** The words of each question in a text, or nothing if it holds anything but questions and small talk. */
export function questionsIn(text: string): string[][] | undefined {
  const questions: string[][] = [];
  let pleasantries = 0;
  for (const sentence of sentences(text.replace(/```[^`]*```|`[^`\n]*`/g, 'code'))) {
    const marked = /[?？؟]/.test(sentence);
    const before = questions.length;
    let fragments = 0;
    for (const part of sentence.split(/[,，、،:：—–(]|\s-\s|[?!](?=\p{L})/u)) {
      if (pleasantries < MAX_OPENING_CLAUSES && smallTalk(part)?.every((kind) => kind !== 'yes')) {
        pleasantries++;
        continue;
      }
      for (const joined of JOINERS.split(words(part))) {
        const clause = LEAD_INS.skip(joined);
        if (clause.length === 0 || forbidsChanges(joined)) continue;
        if (PROPOSALS.occursIn(TRAILERS.split(clause).flat()) || hidesAnOrder(clause)) return undefined;
        if (CHANGE_VERBS_ELSEWHERE.occursIn(clause)) return undefined;
        if (asks(clause, marked)) questions.push(clause);
        else if (isFragment(clause)) fragments++;
        else return undefined;
      }
    }
    if (fragments > 0 && questions.length === before) return undefined;
  }
  return questions.length > 0 ? questions : undefined;
}
