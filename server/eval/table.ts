import { oneLine } from '../../shared/text.ts';

/** An aligned Markdown table, so that it reads in a terminal and pastes into a page. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell)).replaceAll('|', '\\|')));
  const widths = (cells[0] ?? []).map((_, i) => Math.max(3, ...cells.map((row) => row[i]?.length ?? 0)));
  const line = (row: readonly string[]): string =>
    `| ${widths.map((width, i) => (row[i] ?? '').padEnd(width)).join(' | ')} |\n`;
  return cells
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map(line)
    .join('');
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
