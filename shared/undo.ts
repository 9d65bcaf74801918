import * as z from 'zod';
import { root } from './envelope.ts';

export const UndoParams = z.object({
  root,
  runId: z.string().optional().describe('The latest run with changes left to undo, by default.'),
  path: z.string().optional().describe('Undo this file only.'),
  dryRun: z.boolean().optional().describe('Report what would happen and change nothing.'),
});
export type UndoParams = z.infer<typeof UndoParams>;

export const UndoResult = z.object({
  runId: z.string().optional().describe('Absent when there is nothing to undo.'),
  restored: z.array(z.string()),
  conflicts: z.array(z.object({ path: z.string(), reason: z.string() })).describe('Left as they are.'),
  commandChanges: z.array(z.string()).describe('Changed by commands, so not covered.'),
  diff: z.string(),
  summary: z.string(),
});
export type UndoResult = z.infer<typeof UndoResult>;
