import { fold, largePattern, sentences, withoutCodeBlocks } from './words.ts';

export interface Claims {
  /** It says that the problem is fixed or the tests pass. */
  success: boolean;
  /** It says that the work is over, whatever came of it. */
  finished: boolean;
  /** It says that it made an edit itself. */
  edit: boolean;
  /** The last edit that it speaks of is still to come. */
  pending: boolean;
  /** It ends by asking for something that it needs. */
  question: boolean;
}

const EDITED =
  '(?:fixed|updated|changed|modified|edited|added|removed|deleted|created|replaced|renamed|corrected|implemented|refactored|rewritten|rewrote|written|wrote|applied|patched|moved|adjusted|made (?:the|a|an|some|these|this) (?:\\w+ )?(?:change|edit|fix|update)\\w*)';
const EDIT =
  '(?:fix|update|change|modify|edit|add|remove|delete|create|replace|rename|correct|implement|refactor|rewrite|write|apply|patch|move|adjust|make (?:the|a|an|some|these|this|that) (?:\\w+ )?(?:change|edit|fix|update)\\w*)';
const ADVERBS =
  '(?:(?:now|just|also|already|successfully|all|first|then|next|been|go ahead and|proceed to|gone ahead and) ){0,3}';
/** With one of these, "changing the sign" is a sentence's subject and announces nothing. */
const FINITE = '(?:is|was|has|did|made|makes|fixe[sd]|(?:re)?solve[sd]|will|would|should|worked|corrected)';

const SUCCESS = [
  `\\b(?:tests?|checks?|suite|build|everything|they) (?:(?:should now|are|is|have|has|be) ){0,2}${ADVERBS}(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\\b`,
  `\\b(?:is|are|has|have|should be|its|thats) ${ADVERBS}(?:fixed|resolved|solved|working)\\b`,
  `\\b(?:i|ive|we|weve|this|that|which) (?:(?:have|has) )?${ADVERBS}(?:fixed|(?:re)?solved)\\b`,
  '\\b(?:works?|working) (?:now|correctly|properly|as expected)\\b|\\b(?:now|should) works?\\b',
  '^(?:all |task |bug |problem )?(?:fixed|solved|resolved)\\b',
].join('|');
const FINISHED = `(?:^(?:all |task )?|\\b(?:is|are|has|have|its|thats|im) ${ADVERBS})(?:done|finished|completed?)\\b`;
const ANNOUNCED = [
  `\\b(?:ill|i will|we will|let me|lets|(?:im|i am) (?:now )?(?:going|about) to|i need to) ${ADVERBS}${EDIT}\\b`,
  `^${ADVERBS}(?:fix|updat|chang|edit|apply|add|creat)ing (?:the|it|a|this)\\b(?!.{0,200}\\b${FINITE}\\b)`,
].join('|');
const OWN_EDIT = `\\b(?:i|ive|we|weve) (?:have )?${ADVERBS}${EDITED}\\b`;
const MADE = [
  OWN_EDIT,
  `\\b(?:has|have) ${ADVERBS}been ${ADVERBS}${EDITED}\\b`,
  `^${ADVERBS}${EDITED}\\b`,
  '\\b(?:here is|heres|below is) the (?:fix|(?:fixed|updated|corrected|modified|revised) )',
].join('|');
/** Before a claim, these make it a denial, a condition or an aim. */
const HEDGE =
  /\b(?:not|no|none|never|nothing|cannot|cant|couldnt|didnt|dont|doesnt|havent|hasnt|wont|unable|if|whether|until|unless|once|when|before|to make|to get|ensure|sure|verify|only|some)\b/;

const FAILURE = /\b(?:(?<!the )fail(?:s|ed|ing|ures?)?|(?:not|doesnt|dont|didnt) pass(?:ing)?)\b(?!:? 0)/;
const NO_FAILURE = /\b(?:0|no|none|zero|nothing|without|not|previously|was|were|fixed|resolved)\b/;
/** After an announcement, these make it an offer. */
const OFFER = /\b(?:if (?:you|needed|necessary|wanted)|on request|later)\b/;

const COURTESY =
  /\b(?:anything else|something else|(?:any|other|more|further) questions|(?:further|more|other|additional) (?:help|assistance|changes)|does (?:that|this) (?:help|make sense|answer)|what else|how (?:can|may) i (?:help|assist)|let me know if|(?:should|shall|can|want|like) (?:i|me to) (?:also\b|.{0,200}\b(?:too|as well)\?)|^want me to|(?:would you like|do you want) (?:me to|any) (?!.{0,200} or ).)/;
const NEED =
  /^(?:please (?:provide|tell|specify|clarify|confirm|share|choose)|(?:please )?let me know (?:which|what|where|how)|i need (?:you to|to know))\b/;

/** Each claim's pattern is built at first use, to keep start-up short. */
const patterns = new Map<string, RegExp>();

function states(sentence: string, claim: string): boolean {
  const pattern = patterns.get(claim) ?? largePattern(claim);
  patterns.set(claim, pattern);
  return sentence.split(/, (?:but|and|so) /).some((clause) => {
    const at = clause.search(pattern);
    return at >= 0 && !HEDGE.test(clause.slice(0, at));
  });
}

function admitsFailure(sentence: string): boolean {
  return sentence.split(/,|\b(?:but|and)\b/).some((clause) => {
    const at = clause.search(FAILURE);
    return at >= 0 && !NO_FAILURE.test(clause.slice(0, at));
  });
}

function proseOf(reply: string): string[] {
  return sentences(fold(withoutCodeBlocks(reply)).replace(/[*_`]/g, '')).map((sentence) =>
    sentence.replace(/^[-#>\s]+/, ''),
  );
}

/** Whether a short reply reports an edit, in any voice: "Added it", "It has been updated". */
export function reportsEdit(reply: string): boolean {
  const all = proseOf(reply);
  return all.length <= 3 && all.some((sentence) => states(sentence, MADE));
}

/** What a model's closing prose says of its own work. Code blocks don't count. */
export function readClaims(reply: string): Claims {
  const all = proseOf(reply);
  const isQuestion = (sentence: string): boolean => /[?？؟]["”)]?$/.test(sentence);
  const statements = all.filter((sentence) => !isQuestion(sentence) && !OFFER.test(sentence));
  // Options or a short sign-off may follow the question.
  const ending = all.filter((sentence) => !COURTESY.test(sentence));
  const asked = ending.findLastIndex((sentence) => isQuestion(sentence) || NEED.test(sentence));
  const answeredItself = ending
    .slice(asked + 1)
    .some(
      (sentence) =>
        sentence.length > 80 || [SUCCESS, FINISHED, MADE, ANNOUNCED].some((claim) => states(sentence, claim)),
    );
  const [announced = -1, made = -1] = [ANNOUNCED, MADE].map((claim) =>
    statements.findLastIndex((sentence) => states(sentence, claim)),
  );
  const says = (claim: string): boolean => statements.some((sentence) => states(sentence, claim));
  return {
    success: says(SUCCESS) && !statements.some(admitsFailure),
    finished: says(FINISHED),
    edit: says(OWN_EDIT),
    pending: announced >= 0 && announced >= made,
    question: asked >= 0 && !answeredItself,
  };
}
