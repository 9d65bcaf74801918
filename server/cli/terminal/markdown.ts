import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';
import { plain } from '../../../shared/text.ts';
import { type Colour, inColours, paint, paintDiff } from '../style.ts';

// What is not styled here stays as it was written, addresses included, so that nothing is hidden.
const inline = new MarkdownIt('zero').enable(['emphasis', 'backticks']);
const FENCE = /^\s*(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/;
/** What a terminal draws two columns wide. */
const WIDE = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;
const LONGEST_STYLED = 2000;
const SPANS: Readonly<Record<string, Colour>> = { strong_open: 'bold', em_open: 'italic' };
const SCOPES = new Map<string | undefined, Colour>([
  ['keyword', 'magenta'],
  ['string', 'green'],
  ['regexp', 'green'],
  ['comment', 'dim'],
  ['number', 'yellow'],
  ['literal', 'yellow'],
  ['title', 'cyan'],
]);

function prose(text: string, base: Colour[] = []): string {
  const open: (Colour | undefined)[] = [];
  let before = '';
  const pieces = (inline.parseInline(text, {})[0]?.children ?? []).map(({ type, content, markup, nesting }) => {
    // In `__init__.py` and `2*a*b` the marks are part of the text.
    if (nesting > 0) open.push(markup.startsWith('_') || /\w$/.test(before) ? undefined : SPANS[type]);
    const isStyle = nesting !== 0 && (nesting > 0 ? open.at(-1) : open.pop()) !== undefined;
    const shown = isStyle ? '' : nesting === 0 ? content : markup;
    before = shown || before;
    const colours = [...base, ...open.flatMap((colour) => colour ?? [])];
    return inColours(type === 'code_inline' ? [...colours, 'cyan'] : colours, shown);
  });
  return pieces.join('');
}

/** Breaks styled text between words, since a terminal would break inside them. */
function wrapped(styled: string, indent: number): string {
  const width = (process.stdout.columns || Number.POSITIVE_INFINITY) - 1;
  let column = indent;
  const words = styled.split(' ').map((word, index) => {
    const { length } = plain(word).replace(WIDE, '  ');
    const breaks = index > 0 && column + 1 + length > width;
    column = breaks ? indent + length : column + length + Math.sign(index);
    return (breaks ? `\n${' '.repeat(indent)}` : index > 0 ? ' ' : '') + word;
  });
  return words.join('');
}

/** highlight.js gives HTML: spans that name a scope, and escaped text. */
function code(line: string, language: string): string {
  if (language === 'diff' || language === 'patch') return paintDiff(line);
  if (!hljs.getLanguage(language)) return line;
  const open: (Colour | undefined)[] = [];
  return hljs.highlight(line, { language }).value.replace(/<span class="([^"]*)">|<\/span>|[^<]+/g, (piece, scope) => {
    if (scope !== undefined) open.push(SCOPES.get(/^hljs-(\w+)/.exec(scope)?.[1]));
    else if (piece === '</span>') open.pop();
    else
      return inColours(
        open.slice(-1).flatMap((colour) => colour ?? []),
        inline.utils.unescapeAll(piece.replaceAll('\\', '\\\\')),
      );
    return '';
  });
}

/** Styles Markdown a line at a time, since a line that has scrolled away cannot be drawn again. */
export class Markdown {
  private fence: { marks: string; language: string } | undefined;

  /** The next whole line. */
  line(text: string): string {
    const styled = this.peek(text);
    const [, marks, language = ''] = FENCE.exec(text) ?? [];
    if (marks && !this.fence) this.fence = { marks, language };
    else if (this.closes(text)) this.fence = undefined;
    return styled;
  }

  /** A line that is still being written. */
  peek(given: string): string {
    const text = plain(given);
    if (text.length > LONGEST_STYLED) return text;
    if (this.fence ? this.closes(text) : FENCE.test(text)) return paint('dim', text);
    if (this.fence) return code(text, this.fence.language);
    const [heading] = /^#{1,6} +/.exec(text) ?? [];
    if (heading) return prose(text.slice(heading.length), ['bold', 'underline']);
    const [marker = ''] = /^\s*(?:[-*+]|\d{1,9}[.)]|>) +/.exec(text) ?? [];
    return paint('dim', marker.replace(/[-*+]/, '•')) + wrapped(prose(text.slice(marker.length)), marker.length);
  }

  private closes(text: string): boolean {
    const [, marks, language] = FENCE.exec(text) ?? [];
    return !!this.fence && !language && !!marks?.startsWith(this.fence.marks);
  }
}
