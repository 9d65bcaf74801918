import type { Brief } from '../base/brief.ts';
import { writesItDown } from './question.ts';
import { DETERMINERS, IN_THE_PRODUCT } from './vocabulary/asks.ts';
import { type Clause, Lexicon } from './words.ts';

const COMPOSE = new Lexicon(
  'write, write up, draft, compose, prepare, generate, give, suggest, propose, come up with, escrib*, redact*, escrev*, écris, rédige, schreib*, scriv*, schrijf, напиши*, составь, napisz, 写',
);
const MAKE = new Lexicon(
  'create, make, open, cut, do, delete, amend, crea, crie, crée*, haz, faça, fais, erstell*, mach, созда*, сдела*',
);
const TEXTS =
  new Lexicon(`commit message, commit messages, pr description, mr description, pull request description, merge request description, pr title, pr summary,
  release notes, summary, explanation, overview, review, bug report, status update, email, announcement, mensaje de commit, mensaje del commit, mensagem de commit,
  message de commit, commit nachricht, сообщение коммита, pr, pull request`);
const REPOSITORY = new Lexicon(
  'commit, commits, branch, tag, stash, worktree, pull request, pr, rama, branche, коммит, ветку',
);
/** Verbs that only version control knows. */
const OPERATIONS = new Lexicon(
  'commit, stage, unstage, stash, rebase, cherry pick, squash, checkout, committe*, коммит*, закоммит*, 提交, コミット, 커밋',
);
/** What may follow a noun that is whole: "a branch for this", where "a branch picker" goes on. */
const AFTER_A_NOUN = new Lexicon(
  'for, of, with, from, called, named, about, that, describing, explaining, on, off, please, para, de, con, pour, für, для, с',
);
const PRODUCT = new Lexicon(
  'function, class, component, hook, script, template, endpoint, command, html, element, readme, docs, file, code',
);
const MAX_MODIFIERS = 3;

function hasHead(object: Clause, nouns: Lexicon): boolean {
  return object.slice(0, MAX_MODIFIERS + 1).some((_, at) => {
    const end = at + nouns.lengthAt(object, at);
    const whole = end === object.length || AFTER_A_NOUN.lengthAt(object, end) > 0 || /[\d/.]/.test(object[end] ?? '');
    return end > at && whole && !AFTER_A_NOUN.occursIn(object.slice(0, at));
  });
}

/** What a clause asks for, if that is a text to read or an operation on the repository, and so in no file. */
export function deliverableOf(clause: Clause): Brief['deliverable'] {
  if (OPERATIONS.opens(clause))
    return DETERMINERS.opens(clause.slice(1)) || clause.length <= 2 ? 'operation' : undefined;
  if (
    writesItDown(clause) ||
    IN_THE_PRODUCT.occursIn(clause.filter((word) => word !== 'from')) ||
    PRODUCT.occursIn(clause)
  )
    return undefined;
  const object = (verbs: Lexicon): Clause => DETERMINERS.skip(clause.slice(verbs.lengthAt(clause, 0)));
  if (MAKE.opens(clause) && hasHead(object(MAKE), REPOSITORY)) return 'operation';
  const composes = [COMPOSE, MAKE].some((verbs) => verbs.opens(clause) && hasHead(object(verbs), TEXTS));
  const inFile = clause.some(
    (word, at) => /\.\w+$/.test(word) && /^(?:in|to|into|called|named)$/.test(clause[at - 1] ?? ''),
  );
  return composes && !inFile && clause[0] !== 'delete' ? 'words' : undefined;
}

/** Whether a clause speaks of version control, so that a git command may be all that it asks for. */
export function speaksOfRepository(clause: Clause): boolean {
  return REPOSITORY.occursIn(clause) || OPERATIONS.occursIn(clause) || clause.includes('git');
}
