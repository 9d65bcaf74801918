import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';
import { plain } from '../../../shared/text.ts';
import { type Colour, inColours, paint, paintDiff } from '../style.ts';

// What is not styled here stays as it was written, addresses included, so that nothing is hidden.
const inline = new MarkdownIt('zero').enable(['emphasis', 'backticks']);
const FENCE = /^\s*(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/;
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
  const open = [...base];
  // In `__init__.py` and `2*a*b` the marks are part of the text.
  const tokens = inline.parseInline(text, {})[0]?.children ?? [];
  const isMarkup = /(?:^|[^\w*])\*/.test(text);
  return tokens
    .map(({ type, content, markup, nesting }) => {
      if (nesting === 0) return inColours(type === 'code_inline' ? [...open, 'cyan'] : open, content);
      if (markup.startsWith('_') || !isMarkup) return inColours(open, markup);
      if (nesting > 0) open.push(SPANS[type] ?? 'bold');
      else open.pop();
      return '';
    })
    .join('');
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
    return paint('dim', marker.replace(/[-*+]/, '•')) + prose(text.slice(marker.length));
  }

  private closes(text: string): boolean {
    const [, marks, language] = FENCE.exec(text) ?? [];
    return !!this.fence && !language && !!marks?.startsWith(this.fence.marks);
  }
}
