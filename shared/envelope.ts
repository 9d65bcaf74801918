import * as z from 'zod';

export const path = z.string().describe('Relative to the workspace, with `/`.');

export const envelope = { conversationId: z.string(), runId: z.string(), time: z.string().describe('ISO 8601.') };

export function event<T extends string, S extends z.ZodRawShape>(type: T, about: string, shape: S) {
  return z.object({ type: z.literal(type), ...shape, ...envelope }).describe(about);
}

export const root = z
  .string()
  .optional()
  .describe('A workspace folder, as a path or `file:` URI. The first by default.');
