import type { Policy, Route } from '../../base/policy.ts';
import type { Run } from '../../base/run.ts';
import { REPLACEMENT_FORM } from '../../project/edits/moves.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { ROLES } from './dialect.ts';
import { focusOf } from './focus.ts';

const LOOKING = 'To look first, reply with only a line READ path, SEARCH text or FIND name.';
const WRITING = 'To change or create a file, write its path on a line, then its code in a code block.';
const MORE = `For a small change in a long file, the block may hold:
${REPLACEMENT_FORM}
Other lines: RUN command, DELETE path, START server command, LOGS name, STOP name, FETCH url.
Tests run after each edit. When finished, reply in one sentence.`;

function changeCue(run: Run): string {
  const { changed, currentCheck, nextItem, files } = run.workingSet;
  const path = focusOf(run);
  const known = path !== undefined && files.has(path);
  const part = known && !files.get(path)?.whole;
  const write = part
    ? `Reply with only the code that changes in ${path}, as whole functions.`
    : path
      ? `Reply with ${known ? `the updated ${path}` : `${path} in a code block`}.`
      : "Reply with the file's name, then its code in a code block.";
  if (currentCheck?.verdict === 'failed') {
    if (known && run.brief.fixCheck) return `The bug is in ${path}. Reply with the corrected code only.`;
    return known && !changed.has(path) ? `Now make that change in ${path}. ${write}` : `Correct that. ${write}`;
  }
  if (nextItem) return `Now only this: ${nextItem.text}\n${write}`;
  if (changed.size > 0 && !path) return 'If the request is met, reply only: Done.';
  return run.brief.deletesFile && known ? `To do that, reply with this line: DELETE ${path}` : write;
}

function cueFor(run: Run): string {
  const { route } = run.policy;
  const { files, folders, commands } = run.workingSet;
  if (route === 'review') return '';
  if (route === 'plan') return 'Reply with a short numbered list of steps, and no code.';
  if (route !== 'task' || run.brief.wantsAnswer) {
    return files.size + folders.size > 0 ? '' : 'If you need to see a file, reply with one line: READ path';
  }
  if (run.brief.change) return changeCue(run);
  return commands.size > 0 ? 'Say in one sentence what happened.' : 'Reply with the command in a bash code block.';
}

/** How a model learns the forms of the plain-text dialect. */
export interface Teaching {
  system(route: Route): string;
  cue(run: Run, toolbox: Toolbox): string;
  /** A cue asks for the code of the file in focus, and for nothing else. */
  oneFile: boolean;
}

const ALL_AT_FIRST: Teaching = {
  system: (route) => (route === 'task' ? `${ROLES.task} ${WRITING} ${LOOKING} ${MORE}` : `${ROLES[route]} ${LOOKING}`),
  cue: () => '',
  oneFile: false,
};

const BY_CUES: Teaching = {
  system: (route) => ROLES[route],
  cue: (run, toolbox) => toolbox.cue(run) || cueFor(run),
  oneFile: true,
};

export function teachingFor({ cued }: Policy): Teaching {
  return cued ? BY_CUES : ALL_AT_FIRST;
}
