import type { Asks } from '../base/brief.ts';
import { smallTalk } from './chat.ts';
import { continuesWork } from './follow-up.ts';
import { asksForNothingDone, questionsIn, writesItDown } from './question.ts';
import {
  AFTER_A_NAME,
  ASIDES,
  BEFORE_A_NAME,
  CHECK_SETUP,
  CHECKS,
  COMMANDS,
  EXCEPTIONS,
  FAILING,
  FAULTS,
  FIX_TALK,
  FIX_VERBS,
  IN_THE_PRODUCT,
  LOOK_VERBS,
  LOOSE_VERBS,
  NEGATIONS,
  OBJECT_ENDS,
  OUTCOMES,
  POSSESSIVES,
  PREDICATES,
  PURPOSES,
  REWRITE_VERBS,
  RUNNABLES,
  SLIPS,
  SUBORDINATORS,
  TESTS,
  WAIVERS,
  WRONG,
} from './vocabulary/asks.ts';
import { ENQUIRIES, HANDS_OFF } from './vocabulary/questions.ts';
import {
  CHANGE_VERBS,
  CHANGE_VERBS_ELSEWHERE,
  JOINERS,
  LEAD_INS,
  RUN_VERBS,
  RUN_VERBS_LAST,
} from './vocabulary/requests.ts';
import { type Clause, isCodeWord, sentences, withoutCodeBlocks, words } from './words.ts';

/** Lines of pasted output: indented, or shaped like a stack frame, an error or a test runner's report. */
const OUTPUT_LINE =
  /^(?:\s{2}|\t|at |File "|Traceback|[\w.]*(?:Error|Exception)\b|E {2}|FAIL|ERROR|not ok|npm (?:ERR|error)|error(?:\[| TS|:)|(?:Expected|Received|Actual)\b|[>$#✖✗×●^=]|---|\S+:\d|\S+ [!=]==? )/;
const LIST_LINE = /^\s{0,8}(?:[-*]|\d{1,2}[.)]) /;

const MAX_PLEASANTRY_WORDS = 6;

function isPleasantry(clause: Clause): boolean {
  const kinds = clause.length <= MAX_PLEASANTRY_WORDS ? smallTalk(clause.join(' ')) : undefined;
  return kinds?.every((kind) => kind === 'greeting' || kind === 'social') ?? false;
}

/** The user's own sentences, without pasted code and output. */
function sentencesOf(text: string): string[] {
  const lines = withoutCodeBlocks(text.trim())
    .split('\n')
    .filter((line, i) => i === 0 || LIST_LINE.test(line) || !OUTPUT_LINE.test(line));
  return sentences(lines.join('\n'));
}

function clausesOf(sentence: string): Clause[] {
  return sentence
    .split(/[,，、،—(]|:\s|\s-\s|\s(?=without\b)/)
    .flatMap((part) => JOINERS.split(words(part)))
    .filter((clause) => !isPleasantry(clause))
    .map((clause) => LEAD_INS.skip(clause))
    .filter((clause) => clause.length > 0);
}

function runs(clause: Clause): boolean {
  return RUN_VERBS.opens(clause) || COMMANDS.opens(clause) || RUN_VERBS_LAST.occursIn(clause);
}

function onlyRunsOrLooks(clause: Clause): boolean {
  const object = clause.slice(1);
  if (PURPOSES.occursIn(object) || CHANGE_VERBS_ELSEWHERE.occursIn(clause) || writesItDown(clause)) return false;
  if (ENQUIRIES.opens(clause) || ASIDES.opens(clause)) return true;
  if (PREDICATES.occursIn(object) && !SUBORDINATORS.occursIn(object)) return false;
  const inProduct = IN_THE_PRODUCT.occursIn(object);
  if (LOOSE_VERBS.opens(clause)) return !inProduct && (RUNNABLES.occursIn(object) || object.some(isCodeWord));
  return runs(clause) || (LOOK_VERBS.opens(clause) && !inProduct);
}

function wantsChange(text: string, all: readonly string[]): boolean {
  if (continuesWork(text)) return true;
  if (questionsIn(text)) return false;
  const others = all.filter((sentence) => !asksForNothingDone(sentence));
  const clauses = others.flatMap(clausesOf);
  // A bare name is the end of a list: "read a.txt and b.txt".
  const rest = clauses.filter(
    (clause) => !HANDS_OFF.opens(clause) && OUTCOMES.skip(clause).length > 0 && !clause.every(isCodeWord),
  );
  const handsOff = clauses.some((clause) => HANDS_OFF.opens(clause) && !EXCEPTIONS.opens(HANDS_OFF.skip(clause)));
  if (handsOff) return rest.some((clause) => CHANGE_VERBS.opens(clause) && !onlyRunsOrLooks(clause));
  return rest.length === 0 ? others.length === all.length : !rest.every(onlyRunsOrLooks);
}

function namesTests(clause: Clause): boolean {
  return TESTS.occursIn(clause) || clause.some((word) => /(?:^|[./\\_])(?:tests?|specs?)[./\\_]/.test(word));
}

function protectsTests(clause: Clause): boolean {
  return NEGATIONS.opens(clause) && namesTests(clause) && !clause.includes('forget');
}

/** "the test is wrong". */
function blamesTests(clause: Clause): boolean {
  const verb = clause.findIndex((word) => word === 'is' || word === 'are');
  return (
    verb > 0 &&
    namesTests(
      clause
        .slice(0, verb)
        .filter((word) => word !== 'itself')
        .slice(-1),
    ) &&
    WRONG.lengthAt(clause, verb + 1) > 0
  );
}

function rewritesTests(clause: Clause, previous: Clause): boolean {
  // "update the function and its tests" has its verb in the clause before.
  if (POSSESSIVES.opens(clause))
    return REWRITE_VERBS.opens(previous) && clause.length <= 3 && namesTests(clause.slice(-1));
  const mendsSlip = FIX_VERBS.opens(clause) && SLIPS.occursIn(clause);
  const verb = mendsSlip ? 1 : REWRITE_VERBS.lengthAt(clause, 0);
  const rest = clause.slice(verb);
  const end = rest.findIndex((_, at) => OBJECT_ENDS.lengthAt(rest, at) > 0);
  const object = end < 0 ? rest : rest.slice(0, end);
  const inTests = rest[end] === 'in' && namesTests(rest.slice(end + 1, end + 3)) && !FAILING.occursIn(rest);
  const setup = CHECK_SETUP.occursIn(object.length > 0 ? object : rest);
  if (mendsSlip) return inTests;
  return verb > 0 && (setup || namesTests(object) || (inTests && !object.includes('bug')));
}

function wantsTestChanges(clauses: readonly Clause[]): boolean {
  if (clauses.some(protectsTests)) return false;
  return clauses.some((clause, i) => blamesTests(clause) || rewritesTests(clause, clauses[i - 1] ?? []));
}

/** A word that is not about fixing may only be a name, as in "the failing add test" or "the bug in parse". */
function staysOnFixing(clause: Clause): boolean {
  for (let at = 0; at < clause.length; ) {
    const known = FIX_TALK.lengthAt(clause, at);
    const name = at > 0 && (BEFORE_A_NAME.lengthAt(clause, at - 1) > 0 || AFTER_A_NAME.lengthAt(clause, at + 1) > 0);
    if (known === 0 && !name && !isCodeWord(clause[at] ?? '')) return false;
    at += known || 1;
  }
  return true;
}

function speaksOfCheck(clause: Clause): boolean {
  return namesTests(clause) || CHECKS.occursIn(clause);
}

function onlyFixesCheck(clauses: readonly Clause[]): boolean {
  const wishes = clauses.filter((clause) => !protectsTests(clause) && !HANDS_OFF.opens(clause));
  const failingCheck =
    wishes.some(speaksOfCheck) && wishes.some((clause) => FAILING.occursIn(clause) || FIX_VERBS.opens(clause));
  // "fix the failing test and the bug in parse.js" names two things.
  const secondObject = wishes
    .slice(1)
    .some((clause) => /^(?:the )?(?:bug|error|issue|problem)s? in /.test(clause.join(' ')));
  return failingCheck && !secondObject && wishes.every(staysOnFixing);
}

/** What a task asks for. Each answer leans to the side on which a run is harder to call finished. */
export function readAsks(text: string): Asks {
  const all = sentencesOf(text);
  const clauses = all.flatMap(clausesOf);
  const change = wantsChange(text, all);
  const testChanges = change && wantsTestChanges(clauses);
  return { change, testChanges, fixCheck: change && !testChanges && onlyFixesCheck(clauses) };
}

/** Whether a command is asked for, so that words alone cannot meet the request. */
export function asksToRun(text: string): boolean {
  return !questionsIn(text) && sentencesOf(text).flatMap(clausesOf).some(runs);
}

/** Whether it reports that something is broken, or asks for a fix. */
export function reportsFault(text: string): boolean {
  const clauses = sentencesOf(text)
    .filter((sentence) => !waives(sentence))
    .flatMap(clausesOf);
  return clauses.some((clause) => FIX_VERBS.occursIn(clause) || FAULTS.occursIn(clause) || FAILING.occursIn(clause));
}

function waives(sentence: string): boolean {
  return WAIVERS.occursIn(words(sentence));
}

export function asksToRename(text: string): boolean {
  return /\brename\b/i.test(text);
}
