import { type DialectName, rememberDialect } from '../base/measured.ts';
import type { Summary } from './summary.ts';
import type { Setup } from './trial.ts';

const DIALECTS: readonly DialectName[] = ['native', 'text'];

/** Each variant once in each dialect. */
export function inBothDialects(variants: ReadonlyMap<string, Setup>): Map<string, Setup> {
  return new Map(
    [...variants].flatMap(([name, setup]) =>
      DIALECTS.map((dialect): [string, Setup] => [
        `${name} dialect=${dialect}`,
        { ...setup, settings: { ...setup.settings, dialect } },
      ]),
    ),
  );
}

/** Keeps, for each model, the dialect that solved more, or as many in less time. Gives a sentence for each. */
export function keepBetterDialects(variants: ReadonlyMap<string, Setup>, totals: readonly Summary[]): string[] {
  return [...variants].flatMap(([name, { settings }]) => {
    const rows = DIALECTS.map((dialect) => ({
      dialect,
      ...totals.find(({ variant }) => variant === `${name} dialect=${dialect}`),
    }));
    const [best] = rows.sort(
      (a, b) => (b.solved ?? 0) - (a.solved ?? 0) || (a.secondsPerSolved ?? 0) - (b.secondsPerSolved ?? 0),
    );
    if (!best?.solved || !settings.model) return `${name} solved nothing, so its dialect stays as it is.`;
    rememberDialect(settings.model, best.dialect);
    return `${settings.model} did better in the ${best.dialect} dialect, and gets that from now on.`;
  });
}
