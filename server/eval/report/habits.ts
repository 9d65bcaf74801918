import { distance } from 'fastest-levenshtein';
import type { Recorded } from './pool.ts';

/** Counts of wasteful patterns in one run. */
export interface Habits {
  calls: number;
  duplicateCalls: number;
  reads: number;
  repeatedReads: number;
  sameToolStreaks: number;
  longestSameToolStreak: number;
  nearIdenticalStreaks: number;
}

interface Action {
  tool: string;
  content: string;
}

const MIN_STREAK = 3;
/** Two calls are near-identical when at most this share of their text differs. */
const NEAR = 0.2;
const COMPARED_CHARACTERS = 1000;

function isNear(a: Action, b: Action): boolean {
  const [x, y] = [a.content.slice(0, COMPARED_CHARACTERS), b.content.slice(0, COMPARED_CHARACTERS)];
  return a.tool === b.tool && distance(x, y) <= NEAR * Math.max(x.length, y.length);
}

function streakLengths(actions: readonly Action[], continues: (a: Action, b: Action) => boolean): number[] {
  const lengths: number[] = [];
  for (const [i, action] of actions.entries()) {
    const previous = actions[i - 1];
    lengths.push(previous && continues(previous, action) ? (lengths.pop() ?? 0) + 1 : 1);
  }
  return lengths;
}

/** Steps are the one record of an action that every dialect leaves. A change to the project makes a repeat new. */
export function habitsOf(run: Recorded): Habits {
  const actions: Action[] = [];
  const made = new Set<string>();
  const read = new Set<string>();
  const counts = { duplicateCalls: 0, reads: 0, repeatedReads: 0 };
  for (const event of run) {
    if (event.type === 'change' || event.type === 'stale') {
      made.clear();
      read.delete(event.path);
    } else if (event.type === 'lookup' && event.kind === 'read') {
      counts.reads++;
      if (read.has(event.query)) counts.repeatedReads++;
      read.add(event.query);
    } else if (event.type === 'step' && event.state !== 'running') {
      const action = { tool: event.action, content: event.target + (event.diff ?? '') };
      const key = JSON.stringify(action);
      if (made.has(key)) counts.duplicateCalls++;
      made.add(key);
      actions.push(action);
    }
  }
  const sameTool = streakLengths(actions, (a, b) => a.tool === b.tool);
  return {
    ...counts,
    calls: actions.length,
    sameToolStreaks: sameTool.filter((length) => length >= MIN_STREAK).length,
    longestSameToolStreak: Math.max(0, ...sameTool),
    nearIdenticalStreaks: streakLengths(actions, isNear).filter((length) => length >= MIN_STREAK).length,
  };
}
