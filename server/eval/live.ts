import { join } from 'node:path';
import { hash } from '../base/hash.ts';
import type { Case } from './case.ts';
import { Results, type Trial, type TrialKey, trialFolderName } from './results.ts';
import { runTrial, type Setup } from './trial.ts';

export interface Plan {
  /** Holds the results, and each trial's project and record. */
  folder: string;
  cases: readonly Case[];
  /** By name. */
  variants: ReadonlyMap<string, Setup>;
  repeats: number;
}

export interface Progress {
  started(key: TrialKey, position: number, total: number): void;
  ended(trial: Trial, resumed: boolean): void;
}

/** Runs every trial of the plan that has no result yet, and gives all of the plan's results. */
export async function evaluate({ folder, cases, variants, repeats }: Plan, progress: Progress): Promise<Trial[]> {
  const results = new Results(join(folder, 'results.jsonl'));
  const trials: Trial[] = [];
  // One variant at a time, since changing the model means loading it.
  for (const [variant, setup] of variants) {
    for (let repeat = 1; repeat <= repeats; repeat++) {
      for (const task of cases) {
        const conditions = hash(
          JSON.stringify([
            setup.settings,
            setup.seconds,
            setup.anyCommand,
            task.request,
            task.files,
            ...(setup.tokens ? [setup.tokens] : []),
          ]),
        );
        const key = { variant, conditions, case: task.id, repeat };
        progress.started(key, trials.length + 1, variants.size * repeats * cases.length);
        const own = join(folder, trialFolderName(key));
        const earlier = results.find(key);
        const trial = earlier ?? results.add({ ...key, ...(await runTrial(task, own, setup)), folder: own });
        progress.ended(trial, earlier !== undefined);
        trials.push(trial);
      }
    }
  }
  return trials;
}
