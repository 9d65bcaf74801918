import type { Approval, ApprovalAnswer } from '../../shared/approval.ts';
import type { Event } from '../../shared/events.ts';
import type { ConversationSummary, ModelSummary } from '../../shared/methods.ts';
import type { Settings } from '../../shared/settings.ts';

export type Choices = Pick<Settings, 'model' | 'mode' | 'edits' | 'commands'>;

/** What the sidebar shows around the conversation. The extension owns it, so it outlives the page. */
export interface Panel {
  busy: boolean;
  /** Prompts that were sent and have not begun. */
  waiting: string[];
  approval: Omit<Approval, 'before' | 'after'> | null;
  choices: Choices | null;
  models: ModelSummary[];
  /** The model for the next turn only. */
  consult: string | null;
  /** Names the file, selection and problems that go with a prompt. */
  context: string | null;
  conversations: ConversationSummary[];
  listing: boolean;
  error: string | null;
}

export const EMPTY_PANEL: Panel = {
  busy: false,
  waiting: [],
  approval: null,
  choices: null,
  models: [],
  consult: null,
  context: null,
  conversations: [],
  listing: false,
  error: null,
};

export type ToPage =
  | { type: 'event'; event: Event }
  | { type: 'load'; events: Event[]; running?: string }
  | { type: 'interrupted' }
  | { type: 'panel'; panel: Partial<Panel> }
  | { type: 'undone'; runId: string; restored: string[]; summary: string }
  | { type: 'files'; paths: string[] }
  | { type: 'restoreText'; text: string }
  | { type: 'focus' };

export type FromPage =
  | { type: 'ready' }
  | { type: 'draft'; text: string }
  | { type: 'send'; text: string; withContext: boolean; queue: boolean }
  | { type: 'runPlan' }
  | { type: 'stop' }
  | { type: 'answer'; id: string; answer: ApprovalAnswer }
  | { type: 'showProposal' }
  | { type: 'showChange'; runId: string; path: string }
  | { type: 'open'; path: string; line?: number }
  | { type: 'undo'; runId: string; path?: string }
  | { type: 'showLog'; recoveryDir: string }
  | { type: 'choose'; key: keyof Choices; value: string }
  | { type: 'consult'; on: boolean }
  | { type: 'listFiles' }
  | { type: 'retry' }
  | { type: 'resume' | 'export' | 'delete'; id: string };
