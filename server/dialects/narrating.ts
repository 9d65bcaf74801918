import type { Run } from '../base/run.ts';
import { type Dialect, isEdit } from './dialect.ts';

/**
 * Native tools for a model that tends to describe a change and call nothing. It is told to call, and code that it
 * writes out instead is read as `text` would read it.
 */
export function forNarrators(native: Dialect, text: Dialect, { brief, workingSet }: Run): Dialect {
  return {
    ...native,
    cue: () => (brief.change && workingSet.changed.size === 0 ? 'Make the change with a tool call.' : ''),

    async read(reply) {
      const reading = await native.read(reply);
      if (reading.actions.length > 0 || reading.damaged) return reading;
      const { actions, prose, damaged } = await text.read(reply);
      const edits = actions.filter((action) => isEdit(action) && !action.refusal);
      if (edits.length === 0 || damaged) return reading;
      return { actions: edits, prose, fromText: true, message: { ...reading.message, content: prose, calls: edits } };
    },
  };
}
