import { appendFileSync, existsSync, mkdirSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { parseLines, readGiven } from './json-lines.ts';

const VERSION = 1;

/** One try of one case. */
export const Trial = z.object({
  version: z.literal(VERSION, `This Handrail reads version ${VERSION}`),
  variant: z.string().describe('What was tried: a model with its settings, or an agent.'),
  conditions: z.string().describe('A hash of all else that could change the outcome.'),
  case: z.string(),
  repeat: z.int(),
  solved: z.boolean(),
  status: z.string().describe("The agent's own word for how it ended."),
  ms: z.number(),
  requests: z.int(),
  read: z.number().optional().describe('Tokens read, less those that the server had cached.'),
  written: z.number().optional(),
  folder: z.string(),
});
export type Trial = z.infer<typeof Trial>;
export type TrialKey = Pick<Trial, 'variant' | 'conditions' | 'case' | 'repeat'>;

/** Finished trials, one a line, so that an interrupted evaluation goes on where it stopped. */
export class Results {
  readonly #file: string;
  readonly #trials: Trial[] = [];

  constructor(file: string) {
    this.#file = file;
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) return;
    const text = readGiven(file);
    const whole = text.slice(0, text.lastIndexOf('\n') + 1);
    this.#trials = parseLines(Trial, whole, file);
    // A kill can leave half a line, which the next one must not be joined to.
    if (whole !== text) truncateSync(file, Buffer.byteLength(whole));
  }

  find(key: TrialKey): Trial | undefined {
    const fields = ['variant', 'conditions', 'case', 'repeat'] as const;
    return this.#trials.find((trial) => fields.every((field) => trial[field] === key[field]));
  }

  add(fields: Omit<Trial, 'version'>): Trial {
    const trial: Trial = { version: VERSION, ...fields };
    appendFileSync(this.#file, `${JSON.stringify(trial)}\n`);
    this.#trials.push(trial);
    return trial;
  }
}

export function trialFolderName(key: TrialKey): string {
  const variant = key.variant.slice(0, 40);
  return [variant, key.conditions.slice(0, 8), key.case, key.repeat].join('-').replace(/[^\w.-]+/g, '_');
}
