import MarkdownIt from 'markdown-it';
import { plain } from '../../../shared/text.ts';
import { highlighted } from './highlight.ts';

const parser = new MarkdownIt({
  html: false,
  breaks: true,
  highlight: (code, language) => highlighted(code, language) ?? '',
}).disable('image');
// Other schemes can run editor commands or open files.
parser.validateLink = (url) => /^https?:\/\//i.test(url);
// The model words the link, so the tooltip tells where it really goes.
parser.renderer.rules.link_open = (tokens, index, options, _, renderer) => {
  tokens[index]?.attrSet('title', tokens[index].attrGet('href') ?? '');
  return renderer.renderToken(tokens, index, options);
};

/** HTML for a model's Markdown. Its own HTML stays text, and nothing in it loads. */
export function renderMarkdown(text: string): string {
  return parser.render(plain(text));
}
