import { ASIAN } from './vocabulary/chat-asian.ts';
import { ENGLISH } from './vocabulary/chat-english.ts';
import { EUROPEAN } from './vocabulary/chat-european.ts';
import type { Phrasebook } from './vocabulary/phrasebook.ts';
import { ACTION_VERBS, CHANGE_VERBS_ELSEWHERE, PROBLEMS } from './vocabulary/requests.ts';
import { fold, Lexicon, largePattern, words } from './words.ts';

export type ChatKind = keyof Phrasebook | 'yes';

/** Small talk is short, and the bound keeps the search below cheap. */
const MAX_CHARACTERS = 300;
const MAX_PHRASE_WORDS = 18;

const CHEERFUL =
  /[👍🎉🙏👏🙌😀😃😄😁😊🙂☺😍🥳🤩😎🥰😉😂🤗❤♥💙💚💜🧡💛💖💯✅✔👌🚀✨⭐🌟👋🤝💪🫡🎊🥂🍻]|[:;]-?[)D]|<3|\^_?\^/gu;
const EMOJI_MODIFIERS = /\p{Emoji_Modifier}|\ufe0f|\u200d/gu;
/** Quotes, code, other emoji and a trailing-off "…" all hint at more than the words say. */
const NOT_SMALL_TALK = /[^\p{L}\p{M}\p{N}\s.,!?'’‘´ʼ¡¿~～。，、！？،؟।;:—–-]|\.\./u;
const CLAUSES = /[^.,!?。，、！？،؟।;:—–\n]+[?？؟!]*/g;

const YES = 'yes|yeah|yep|yup|si|sim|oui|ja|да|tak|evet|はい|네|是的|हाँ|نعم|ya';
const NOT_NAMES =
  new Lexicon(`world, page, screen, message, button, email, text, banner, again, now, more, same, another, please, yes, nope,
  almost, nearly, but, except, only, once, maybe, back, weiter, welt, mundo, monde, sigue, continua*, encore, python, rust, java*, typescript`);

let patterns: [ChatKind, RegExp][] | undefined;

function compile(): [ChatKind, RegExp][] {
  const books = [ENGLISH, ...EUROPEAN, ...ASIAN];
  const whole = (lines: string): RegExp => {
    const choices = fold(lines).replace(/\|\s+/g, '|').trim().split(/\n\s*/).join('|');
    return largePattern(`^(?:${choices.replaceAll(' ', '').replaceAll('(', '(?:')})$`);
  };
  const kinds = ['filler', 'greeting', 'personal', 'success', 'social'] as const;
  return [
    ['yes', whole(YES)],
    ...kinds.map((kind): [ChatKind, RegExp] => [kind, whole(books.map((book) => book[kind]).join('\n'))]),
  ];
}

/** The kinds of phrase that together make up all of these words, or nothing if a word is left over. */
function phrasesOf(clause: readonly string[]): ChatKind[] | undefined {
  patterns ??= compile();
  const reached: (ChatKind[] | undefined)[] = [[]];
  for (let end = 1; end <= clause.length; end++) {
    for (let start = Math.max(0, end - MAX_PHRASE_WORDS); start < end && !reached[end]; start++) {
      const before = reached[start];
      if (!before) continue;
      const phrase = clause.slice(start, end).join('');
      const kind = patterns.find(([, pattern]) => pattern.test(phrase))?.[0];
      if (kind) reached[end] = [...before, kind];
    }
  }
  return reached[clause.length];
}

/** "hey Sam": a greeting, then one capitalised word that means nothing else to us. */
function greetingByName(clause: string): ChatKind[] | undefined {
  if (!/\s\p{Lu}\p{Ll}+[\s!?]*$/u.test(clause)) return undefined;
  const all = words(clause);
  const name = all.slice(-1);
  if ([NOT_NAMES, ACTION_VERBS, CHANGE_VERBS_ELSEWHERE, PROBLEMS].some((list) => list.opens(name))) return undefined;
  const kinds = phrasesOf(all.slice(0, -1));
  return kinds?.includes('greeting') && !kinds.includes('success') ? kinds : undefined;
}

/** The kinds of small talk in a text, or nothing unless small talk accounts for every word of it. */
export function smallTalk(text: string): ChatKind[] | undefined {
  if (text.length > MAX_CHARACTERS) return undefined;
  const bare = text.replace(EMOJI_MODIFIERS, '');
  const prose = bare.replace(CHEERFUL, ',');
  if (NOT_SMALL_TALK.test(prose) || /again and again/i.test(prose) || /[a-z]\.[a-z]/.test(prose)) return undefined;
  const found: ChatKind[] = prose === bare ? [] : ['social'];
  for (const clause of prose.match(CLAUSES) ?? []) {
    const kinds = phrasesOf(words(clause)) ?? greetingByName(clause);
    if (!kinds) return undefined;
    // "it works?" doubts what "it works" reports.
    if (
      /[?？؟]/.test(clause) &&
      !kinds.includes('personal') &&
      kinds.some((kind) => kind !== 'greeting' && kind !== 'filler')
    )
      return undefined;
    found.push(...kinds);
  }
  return found;
}
