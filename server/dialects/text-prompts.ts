import type { Run } from '../base/run.ts';
import { questionsIn } from '../intent/question.ts';
import { isTestFile } from '../workspace/checks/test-files.ts';
import { REPLACEMENT_FORM } from './block-edits.ts';
import { ROLES, type Route } from './dialect.ts';

const LOOKING = 'To look first, reply with only a line READ path, SEARCH text or FIND name.';
const WRITING = 'To change or create a file, write its path on a line, then its code in a code block.';
const MORE = `For a small change in a long file, the block may hold:
${REPLACEMENT_FORM}
Other lines: RUN command, DELETE path, START server command, LOGS name, STOP name, FETCH url.
Tests run after each edit. When finished, reply in one sentence.`;

/** A tiny model recites every form that it is taught, so it learns each from the cue, and only when it needs it. */
export function systemFor(route: Route, tiny: boolean): string {
  if (tiny) return ROLES[route];
  return route === 'task' ? `${ROLES.task} ${WRITING} ${LOOKING} ${MORE}` : `${ROLES[route]} ${LOOKING}`;
}

/** The file that a tiny model most likely has to change: the one it changed or saw last. */
function likelyFile({ workingSet }: Run): string | undefined {
  const paths = [...workingSet.files.keys(), ...workingSet.changed.keys()];
  return paths.findLast((path) => !isTestFile(path) && workingSet.files.has(path));
}

function changeCue(run: Run): string {
  const { changed, currentCheck, checklist, files } = run.workingSet;
  const open = checklist.find((item) => !item.done);
  const write = 'Reply with the file path, then the complete code in a code block.';
  if (currentCheck?.verdict === 'failed') {
    const path = likelyFile(run);
    if (path && run.asks.fixCheck) return `Fix the bug in ${path}. Reply with the corrected code.`;
    return `Correct that. ${write}`;
  }
  if (open) return `Now: ${open.text}\n${write}`;
  if (changed.size > 0) return 'If the request is met, reply only: Done.';
  const doomed = /^\W*(?:please )?(?:delete|remove) (?:the )?(?:file )?(\S+?)\.?$/i.exec(run.request.trim())?.[1];
  return doomed && files.has(doomed) ? 'To delete a file, reply with one line: DELETE path' : write;
}

export function cueFor(route: Route, tiny: boolean, run: Run): string {
  const { files, folders, commands } = run.workingSet;
  if (!tiny || route === 'review') return '';
  if (route !== 'task' || (!run.asks.change && questionsIn(run.request))) {
    return files.size + folders.size > 0 ? '' : 'If you need to see a file, reply with one line: READ path';
  }
  if (run.asks.change) return changeCue(run);
  return commands.size > 0 ? 'Say in one sentence what happened.' : 'Reply with the command in a bash code block.';
}
