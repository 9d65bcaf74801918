const MOST_WORDS = 24;
const MOST_QUOTES = 3;
const COMMON = new Set(
  `the and for with that this from into when then than what where which why how does not are was were has have had can
  could should would will please fix make change update bug bugs error errors file files code function class method
  test tests fail fails failing pass passes broken wrong work works use using there their its all any some but you
  our new out run also only just instead return returns project`.split(/\s+/),
);

function firstDistinct(words: readonly string[]): string[] {
  return [...new Set(words)].slice(0, MOST_WORDS);
}

/** Words of a request that are plainly code: in backticks, called, or written in camelCase or snake_case. */
export function symbolsIn(request: string): string[] {
  const symbols: string[] = [];
  for (const { 0: word, index } of request.matchAll(/\w+/g)) {
    const [before, after] = [request[index - 1], request[index + word.length]];
    const isCode =
      after === '(' || (before === '`' && after === '`') || /[a-z][A-Z]|[a-z]_[a-z]|[A-Z]_[A-Z]/.test(word);
    if (isCode && word.length > 1 && word.length <= 60) symbols.push(word);
  }
  return firstDistinct(symbols);
}

/** Of each quotation, the longest piece that source could hold word for word: a number or a gap is filled in at run time. */
export function quotesIn(request: string): string[] {
  const pieces = [...request.matchAll(/["“`]([^"“”`\n]{8,200})["”`]/g)].flatMap(([, quote = '']) =>
    quote
      .split(/…|\.{3}|\d+|'[^']*'/)
      .map((piece) => piece.trim())
      .sort((a, b) => b.length - a.length)
      .slice(0, 1),
  );
  return firstDistinct(pieces.filter((piece) => /\p{L}{2} +\p{L}{2}/u.test(piece))).slice(0, MOST_QUOTES);
}

/** The words that tell what a request is about, in lower case, with identifiers split up. */
export function keywordsIn(request: string): string[] {
  const spaced = request.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  const words = spaced.match(/[\p{L}\d]+/gu) ?? [];
  return firstDistinct(words.filter((word) => word.length > 2 && word.length <= 40 && !COMMON.has(word)));
}
