import type { Ending } from './backend.ts';
import type { ToolSpec } from './model.ts';

const OVERFLOW =
  /(exceed|longer than|greater than|too (long|large)).{0,60}context|context.{0,40}(exceed|overflow)|maximum (context|model) length|prompt (is )?too long|\bn_ctx\b/i;
const MALFORMED =
  /(pars|invalid|malformed).{0,40}(tool|function).?call|(tool|function).?call.{0,40}(pars(?!er)|invalid|malformed)|XML syntax error|unexpected end of JSON|invalid character '|failed to parse (input|JSON|XML)|does not match the expected .{0,30}format/i;

/** The tool whose name comes first in `text`. */
export function toolNamedIn(text: string, tools: readonly ToolSpec[]): string | undefined {
  const named = tools.map(({ name }) => name).filter((name) => text.includes(name));
  return named.sort((a, b) => text.indexOf(a) - text.indexOf(b))[0];
}

/** The ending that a server's error stands for, if the fault lies with the prompt or the model. */
export function slipOf(detail: string, tools: readonly ToolSpec[]): Ending | undefined {
  if (MALFORMED.test(detail)) return { end: 'malformed', tool: toolNamedIn(detail, tools) };
  return OVERFLOW.test(detail) ? { end: 'overflow' } : undefined;
}
