import type { Event, EventOf } from '../../../shared/events.ts';
import { groupBy, median, sum } from '../statistics.ts';
import { type Habits, habitsOf } from './habits.ts';
import type { Recorded } from './pool.ts';

/** By name, such as `tools.edit_file.errorShare`. A name that ends in `Share` holds a part of 1. */
export type Figures = Record<string, number>;

/** How a command's clipped output marks a gap. */
const CUT = /^\[\d+ (?:lines|characters) cut\]$/m;

function only<T extends Event['type']>(events: Recorded, type: T): EventOf<T>[] {
  return events.filter((event): event is EventOf<T> => event.type === type);
}

function sorted<T>(items: readonly T[], key: (item: T) => string): [string, T[]][] {
  return [...groupBy(items, key)].sort(([a], [b]) => (a < b ? -1 : 1));
}

function share<T>(items: readonly T[], counts: (item: T) => boolean): number {
  return items.filter(counts).length / items.length;
}

/** A figure that has nothing to be worked out from, such as a share of no look-ups, is left out. */
export function figuresOf(runs: readonly Recorded[]): Figures {
  const events = runs.flat();
  const requests = only(events, 'request');
  const lookups = only(events, 'lookup');
  const steps = only(events, 'step').filter((step) => step.state !== 'running');
  const finished = runs.filter((run) => only(run, 'result').length > 0).flat();
  const rounds = requests.filter((request) => request.purpose === 'step');
  const outputs = steps.flatMap((step) => step.output ?? []);
  const clipped = [...lookups.map((lookup) => lookup.clipped), ...outputs.map((output) => CUT.test(output))];
  const habits = runs.map(habitsOf);
  const total = (name: keyof Habits): number => sum(habits.map((one) => one[name]));
  const figures: Figures = { runs: runs.length };

  for (const [status, own] of sorted(runs, (run) => only(run, 'result')[0]?.status ?? 'interrupted')) {
    figures[`outcomes.${status}`] = own.length;
    figures[`outcomes.${status}Share`] = own.length / runs.length;
  }
  const perRequest = {
    rounds: () => 1,
    tokensRead: (request: EventOf<'request'>) => request.promptTokens,
    tokensWritten: (request: EventOf<'request'>) => request.outputTokens,
  };
  for (const [name, value] of Object.entries(perRequest)) {
    const perRun = runs.map((run) => sum(only(run, 'request').map(value)));
    figures[`${name}.total`] = sum(perRun);
    figures[`${name}.median`] = median(perRun);
  }
  const times = only(finished, 'result').map((result) => result.ms);
  Object.assign(figures, {
    'time.medianSeconds': median(times) / 1000,
    'time.modelShare': Math.min(1, sum(only(finished, 'request').map((request) => request.totalMs)) / sum(times)),
    'calls.total': total('calls'),
    'calls.perRound': sum(rounds.map((request) => request.calls)) / rounds.length,
    'calls.duplicates': total('duplicateCalls'),
    'calls.duplicateShare': total('duplicateCalls') / total('calls'),
    'reads.repeated': total('repeatedReads'),
    'reads.repeatedShare': total('repeatedReads') / total('reads'),
    'streaks.sameTool': total('sameToolStreaks'),
    'streaks.longestSameTool': habits.reduce((most, one) => Math.max(most, one.longestSameToolStreak), 0),
    'streaks.nearIdentical': total('nearIdenticalStreaks'),
    'results.clipped': clipped.filter(Boolean).length,
    'results.clippedShare': share(clipped, Boolean),
  });
  for (const [kind, own] of sorted(lookups, (lookup) => lookup.kind)) {
    figures[`lookups.${kind}.total`] = own.length;
    figures[`lookups.${kind}.emptyShare`] = share(own, (lookup) => !lookup.found);
  }
  for (const [tool, own] of sorted(steps, (step) => step.action)) {
    figures[`tools.${tool}.total`] = own.length;
    figures[`tools.${tool}.errorShare`] = share(own, (step) => step.state === 'failed' || step.state === 'refused');
  }
  for (const [name, own] of sorted(only(events, 'guard'), (guard) => guard.name))
    figures[`guards.${name}`] = own.length;
  return Object.fromEntries(Object.entries(figures).filter(([, value]) => Number.isFinite(value)));
}
