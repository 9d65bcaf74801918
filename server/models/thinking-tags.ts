/** As much of a tag as can be read before its last character. Sticky. */
export const TAG_BODY = /[<[◁][\w/|:-]{0,40}/y;
export const TAG_ENDS = ['>', ']', '▷'];

/** Pairs whose closing tag is not the opening one with a slash. */
const PAIRS = new Map([
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|channel>', '<channel|>'],
]);

const REASONING = /^<(?:[a-z]+[:_])?(?:think|thinking|thoughts?|reasoning)(?:[_-]process)?>$/i;
/** These have other uses, so they mean reasoning only where they open a reply. */
const AT_START = /^<(?:reason|analysis|reflection|scratchpad|(?:inner_)?monologue)>$/i;

/** The tag that ends the reasoning which `tag` opens. Undefined if it opens none. */
export function closerOf(tag: string, atStart: boolean): string | undefined {
  return REASONING.test(tag) || (atStart && AT_START.test(tag)) ? `</${tag.slice(1)}` : PAIRS.get(tag);
}

export function closesThinking(tag: string): boolean {
  return (tag.startsWith('</') && REASONING.test(`<${tag.slice(2)}`)) || [...PAIRS.values()].includes(tag);
}

/** Follows a reply's text as it streams, and tells whether it is within reasoning that it began with. */
export class InlineThinking {
  private recent = '';
  private closer: string | undefined;
  private over = false;

  push(delta: string): boolean {
    if (this.over) return false;
    if (this.closer) {
      this.recent = this.recent.slice(-this.closer.length) + delta;
    } else {
      this.recent = (this.recent + delta).trimStart();
      TAG_BODY.lastIndex = 0;
      const length = TAG_BODY.exec(this.recent)?.[0].length ?? 0;
      if (length === this.recent.length) return false;
      this.closer = closerOf(this.recent.slice(0, length + 1), true);
    }
    this.over = !this.closer || this.recent.includes(this.closer);
    return !this.over;
  }
}
