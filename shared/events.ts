import * as z from 'zod';
import { Approval, ApprovalAnswer } from './approval.ts';
import { type envelope, event, path } from './envelope.ts';
import { Proof } from './proof.ts';
import { Mode } from './settings.ts';
import { UndoEvent } from './undo.ts';

export const Intent = z.enum(['chat', 'question', 'task']);
export type Intent = z.infer<typeof Intent>;

export const Status = z.enum(['answered', 'done', 'unverified', 'incomplete', 'blocked', 'failed', 'cancelled']);
export type Status = z.infer<typeof Status>;

export const EXIT_CODES: Readonly<Record<Status, number>> = {
  answered: 0,
  done: 0,
  unverified: 3,
  incomplete: 1,
  blocked: 1,
  failed: 1,
  cancelled: 130,
};

export const StepState = z.enum(['running', 'ok', 'failed', 'refused', 'denied', 'cancelled']);
export type StepState = z.infer<typeof StepState>;

export const ChecklistItem = z.object({
  text: z.string(),
  done: z.boolean(),
  answered: z.boolean().optional().describe('The model has dealt with it, and nothing confirms that.'),
});
export type ChecklistItem = z.infer<typeof ChecklistItem>;

export const Usage = z.object({
  promptTokens: z.number().describe('Cached tokens included.'),
  cachedTokens: z
    .number()
    .optional()
    .describe('Of `promptTokens`, those not read again. Absent if the server does not say.'),
  draftedTokens: z.number().optional().describe('Tokens that speculation guessed.'),
  acceptedTokens: z.number().optional().describe('Of `draftedTokens`, those that the model kept.'),
  outputTokens: z.number(),
  loadMs: z.number(),
  promptMs: z.number(),
  outputMs: z.number(),
  totalMs: z.number(),
  estimated: z.boolean().describe('The server gave no counts, as when a reply is cut off.'),
});
export type Usage = z.infer<typeof Usage>;

export const Call = z.object({ id: z.string().optional(), name: z.string(), args: z.record(z.string(), z.unknown()) });
export type Call = z.infer<typeof Call>;

export const Image = z.object({
  mimeType: z.string().describe('Such as `image/png`.'),
  data: z.string().describe('Base64.'),
});
export type Image = z.infer<typeof Image>;

export const Message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  images: z.array(Image).optional().describe('Sent only to a model with vision.'),
  thinking: z.string().optional(),
  calls: z.array(Call).optional(),
  answers: Call.pick({ id: true, name: true }).optional().describe('The call that a `tool` message answers.'),
});
export type Message = z.infer<typeof Message>;

export const Seen = z.object({
  path,
  kind: z.enum(['file', 'folder', 'instructions']),
  hash: z.string().describe('Of the whole text at that moment.'),
  lines: z.tuple([z.int(), z.int()]).optional().describe('First and last line; absent when shown whole.'),
});
export type Seen = z.infer<typeof Seen>;

const Purpose = z.enum(['chat', 'step', 'review', 'guess']).describe('`guess` continues one line of code.');

const StepKind = z.enum(['read', 'edit', 'delete', 'move', 'execute', 'fetch', 'think']);
export type StepKind = z.infer<typeof StepKind>;

export const StepEvent = event('step', 'A step began or ended. A later event with the same `id` replaces it.', {
  id: z.string(),
  action: z.string().describe("The tool's identifier, for programs. Show `verb`."),
  kind: StepKind.optional().describe('What sort of step it is, for an icon.'),
  verb: z.string(),
  target: z.string(),
  reason: z.string(),
  state: StepState,
  outcome: z.string().describe('One line; empty while running.'),
  ms: z.number().optional().describe('How long it took, without the wait for an approval.'),
  path: path.optional().describe('A file to jump to.'),
  line: z.int().optional().describe('From 1.'),
  diff: z.string().optional(),
  output: z.string().optional().describe("A command's output, clipped."),
});
export type StepEvent = z.infer<typeof StepEvent>;

export const Result = event('result', 'The run ended. Always its last event.', {
  status: Status,
  intent: Intent,
  changedFiles: z.array(path),
  summary: z.string().describe('The answer, or what the evidence shows.'),
  commandChanges: z.array(path).describe('Files that commands changed.'),
  proof: Proof.optional().describe('The evidence about the change, where the work got as far as being weighed.'),
  ms: z.number(),
});
export type Result = z.infer<typeof Result>;

export const Event = z.discriminatedUnion('type', [
  event('start', 'A run began.', {
    text: z.string(),
    intent: Intent,
    reason: z.string().describe('Why it took that route.'),
    mode: Mode,
    root: z.string(),
    recoveryDir: z.string().describe("Holds the originals of the run's changed files."),
  }),
  event('model', 'The model that answers.', {
    name: z.string(),
    backend: z.enum(['ollama', 'openai', 'embedded']),
    dialect: z.enum(['native', 'text']),
    contextTokens: z.int(),
    remote: z.boolean().describe('Prompts leave this machine.'),
  }),
  event('notice', 'Something the user should read.', { level: z.enum(['info', 'warning']), text: z.string() }),
  event('activity', 'What a silent run is doing; about once a second. Not stored.', {
    phase: z.enum(['downloading', 'loading', 'reading', 'thinking', 'writing', 'saving']),
    text: z.string().describe('Ready to show.'),
    elapsedMs: z.number(),
    percent: z.number().optional(),
  }),
  event('text', "A piece of the model's prose. Not stored.", { delta: z.string() }),
  event('thinking', "A piece of the model's thinking. Not stored.", { delta: z.string() }),
  event('reply', 'The prose of one finished request. It replaces the pieces streamed since the last one.', {
    text: z.string(),
    thinking: z.string().optional(),
  }),
  event('request', 'One model request ended.', {
    purpose: Purpose,
    model: z.string(),
    end: z
      .string()
      .describe(
        '`stop`, or why the reply ended otherwise: `enough` (Handrail had what it needed), `length` (its token limit), `overflow` (the prompt did not fit), `malformed` (a call did not parse), `broken` (a server error), `degenerate` (it repeated itself), `overthought` (`thinkingTokens`) or `timeout` (`inferenceTimeout`).',
      ),
    calls: z.int(),
    ...Usage.shape,
  }),
  StepEvent,
  event('approval', 'The user is being asked.', Approval.omit({ before: true, after: true }).shape),
  event('decision', 'An approval was answered.', { id: z.string(), ...ApprovalAnswer.shape }),
  event('steer', 'The user added to the running request.', { text: z.string() }),
  event('seen', 'The model was shown a file or folder.', Seen.shape),
  event('stale', 'Someone else changed a file that the model has seen, or any file after a check.', { path }),
  event('change', 'A file changed.', {
    path,
    kind: z.enum(['created', 'modified', 'deleted']),
    by: z.enum(['edit', 'command', 'check']),
    hash: z.string().optional().describe('Of the new text, after an edit.'),
    reverted: z.boolean().optional().describe('The file is back to what it was before the run.'),
    uncovered: z.boolean().optional().describe('No copy could be kept, so undo leaves it.'),
  }),
  event('command', 'A command ended.', {
    command: z.string(),
    exitCode: z.int().nullable().describe('`null` when it was killed.'),
    failure: z.string().optional().describe('The line that best says why it failed.'),
    external: z.boolean().optional().describe('An MCP call that may have changed something outside the workspace.'),
    acts: z.boolean().optional().describe('It does more than look, test or build.'),
  }),
  event('check', 'A check ended.', {
    command: z.string(),
    verdict: z
      .enum(['passed', 'failed', 'void'])
      .describe('`void`: it does not prove the change, and shows no fault in it. `detail` says why.'),
    detail: z.string(),
    folder: path.optional().describe('The project that it checks; absent for the whole workspace.'),
    of: z
      .string()
      .optional()
      .describe("The project's check, if `command` is a part or another form of it; empty if it has none."),
    oldFailures: z.array(z.string()).optional().describe('Unrelated tests that also failed before the run.'),
  }),
  event('consent', 'The user agreed that tests may change. Stored only.', {
    path: path.optional().describe('Absent when no file was named.'),
    hash: z.string().optional().describe('Of the text that was agreed to; absent when none was shown.'),
  }),
  event('carried', 'What earlier runs changed since the last `done`. Stored only.', {
    files: z.array(z.object({ path, runId: z.string().describe('The first run that changed it.') })),
    resumed: z.boolean().describe('This run goes on with that work, so it answers for those changes.'),
    owesEdit: z.boolean().optional().describe('That work lacks an edit, which no check would show.'),
  }),
  event('checklist', 'The whole checklist as it now stands.', { items: z.array(ChecklistItem) }),
  event('guard', 'A guard or repair fired.', { name: z.string(), detail: z.string() }),
  event('review', 'A review round ended.', {
    verdict: z.enum(['approved', 'findings', 'unusable']),
    findings: z.array(z.string()),
  }),
  event('lookup', 'One part of a look-up. Stored only.', {
    kind: z.enum(['read', 'search', 'find']),
    query: z.string(),
    found: z.boolean(),
    clipped: z.boolean(),
  }),
  event('message', 'A message to or from the model, as it was sent. Stored only.', {
    purpose: Purpose,
    ...Message.shape,
  }),
  event(
    'transcript',
    'The messages that the model had when the run ended, for a follow-up to go on from. Stored only.',
    {
      prefix: z.string().describe('A hash of the model, the system message and the tools.'),
      after: z.string().optional().describe('The run whose transcript comes before these messages.'),
      messages: z.array(Message),
      system: z.string().optional().describe("A task's system message, for a question to go on behind."),
      tools: z
        .array(z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }))
        .optional(),
    },
  ),
  Result,
  UndoEvent,
]);
export type Event = z.infer<typeof Event>;
export type EventOf<T extends Event['type']> = Extract<Event, { type: T }>;

/** An event before the run stamps it. */
export type EventBody = Event extends infer E ? (E extends Event ? Omit<E, keyof typeof envelope> : never) : never;

export const UNSTORED: ReadonlySet<Event['type']> = new Set(['activity', 'text', 'thinking']);
export const UNSENT: ReadonlySet<Event['type']> = new Set(['lookup', 'message', 'consent', 'carried', 'transcript']);
