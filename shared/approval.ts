import * as z from 'zod';
import { path } from './envelope.ts';

export const Approval = z.object({
  id: z.string(),
  kind: z
    .enum(['edit', 'command', 'fetch', 'download', 'continue'])
    .describe('`download` is a model or its engine; `continue` asks whether a stuck model may go on.'),
  title: z.string().describe('One line, such as `Edit calc.js`.'),
  reason: z.string().optional().describe("The model's reason."),
  path: path.optional(),
  diff: z.string().optional().describe('Unified diff of an edit.'),
  before: z.string().optional().describe('Whole text before an edit; absent for a new file.'),
  after: z.string().optional().describe('Whole text after an edit; absent for a deletion.'),
  command: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  danger: z.string().optional().describe('Why the command counts as destructive.'),
  always: z
    .boolean()
    .describe('Whether `always` is on offer. It covers that command in this workspace, or all edits in this run.'),
});
export type Approval = z.infer<typeof Approval>;

export const ApprovalAnswer = z.object({
  decision: z.enum(['allow', 'always', 'deny']),
  reason: z.string().optional().describe('Shown to the model.'),
});
export type ApprovalAnswer = z.infer<typeof ApprovalAnswer>;
