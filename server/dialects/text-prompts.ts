import type { Run } from '../base/run.ts';
import { isTestFile } from '../workspace/checks/test-files.ts';
import { REPLACEMENT_FORM } from './block-edits.ts';
import type { Route } from './dialect.ts';

const LOOKING = 'To look first, reply with only a line READ path, SEARCH text or FIND name.';
const WRITING = 'To change or create a file, write its path on a line, then its code in a code block.';
const MORE = `For a small change in a long file, the block may hold:
${REPLACEMENT_FORM}
Other lines: RUN command, DELETE path, START server command, LOGS name, STOP name, FETCH url.
Tests run after each edit. When finished, reply in one sentence.`;

export function systemFor(route: Route, tiny: boolean, role: string): string {
  if (route !== 'task') return `${role} ${LOOKING}`;
  return `${role} ${WRITING} ${LOOKING} ${tiny ? 'To act, a line RUN command or DELETE path.' : MORE}`;
}

/** The file that a tiny model most likely has to change: the one it changed or saw last. */
function likelyFile({ workingSet }: Run): string | undefined {
  const paths = [...workingSet.files.keys(), ...workingSet.changed.keys()];
  return paths.findLast((path) => !isTestFile(path) && workingSet.files.has(path));
}

export function cueFor(route: Route, tiny: boolean, run: Run): string {
  if (!tiny || route !== 'task' || !run.asks.change) return '';
  const { changed, currentCheck } = run.workingSet;
  if (changed.size > 0 && currentCheck?.verdict !== 'failed') return 'If the request is met, reply only: Done.';
  const path = likelyFile(run);
  if (path && currentCheck?.verdict === 'failed') return `Fix the bug in ${path}. Reply with the corrected code.`;
  return 'Reply with the file path, then the complete code in a code block.';
}
