import { namesTests } from './about-tests.ts';
import { smallTalk } from './chat.ts';
import { REWRITE_VERBS } from './vocabulary/asks.ts';
import { CHANGE_VERBS_ELSEWHERE, LEAD_INS } from './vocabulary/requests.ts';
import { Lexicon, sentences, words } from './words.ts';

const MAX_CHARACTERS = 200;

const GO_ON =
  new Lexicon(`continue, go on, go ahead, go for it, go, keep going, keep at it, keep working, keep trying, carry on, proceed, resume,
  next, do it, do that, do so, do this, do them, do the rest, do the next, please do, make it so, ship it, try again, try it again, try once more, retry, again,
  finish, yes, yeah, yep, yup, y, sure, ok, okay, alright, sounds good, approved, carry out, carry it out, run the plan, execute, implement, apply,
  follow the plan, do the plan, start, pick up, sí, vale, dale, adelante, hazlo, continúa, sigue, inténtalo de nuevo, otra vez, sim, prossiga, pode fazer, pode continuar,
  tente novamente, tenta de novo, oui, daccord, vas y, allez y, fais le, continuez, réessaie, ja, weiter, weitermachen, mach weiter, mach das, mach es, nochmal,
  versuch es nochmal, vai, procedi, fallo, riprova, ga door, ga verder, doe het, doe maar, probeer opnieuw, да, давай, дальше, продолж*, делай, ещё раз, попробуй снова,
  попробуй ещё раз, tak, dalej, kontynuuj, zrób to, spróbuj ponownie, evet, tamam, devam, devam et, tekrar dene, 继续, 繼續, 好的, 好, 是的, 再试一次, 执行计划, はい, 続けて,
  続行, 進めて, お願いします, もう一度, 네, 계속, 진행, 다시 시도, हाँ, जारी रखो, जारी रखें, आगे बढ़ो, نعم, تابع, استمر, أكمل, ya, lanjut*, coba lagi, tiếp tục, thử lại`);
const REFERENCES =
  new Lexicon(`the, that, this, your, it, with, plan, work, task, rest, step, steps, one, item, all, of them, up, from there, as planned,
  where you left off, where we left off, where you stopped, thank you, great, good, perfect, looks good, 吧, ください, 해, 줘, 주세요`);

/** The message only says to go on with earlier work or with the plan. */
export function continuesWork(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  const all = words(text);
  const rest = GO_ON.split(all).flatMap((part) => REFERENCES.split(part));
  return GO_ON.occursIn(all) && rest.every((part) => LEAD_INS.skip(part).length === 0);
}

const PURPOSE = new Lexicon('so, until, to make, to pass, to fix, to get, to satisfy, to match, and run');
const RETRIES = new Lexicon('again, retry, once more, otra vez, de nuevo, novamente, nochmal, снова, ещё раз');
const REFUSALS = new Lexicon(
  'no, not, dont, never, but, instead, rather, non, nein, nicht, não, pero, mais, aber, нет, не, но, 不, いいえ, 아니',
);
const LEAVE = new Lexicon('you may, you can, feel free, of course, thats fine, fine');

/** The message says yes to a question, with no reservation. */
export function agrees(text: string): boolean {
  const all = words(text.slice(0, MAX_CHARACTERS));
  if (REFUSALS.occursIn(all) || RETRIES.occursIn(all)) return false;
  const [first = ''] = text.split(/[,.!，。、]/, 1);
  return continuesWork(first) || LEAVE.opens(all) || (smallTalk(all[0] ?? '')?.includes('yes') ?? false);
}

/** Whether a model's reply asks leave to change tests. */
export function asksAboutTests(reply: string): boolean {
  const all = sentences(reply);
  const at = all.findLastIndex((sentence) => /[?？؟]/.test(sentence));
  const question = words(all[at] ?? '');
  // "Shall I fix the code or the test?" takes no yes.
  if (at < 0 || question.includes('or')) return false;
  const changes =
    REWRITE_VERBS.occursIn(question) || CHANGE_VERBS_ELSEWHERE.occursIn(question) || question.includes('keep');
  const refersBack = question.some((word) => word === 'it' || word === 'them') && namesTests(words(all[at - 1] ?? ''));
  const [object = []] = PURPOSE.split(question);
  return changes && (namesTests(object) || refersBack);
}
