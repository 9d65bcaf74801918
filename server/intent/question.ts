import { smallTalk } from './chat.ts';
import {
  DESTINATIONS,
  ENQUIRIES,
  HANDS_OFF,
  HARMLESS,
  INNER_ENQUIRIES,
  INNER_INTERROGATIVES,
  INTERROGATIVES,
  PROPOSALS,
} from './vocabulary/questions.ts';
import { ACTION_VERBS, CHANGE_VERBS_ELSEWHERE, JOINERS, LEAD_INS } from './vocabulary/requests.ts';
import { type Clause, isCodeWord, Lexicon, sentences, words } from './words.ts';

/** After one of these a verb is talked about, not asked for: "the fix", "did you rename", "how would I add". */
const BEFORE_A_MENTION = new Lexicon('i, we, you, to, they, the, a, an, does, did');
const OBJECTS = new Lexicon('it, them, that, this, one, the, a, an, some');
const TRAILERS = new Lexicon('yet, please, for now, though, thanks');
const PLACES = new Lexicon('in, inside, about, regarding');
/** As in "after how many tries". */
const PREPOSITIONS = new Lexicon('after, at, by, for, from, in, of, on, since, to, under, with');
const COMPARISONS = new Lexicon('between, entre, zwischen, tra, между');
/** How to answer, which asks for nothing more. */
const MANNER = new Lexicon(
  'be brief, be concise, be specific, keep it short, keep it brief, briefly, short answer, answer, in one sentence, in one line, in a sentence, in a few words, in short, in detail, step by step, no code, please',
);
const QUESTION_WORD = /^(?:how|what|which|whom|when|where)$/;
const CLAUSE_BREAK = /[,，、،:：—–]|\s[-(]|[?!](?=\p{L})/u;
const MAX_FRAGMENT_WORDS = 4;
/** Prose longer than this is a brief, whatever its shape. */
const MAX_CHARACTERS = 2000;
/** A line break after a word that cannot end a sentence, or before the rest of a question. */
const WRAPPED =
  /(?<=\b(?:the|an?|of|in|to|does|is|are|and|how|what|where) ?)\r?\n|(?<=\w ?)\r?\n(?=[a-z][^\n?]{0,100}\?)/g;

/** An order with no punctuation before it: "where is the timeout set change it". */
function hidesAnOrder(clause: Clause): boolean {
  return clause.some((_, at) => {
    const length = at > 2 ? ACTION_VERBS.lengthAt(clause, at) : 0;
    return length > 0 && OBJECTS.lengthAt(clause, at + length) > 0 && !BEFORE_A_MENTION.lengthAt(clause, at - 1);
  });
}

/** "describe the API in docs/api.md" asks for a file, where "what is in docs/api.md?" does not. */
export function writesItDown(clause: Clause): boolean {
  const inDocument = clause.some(
    (word, at) => /\.(?:md|txt|rst)$/.test(word) && /^(?:in|to|as)$/.test(clause[at - 1] ?? ''),
  );
  return !INTERROGATIVES.opens(clause) && (inDocument || DESTINATIONS.occursIn(clause));
}

function wantsWork(clause: Clause): boolean {
  const parts = TRAILERS.split(clause).flatMap((part) => HARMLESS.split(part));
  const proposes = parts.some((part) => PROPOSALS.occursIn(part) || CHANGE_VERBS_ELSEWHERE.occursIn(part));
  return proposes || hidesAnOrder(clause) || writesItDown(clause);
}

function asks(clause: Clause, marked: boolean): boolean {
  if (ENQUIRIES.opens(clause) || INNER_ENQUIRIES.occursIn(clause)) return true;
  const fronted = PREPOSITIONS.opens(clause) && QUESTION_WORD.test(clause[1] ?? '');
  return marked && (fronted || INTERROGATIVES.opens(clause) || INNER_INTERROGATIVES.occursIn(clause));
}

/** The "bar" of "between foo and bar", or the "in calc.js" of "in calc.js, what is x?". */
function isFragment(clause: Clause, question: Clause | undefined): boolean {
  if (clause.length > MAX_FRAGMENT_WORDS || ACTION_VERBS.occursIn(clause)) return false;
  if (clause.every(isCodeWord)) return true;
  return question
    ? clause.length <= 2 && COMPARISONS.occursIn(question.slice(-MAX_FRAGMENT_WORDS))
    : PLACES.opens(clause);
}

function forbidsChanges(clause: Clause): boolean {
  return HANDS_OFF.opens(clause) && TRAILERS.skip(HANDS_OFF.skip(clause)).length === 0;
}

/** The questions in one sentence's clauses, or nothing if a clause is anything else. */
function questionsAmong(clauses: readonly Clause[], marked: boolean): Clause[] | undefined {
  const questions: Clause[] = [];
  for (const clause of clauses) {
    if (wantsWork(clause)) return undefined;
    if (asks(clause, marked)) questions.push(clause);
    else if (!isFragment(clause, questions.at(-1))) return undefined;
  }
  return clauses.length > 0 && questions.length === 0 ? undefined : questions;
}

/** A question of any shape that holds no order or proposal. It is too little evidence for a read-only route. */
export function asksForNothingDone(sentence: string): boolean {
  if (sentence.length > MAX_CHARACTERS || !/[?？؟]$/.test(sentence)) return false;
  if (/(?<!^(?:what|where|why) )\b(?:can|could) (?!i )/i.test(sentence)) return false;
  const clauses = sentence.split(CLAUSE_BREAK).flatMap((part) => JOINERS.split(words(part)));
  return !clauses.some((clause) => wantsWork(clause) || ACTION_VERBS.opens(LEAD_INS.skip(clause)));
}

/** "What would you change?" asks for its "what". Without that word, the same form is a request: "would you change it?". */
export function isOpenQuestion(sentence: string): boolean {
  const [first = [], ...others] = sentence.split(CLAUSE_BREAK).flatMap((part) => JOINERS.split(words(part)));
  const opens = QUESTION_WORD.test(first[0] ?? '') && !PROPOSALS.opens(first);
  return opens && sentence.endsWith('?') && others.length === 0 && !hidesAnOrder(first);
}

/** The words of each question in a text, or nothing if it holds anything but questions and small talk. */
export function questionsIn(text: string): Clause[] | undefined {
  const prose = text.replace(/```[^`]*```|`[^`\n]*`/g, 'code_span');
  if (prose.length > MAX_CHARACTERS) return undefined;
  const found: Clause[][] = [];
  for (const sentence of sentences(prose.replace(WRAPPED, ' '))) {
    const clauses = sentence
      .split(CLAUSE_BREAK)
      .filter((part) => smallTalk(part)?.includes('yes') ?? true)
      .flatMap((part) => JOINERS.split(words(part)))
      .filter((clause) => !forbidsChanges(clause))
      .map((clause) => LEAD_INS.skip(clause))
      .filter((clause) => MANNER.skip(clause).length > 0 && !forbidsChanges(clause));
    const questions = questionsAmong(clauses, /[?？؟]/.test(sentence));
    if (!questions) return undefined;
    found.push(questions);
  }
  return found.some((questions) => questions.length > 0) ? found.flat() : undefined;
}
