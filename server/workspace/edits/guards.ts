import { Refusal } from '../../base/errors.ts';
import type { Run } from '../../base/run.ts';
import type { Files } from '../files.ts';

/** A change that is about to be made. `null` stands for no file. */
export interface Proposal {
  path: string;
  /** Before the run's first edit. */
  original: string | null;
  before: string | null;
  after: string | null;
  rewrite?: boolean;
}

/** Refuses a change that would damage the file. May give a warning about one that it lets through. */
export async function checkContent(_run: Run, _read: Files['read'], change: Proposal): Promise<string | undefined> {
  const { path, before, after } = change;
  if (before === after) {
    throw new Refusal(before === null ? `${path} does not exist.` : `${path} already has that text. Nothing changed.`);
  }
  return undefined;
}
