import * as z from 'zod';
import { event, path, root } from './envelope.ts';

export const UndoParams = z.object({
  root,
  runId: z.string().optional().describe('The latest run with changes left to undo, by default.'),
  path: z.string().optional().describe('Undo this file only.'),
  dryRun: z.boolean().optional().describe('Report what would happen and change nothing.'),
  force: z.boolean().optional().describe('Overwrite a file that is in conflict. Redo brings back what it held.'),
});
export type UndoParams = z.infer<typeof UndoParams>;

export const RedoParams = z.object({
  root,
  runId: z.string().optional().describe('Redo all that was undone of this run. The latest undo, by default.'),
  path: z.string().optional().describe('Redo this file only.'),
  dryRun: UndoParams.shape.dryRun,
});
export type RedoParams = z.infer<typeof RedoParams>;

const Conflict = z.object({
  path: z.string(),
  reason: z.string(),
  lines: z.string().optional().describe('Both versions of the lines that clash, between conflict markers.'),
});

export const UndoResult = z.object({
  runId: z.string().optional().describe('Absent when there is nothing to undo or redo.'),
  restored: z.array(z.string()),
  conflicts: z.array(Conflict).describe('Left as they are.'),
  commandChanges: z.array(z.string()).describe('Changed while a command ran, and not covered by undo.'),
  diff: z.string(),
  summary: z.string(),
});
export type UndoResult = z.infer<typeof UndoResult>;

export const UndoEvent = event(
  'undo',
  "The user undid or redid changes of the run `runId`. It follows that run's result.",
  {
    redo: z.boolean(),
    restored: z.array(path).describe('The files that it changed.'),
    conflicts: z.array(path).describe('Left as they are.'),
    summary: z.string(),
  },
);
export type UndoEvent = z.infer<typeof UndoEvent>;
