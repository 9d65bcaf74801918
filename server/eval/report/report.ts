import * as z from 'zod';
import { count, oneLine } from '../../../shared/text.ts';
import { parseAs, readGiven } from '../json-lines.ts';
import { percent, table } from '../table.ts';
import { type Figures, figuresOf } from './figures.ts';
import { readPool, type Source } from './pool.ts';

const VERSION = 1;

export interface Report {
  version: typeof VERSION;
  pool: Source[];
  figures: Figures;
  baseline?: { file: string; figures: Figures; changes: Figures };
}

const Saved = z.object({
  version: z.literal(VERSION, `This Handrail reads version ${VERSION}`),
  figures: z.record(z.string(), z.number()),
});

/** An outcome or guard that one side lacks happened no times there; any other missing figure is unknown. */
function changesFrom(before: Figures, now: Figures): Figures {
  const comparable = (name: string): boolean => /^(?:outcomes|guards)\./.test(name) || (name in before && name in now);
  const names = Object.keys({ ...now, ...before }).filter(comparable);
  return Object.fromEntries(names.map((name) => [name, (now[name] ?? 0) - (before[name] ?? 0)]));
}

export function report(folders: readonly string[], baselineFile?: string): Report {
  const { sources, runs } = readPool(folders);
  const made: Report = { version: VERSION, pool: sources, figures: figuresOf(runs) };
  if (baselineFile === undefined) return made;
  const { figures } = parseAs(Saved, readGiven(baselineFile), baselineFile);
  return { ...made, baseline: { file: baselineFile, figures, changes: changesFrom(figures, made.figures) } };
}

function shown(name: string, value: number | undefined): string {
  if (value === undefined) return '-';
  return name.endsWith('Share') ? percent(value) : String(Number(value.toFixed(2)));
}

export function renderReport({ pool, figures, baseline }: Report): string {
  const read = pool
    .map((one) => `Read ${count(one.runs, 'run')} in ${count(one.logs, 'log')} from ${oneLine(one.folder, 1000)}\n`)
    .join('');
  if (!figures.runs) return read;
  const rows = Object.keys({ ...figures, ...baseline?.figures }).map((name) => {
    if (!baseline) return [name, shown(name, figures[name])];
    const change = baseline.changes[name];
    const sign = change !== undefined && change > 0 ? '+' : '';
    return [name, shown(name, figures[name]), shown(name, baseline.figures[name]), sign + shown(name, change)];
  });
  return `${read}\n${table([['figure', 'value', ...(baseline ? ['baseline', 'change'] : [])], ...rows])}`;
}
