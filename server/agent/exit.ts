import type { Status } from '../../shared/events.ts';

/** How a loop ended. */
export interface Exit {
  status: Status;
  /** The model's closing words, where they are the answer. */
  answer?: string;
  /** The harness's explanation, in whole sentences. */
  why?: string;
}
