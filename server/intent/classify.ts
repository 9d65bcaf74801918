import type { Intent } from '../../shared/events.ts';
import { smallTalk } from './chat.ts';
import { questionsIn } from './question.ts';
import { HARMLESS, SUSPICIONS } from './vocabulary/questions.ts';
import { CHANGE_VERBS, PROBLEMS } from './vocabulary/requests.ts';
import type { Clause } from './words.ts';

interface Route {
  intent: Intent;
  reason: string;
}

/** It is about the last answer, and reports no problem. */
const BARE_WHY = /^why(?: (?:is|was) that| so)?$/;

/** "how hard is it to add paging?" */
function weighsAChange(topic: Clause): boolean {
  return topic.some((word, at) => word === 'to' && CHANGE_VERBS.lengthAt(topic, at + 1) > 0);
}

/** `task` is the default, so that no request is dropped; the other routes must account for the whole message. */
export function classify(text: string): Route {
  const kinds = smallTalk(text);
  if (kinds?.includes('success')) return { intent: 'chat', reason: 'It reports success and asks for nothing.' };
  if (kinds?.includes('yes')) return { intent: 'task', reason: 'It may be a go-ahead.' };
  if (kinds?.some((kind) => kind !== 'filler'))
    return { intent: 'chat', reason: 'It is a greeting, thanks or small talk.' };

  const questions = questionsIn(text);
  if (!questions) return { intent: 'task', reason: 'It may ask for work.' };
  const topics = questions
    .filter((question) => !BARE_WHY.test(question.join(' ')))
    .flatMap((question) => HARMLESS.split(question));
  if (topics.some((topic) => PROBLEMS.occursIn(topic) || SUSPICIONS.occursIn(topic) || weighsAChange(topic)))
    return { intent: 'task', reason: 'It asks about something that may need fixing.' };
  return { intent: 'question', reason: 'It asks for information and for no change.' };
}
