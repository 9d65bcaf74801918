import type { Approval, EventBody } from '../../shared/events.ts';
import type { Mechanism, Settings } from '../../shared/settings.ts';
import type { Editor } from './editor.ts';
import type { WorkingSet } from './working-set.ts';

/** What a request asks for, read from its words. */
export interface Asks {
  /** Files should change. False for "run the tests". */
  change: boolean;
  /** Existing tests may be changed or removed. False for "fix the failing test". */
  testChanges: boolean;
  /** It asks for a failing check to pass, and for nothing else. */
  fixCheck: boolean;
}

export type Question = Omit<Approval, 'id' | 'reason'>;

/** What every part of one run shares. */
export interface Run {
  readonly id: string;
  /** The workspace, as a real path. */
  readonly root: string;
  readonly request: string;
  readonly asks: Asks;
  readonly settings: Settings;
  readonly editor: Editor;
  /** Aborts when the user stops the run. Work then ends by throwing. */
  readonly signal: AbortSignal;
  readonly workingSet: WorkingSet;
  emit(event: EventBody): void;
  enabled(mechanism: Mechanism): boolean;
  /**
   * The one approval gate. It applies the `edits` and `commands` settings, asks about the rest, and throws a
   * `Denial` on no. A question with `danger` is always asked. Resolves to whether the user said "always".
   */
  approve(question: Question): Promise<{ always: boolean; reason?: string }>;
}
