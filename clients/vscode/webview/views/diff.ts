import { visible } from '../../../../shared/text.ts';
import { code, h } from '../dom.ts';
import { languageOf } from '../highlight.ts';

const MAX_LINES = 300;
const CLASSES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed' };

/** A unified diff, without its file header. */
export function diffView(diff: string, path?: string): HTMLElement {
  const all = visible(diff).trimEnd().split('\n');
  const lines = all.slice(
    Math.max(
      all.findIndex((line) => line.startsWith('@@')),
      0,
    ),
  );
  const rows = lines
    .slice(0, MAX_LINES)
    .map((line) =>
      /^[-+ ]/.test(line)
        ? h('span', CLASSES[line.charAt(0)] ?? '', line.charAt(0), code(line.slice(1), languageOf(path)))
        : h('span', 'hunk', line || ' '),
    );
  const more = lines.length > MAX_LINES && h('span', 'hunk', `… and ${lines.length - MAX_LINES} more lines`);
  return h('pre', { className: 'diff', tabIndex: 0 }, ...rows, more);
}
