import type { Asks } from '../base/run.ts';
import { smallTalk } from './chat.ts';
import { continuesWork } from './follow-up.ts';
import { questionsIn } from './question.ts';
import { ENQUIRIES, HANDS_OFF } from './vocabulary/questions.ts';
import {
  CHANGE_VERBS,
  CHANGE_VERBS_ELSEWHERE,
  JOINERS,
  LEAD_INS,
  RUN_VERBS,
  RUN_VERBS_LAST,
} from './vocabulary/requests.ts';
import { Lexicon, sentences, words } from './words.ts';

type Clause = readonly string[];

/** Lines of pasted output: indented, or shaped like a stack frame, an error or a test runner's report. */
const OUTPUT_LINE =
  /^(?:\s{2}|\t|at |File "|Traceback|[\w.]*(?:Error|Exception)\b|E {2}|FAIL|ERROR|not ok|npm (?:ERR|error)|error(?:\[| TS|:)|(?:Expected|Received|Actual)\b|[>$#✖✗×●^=]|---|\S+:\d|\S+ [!=]==? )/;
const LIST_LINE = /^\s{0,8}(?:[-*]|\d{1,2}[.)]) /;

const LOOK_VERBS =
  new Lexicon(`show, list, print, report, tell, see, look, read, find, search, count, review, inspect, open, wait,
  let me know, give me the output, confirm, curl, grep, git, ls, cat, pwd, echo, npm test, npm run, npm start, pytest, cargo test, go test,
  make test, build the project, build the app, build it, install the dependencies, install dependencies, npm install`);
const PURPOSES =
  new Lexicon(`fix*, repair*, until, so that, make, to add, to update, to create, to generate, to change, to remove,
  to format, to write, to use, to get, formatter, codemod, generator, write, should, again with, instead`);
/** "start the server" runs something; "start on the signup page" and "stop the form from reloading" don't. */
const LOOSE_VERBS = new Lexicon(
  'start, stop, try, check, test, verify, show, list, print, report, count, open, read, search, find, look, see',
);
const RUNNABLES =
  new Lexicon(`server, app, tests, test, suite, build, process, git, status, diff, log, logs, output, result*, version, files, lint*,
  whether, if, what, which, why, how, where, me, it, them, running, watcher, container*, service`);
const IN_THE_PRODUCT = new Lexicon(
  'from, when, before, instead, page, screen, button, header, footer, form, input, ui, sidebar, user*',
);

const TESTS = new Lexicon(
  `test, tests, spec, specs, assertion*, snapshot*, expectation*, testcase*, prueba*, teste, testes, тест*, testy, 测试, テスト, 테스트`,
);
const REWRITE_VERBS =
  new Lexicon(`update, change, rewrite, remove, delete, drop, modify, edit, adjust, adapt, replace, refactor, rename, migrate,
  convert, port, skip, disable, move, split, merge, simplify, regenerate, relax, loosen, correct, get rid of, clean up, comment out, actualiza, elimina,
  borra, atualize, remova, supprime, mets à jour, aktualisiere, lösche, entferne, aggiorna, rimuovi, обнови, удали, перепиши, 更新, 删除, 修改`);
/** Past one of these, tests are no longer the verb's object: "change calc.js so the tests pass". */
const OBJECT_ENDS =
  new Lexicon(`to, so, until, that, which, because, without, while, if, when, for, with, in, from, under, by, according, as, make, not,
  code, implementation, source, para, pour, damit, чтобы, 让, 使`);
const NEGATIONS = new Lexicon('dont, do not, never, without, not, no, leave, keep, avoid');
const BAD_TEST =
  /\b(?:test|assertion|expectation|snapshot)s? (?:itself |themselves )?(?:is|are) (?:wrong|outdated|obsolete|incorrect|out of date)/;

const CHECKS = new Lexicon('build, ci, check, checks, suite, lint, typecheck, pytest, compilation');
const FAILING = new Lexicon(
  `fail*, broken, red, pass, passes, passing, green, falla*, falh*, échou*, fehl*, пада*, 失败, 失敗, 실패`,
);
const FIX_VERBS = new Lexicon(
  'fix, repair, debug, solve, resolve, make, get, arregla*, corrig*, corrija, répare, behebe, repariere, исправь, почини, 修复',
);
/** All that a request to fix a check needs to say. Any other word may be a further wish. */
const FIX_TALK =
  new Lexicon(`fix, repair, debug, solve, resolve, correct, make, makes, making, get, find, figure, out, run, rerun, verify, confirm, see, look,
  investigate, check*, test*, spec, specs, suite, build, ci, lint, typecheck, unit, npm, node, pytest, python*, cargo, go, fail*, broken, red, pass*, green,
  bug*, error*, problem*, issue*, cause*, causing, code, source, implementation, function, file, project, repo, output, trace, following, below, show*, reveal*,
  the, a, an, this, that, these, those, my, our, all, it, its, them, they, there, theres, here, heres, is, are, has, have, in, of, at, for, to, so, with, by, until,
  again, now, still, sure, why, what, whats, whatever, which, one, currently, keeps, please, wrong, work, works, i, me,
  arregla*, corrig*, corrija, répare, behebe, repariere, исправь, почини, prueba*, тест*, falla*, falh*, échou*, fehl*, пада*, el, la, las, los, le, les, que, qui,
  o, os, den, die, em, dans, в, 修复, 测试, 失败, 的, 了`);

/** The user's own words, clause by clause, without pasted code or output. */
function clausesOf(text: string): Clause[] {
  const prose = text
    .split('```')
    .filter((_, i) => i % 2 === 0)
    .flatMap((piece) => piece.split('\n'))
    .filter((line, i) => i === 0 || LIST_LINE.test(line) || !OUTPUT_LINE.test(line));
  return sentences(prose.join('\n'))
    .flatMap((sentence) => sentence.split(/[,，、،—]|:\s/))
    .flatMap((part) => JOINERS.split(words(part)))
    .map((clause) => LEAD_INS.skip(clause))
    .filter((clause) => clause.length > 0);
}

function isPleasantry(clause: Clause): boolean {
  return (
    clause.length <= 6 &&
    (smallTalk(clause.join(' '))?.every((kind) => kind === 'greeting' || kind === 'social') ?? false)
  );
}

function onlyRunsOrLooks(clause: Clause): boolean {
  if (PURPOSES.occursIn(clause.slice(1)) || CHANGE_VERBS_ELSEWHERE.occursIn(clause)) return false;
  if (LOOSE_VERBS.opens(clause)) return RUNNABLES.occursIn(clause.slice(1)) && !IN_THE_PRODUCT.occursIn(clause);
  return [RUN_VERBS, LOOK_VERBS, ENQUIRIES].some((verbs) => verbs.opens(clause)) || RUN_VERBS_LAST.occursIn(clause);
}

function wantsChange(text: string, clauses: readonly Clause[]): boolean {
  const rest = clauses.filter((clause) => !HANDS_OFF.opens(clause));
  const handsOff = clauses.some(
    (clause) =>
      HANDS_OFF.occursIn(clause) && !/\b(?:else|other|outside|except|to|in)\b/.test(HANDS_OFF.skip(clause).join(' ')),
  );
  if (handsOff && !rest.some((clause) => CHANGE_VERBS.opens(clause))) return false;
  if (questionsIn(text)) return false;
  return (
    !rest.some(onlyRunsOrLooks) ||
    !rest.every((clause) => onlyRunsOrLooks(clause) || isOutcome(clause) || isPleasantry(clause))
  );
}

/** The tail of "see whether they pass or fail". */
function isOutcome(clause: Clause): boolean {
  return clause.length === 1 && /^(?:fails?|not|pass(?:es)?)$/.test(clause[0] ?? '');
}

function namesTests(clause: Clause): boolean {
  return TESTS.occursIn(clause) || clause.some((word) => /(?:^|[./\\_])(?:tests?|specs?)[./\\_]/.test(word));
}

function wantsTestChanges(clauses: readonly Clause[]): boolean {
  if (
    clauses.some(
      (clause) => NEGATIONS.opens(clause) && namesTests(clause) && !/^(?:keep|dont forget)/.test(clause.join(' ')),
    )
  )
    return false;
  return clauses.some((clause, i) => {
    if (BAD_TEST.test(clause.join(' '))) return true;
    // "update the function and its tests" puts the verb in the clause before.
    const shared = clause.length <= 3 && !FAILING.occursIn(clause) && /^(?:its|their|the)$/.test(clause[0] ?? '');
    const order = shared ? (clauses[i - 1] ?? []) : clause;
    const verb = REWRITE_VERBS.lengthAt(order, 0);
    if (verb === 0) return false;
    const object = shared ? clause : (OBJECT_ENDS.split(clause)[0] ?? []).slice(verb);
    return namesTests(object) && !/\bpass/.test(object.join(' '));
  });
}

function onlyFixesCheck(clauses: readonly Clause[]): boolean {
  const wishes = clauses.filter((clause) => !(NEGATIONS.opens(clause) && namesTests(clause)) && !isPleasantry(clause));
  const all = wishes.flatMap((clause) =>
    /\bwithout\b/.test(clause.join(' ')) && namesTests(clause.slice(clause.indexOf('without')))
      ? clause.slice(0, clause.indexOf('without'))
      : clause,
  );
  const aboutCheck = namesTests(all) || CHECKS.occursIn(all);
  if (!aboutCheck || !(FAILING.occursIn(all) || /^(?:fix|repair)$/.test(all[0] ?? ''))) return false;
  if (!FIX_VERBS.occursIn(all) && wishes.some(onlyRunsOrLooks)) return false;
  // One unknown word in a row is taken for a name: "the failing add test".
  return (
    FIX_TALK.split(all).every((unknown) => unknown.filter((word) => !/[./\\_\d]/.test(word)).length <= 1) &&
    wishes.every((clause) => FIX_TALK.opens(clause) || !CHANGE_VERBS.opens(clause))
  );
}

/** What a task asks for. Each answer leans to the side on which a run is harder to call finished. */
export function readAsks(text: string): Asks {
  const clauses = clausesOf(text);
  const change = continuesWork(text) || wantsChange(text, clauses);
  const testChanges = change && wantsTestChanges(clauses);
  return { change, testChanges, fixCheck: change && !testChanges && onlyFixesCheck(clauses) };
}
